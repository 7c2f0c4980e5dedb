#include "jobs/sweep/sweep.h"

#include <CLI/App.hpp>
#include <map>
#include <memory>

#include "commands.h"
#include "jobs/fused.h"
#include "jobs/sweep/space.h"
#include "op.h"

namespace ascrig::cli {
namespace {

using Text = const std::string&;

constexpr const char* kCasesGroup = "The cases";
constexpr const char* kJudgingGroup = "Judging a case";
constexpr const char* kSearchGroup = "The search";

std::string not_empty(const char* option, Text text) {
    if (text.empty()) throw Error(std::string(option) + " is empty");
    return text;
}

void add_sweep_options(CLI::App& command, jobs::SweepRequest& request) {
    const char* group = kCasesGroup;
    const auto add = [&](const char* name, const char* value, const char* help, const std::function<void(Text)>& take) {
        add_repeated(command, name, value, help, take);
        command.get_option(name)->group(group);
    };
    const auto add_named = [&](const char* name, const char* value, const char* help,
                               std::vector<jobs::NamedText>& all) {
        add(name, value, help, [&all, name](Text text) { all.push_back(jobs::parse_named_text(name, text)); });
    };
    add_named("--in", "NAME=TYPES[SIZES]", "An input: x=f16|f32[m,2*n]; or a file, the same in each case",
              request.inputs);
    add("--out", "NAME[=TYPES[SIZES]]", "An optional output; or one's type and shape, if they cannot be inferred",
        [&](Text text) {
            request.outputs.push_back(driver::contains(text, "=") ? jobs::parse_named_text("--out", text)
                                                                  : jobs::NamedText{not_empty("--out", text), ""});
        });
    add_named("--size", "NAME=VALUES", "A size's values: n=1..4096, n=1,7,64, or multiples, n=16..:16; by default any",
              request.sizes);
    add_named("--range", "NAME=LOW..HIGH", "An input's values: x=0.5..2, index=0..n-1", request.ranges);
    add_named("--generate", "NAME=FILE.py:FUNCTION", "An input's values, from Python", request.generators);
    add("--max-elements", "N", "The most elements of a tensor; by default 4194304, or what --size needs",
        [&](Text text) { request.max_elements = parse_count("--max-elements", text, 1, jobs::sweep::kMostElements); });

    group = kJudgingGroup;
    add("--ref", "REFERENCE", "An expression as for `ascrig fuse`, its file, or FILE.py:FUNCTION",
        [&](Text text) { request.reference = not_empty("--ref", text); });
    add("--accuracy", "[NAME=]RULE", "close, the default; exact; most, for all but 1% of the elements; or norm",
        [&](Text text) {
            request.accuracies.push_back(driver::contains(text, "=") ? jobs::parse_named_text("--accuracy", text)
                                                                     : jobs::NamedText{"", text});
        });
    add("--rtol", "X", "The relative tolerance; by default that of the output's type",
        [&](Text text) { request.rtol = parse_real("--rtol", text, "1e-3"); });
    add("--atol", "X", "The absolute tolerance", [&](Text text) { request.atol = parse_real("--atol", text, "1e-3"); });
    add("--python", "PROGRAM", "The Python for references and generators; by default python3",
        [&](Text text) { request.python = not_empty("--python", text); });
    add("--seed", "N", "Of the values, and of the cases that are drawn; by default 0",
        [&](Text text) { request.seed = parse_count("--seed", text); });

    group = kSearchGroup;
    add("--cases", "N", "Run so many cases; with neither this nor --seconds, 2000 cases or 40 s",
        [&](Text text) { request.cases = parse_count("--cases", text, 1); });
    add("--seconds", "SECONDS", "Start no case after so long",
        [&](Text text) { request.seconds = parse_real("--seconds", text, "30"); });
    add("--keep", "DIR", "Write the smallest failure's inputs there, and print the `ascrig op` that runs them",
        [&](Text text) { request.keep = not_empty("--keep", text); });
}

// Sorts what the user gave into the words of the commands that repeat a case.
void collect_words(const CLI::App& command, jobs::SweepRequest& request) {
    std::map<const CLI::Option*, size_t> taken;
    for (const CLI::Option* option : command.parse_order()) {
        const std::string name = option->get_name();
        const std::string& value = option->results().at(taken[option]++);
        const std::string& group = option->get_group();
        if (group == kSearchGroup || driver::is_one_of(name, {"NAME", "--in", "--out", "--size", "--max-elements",
                                                              "--attr", "--value", "--format", "--report", "--sarif"}))
            continue;
        Words& words = group == kCasesGroup || group == kJudgingGroup ? request.case_words : request.op_words;
        if (option->get_expected_max() == 0) {
            words.push_back(name);
        } else if (value.starts_with('-')) {
            words.push_back(driver::join({name, value}, name.starts_with("--") ? "=" : ""));
        } else {
            driver::append(words, {name, value});
        }
    }
}

}  // namespace

void add_sweep(CLI::App& app, Invocation& invocation) {
    CLI::App& command =
        *app.add_subcommand("sweep", "Run an operator over many shapes and types, and shrink a failure");
    const auto request = std::make_shared<jobs::SweepRequest>();
    add_sweep_options(command, *request);
    add_operator_options(command, request->op);
    runtime::add_options(command, invocation.options);
    for (const char* name : {"--gdb", "--house-rules", "--profile", "--trace", "--html", "--shares", "--record",
                             "--chip-file", "--transport"}) {
        command.remove_option(command.get_option(name));
    }
    command.get_option("--timeout")->description("Call a case a hang after this long; by default 10 for each rank");
    command.footer("A formula in braces, as in --attr k={n/2}, stands for its value in --attr, --value and --ref.");

    command.callback([&invocation, &command, request] {
        if (!invocation.program_arguments.empty()) throw Error("an operator takes no arguments after --");
        check_operator_options(command, request->op);
        request->program = invocation.command_line.at(0);
        collect_words(command, *request);
        request->has_ranks =
            command.count("--ranks") != 0 || (request->op.project.empty() && jobs::is_fused_operator(request->op.name));
        request->has_timeout = command.count("--timeout") != 0;
        invocation.options.clear_profile();
        request->op.options = invocation.options;
        request->op.options.clear_report_paths();
        request->op.options.transport = "shm";
        const std::vector<runtime::ReportFile> files = runtime::report_files(invocation.options);
        if (!invocation.options.report_path.empty()) request->report_path = files.at(0).path;
        invocation.options.report_path.clear();
        invocation.job = [request] { return jobs::run_sweep(*request); };
    });
}

}  // namespace ascrig::cli
