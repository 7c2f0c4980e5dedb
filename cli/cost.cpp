#include "jobs/cost.h"

#include <CLI/App.hpp>
#include <cstdio>
#include <memory>

#include "commands.h"

namespace ascrig::cli {

void add_cost(CLI::App& app, Invocation& invocation) {
    CLI::App& cost = *app.add_subcommand("cost", "Price one instruction, in modelled cycles")->require_subcommand(1);
    CLI::App& command = *cost.add_subcommand("nddma", "One NDDMA call on one core of the 950");
    const auto question = std::make_shared<jobs::NddmaQuestion>();
    const auto add = [&](const char* name, const char* value, const char* help, auto& field) {
        add_repeated(command, name, value, help, [&field](const std::string& text) { field = text; });
        return command.get_option(name);
    };
    add("--dtype", "TYPE", "float32, f16, int8 and so on", question->dtype)->required();
    add("--dims", "N,...", "Sizes, from the outermost axis; a name stands for one that is not known", question->dims)
        ->required();
    add("--src-strides", "N,...", "Strides in GM, in elements", question->source_strides)->required();
    add("--dst-strides", "N,...", "Strides in UB, in elements", question->destination_strides)->required();
    add("--cores", "N", "How many cores copy at once; by default 1", question->cores);
    add("--model", "NAME", "mechanism, the default; or the vendor's base, later or legacy", question->model);
    question->chip_path = invocation.options.chip_path;
    add("--chip-file", "FILE", "Your own constants for the default model, from `ascrig compare --refit`",
        question->chip_path);
    CLI::Option* const merge =
        command.add_flag("--merge", question->merges, "Price the effective view, not the descriptor as given");
    add("--actual-dims", "N,...", "The sizes in a tail tile", question->actual_dims)->needs(merge);
    add("--tile-inner", "0|1,...", "1 for each axis that is the inner half of a split", question->tile_inner)
        ->needs(merge);
    add("--axis-ids", "N,...", "The axes' ids, which must differ", question->axis_ids);
    command.add_flag("--json", question->as_json, "Print one line of JSON");
    command.add_flag("--verbose", question->is_verbose,
                     "Log the view and the choice of model, as the vendor's compiler does");
    command.callback([&invocation, question] {
        invocation.options.clear_report_paths();
        invocation.job = [question] {
            const jobs::NddmaAnswer answer = jobs::price_nddma(*question);
            std::fputs(answer.log.c_str(), stderr);
            std::fputs(answer.text.c_str(), stdout);
            return report::Report{};
        };
    });
}

}  // namespace ascrig::cli
