#include "jobs/compare/compare.h"

#include <CLI/App.hpp>
#include <filesystem>
#include <memory>

#include "commands.h"

namespace ascrig::cli {
namespace {

constexpr const char* kPairGroup = "For two builds or reports";
constexpr const char* kBuildsGroup = "For two builds";
constexpr const char* kTableGroup = "For a table of measurements";

void add_options(CLI::App& command, jobs::CompareRequest& request, runtime::Options& options) {
    using Text = const std::string&;
    size_t grouped = command.get_options().size();
    const auto end_group = [&](const char* name) {
        for (const std::vector<CLI::Option*> all = command.get_options(); grouped < all.size(); ++grouped) {
            all[grouped]->group(name);
        }
    };
    add_repeated(command, "--min-speedup", "X", "Fail a case whose baseline's time over its candidate's is below this",
                 [&](Text text) { request.least_speedup = parse_real("--min-speedup", text, "0.9"); });
    end_group(kPairGroup);

    add_repeated(command, "--case", "ARGUMENTS", "Run both with these arguments; give it once for each case",
                 [&](Text text) { request.cases.push_back(text); });
    command.add_flag("--same-output", request.needs_same_output, "Fail a case in which the two print different things");
    add_repeated(command, "--baseline-flag", "FLAG", "A compiler flag for the first alone: --baseline-flag=-DTILE=256",
                 [&](Text text) { request.baseline_flags.push_back(text); });
    add_repeated(command, "--candidate-flag", "FLAG", "The same for the second",
                 [&](Text text) { request.candidate_flags.push_back(text); });
    add_build_options(command, request.build);
    command.remove_option(command.get_option("--gdb"));
    runtime::add_options(command, options);
    for (const char* name :
         {"--report", "--sarif", "--profile", "--trace", "--html", "--shares", "--record", "--stop-on-error"}) {
        command.remove_option(command.get_option(name));
    }
    end_group(kBuildsGroup);

    add_repeated(command, "--model", "NAME", "For NDDMA: mechanism, the default; or the vendor's base, later or legacy",
                 [&](Text text) { request.model = text; });
    add_repeated(command, "--refit", "FILE", "Fit the constants to the table, and write them as a chip file",
                 [&](Text text) {
                     if (text.empty()) throw Error("--refit needs the name of a file");
                     request.refit_path = text;
                 });
    command.add_flag("--dry-run", request.is_dry_run, "Only check the rows; they need no measurements yet")
        ->excludes("--refit");
    end_group(kTableGroup);
}

void check_use(const CLI::App& command, const jobs::CompareRequest& request) {
    for (const std::string& file : request.files) {
        if (!std::filesystem::exists(file)) throw Error("cannot read " + file + ": No such file or directory");
    }
    const bool is_table = request.files.size() == 1;
    if (is_table && jobs::holds_reports(request.files[0])) throw Error("a report needs another to be compared with");
    const bool has_builds = !is_table && !jobs::holds_reports(request.files[0]);
    if (!has_builds && !request.arguments.empty()) throw Error("what follows -- is for two builds");
    for (const CLI::Option* option : command.get_options()) {
        if (option->count() == 0 || (is_table && driver::is_one_of(option->get_name(), {"--chip", "--chip-file"})))
            continue;
        const std::string& group = option->get_group();
        if ((group == kPairGroup && is_table) || (group == kBuildsGroup && !has_builds) ||
            (group == kTableGroup && !is_table)) {
            throw Error(option->get_name() + " is only f" + group.substr(1));
        }
    }
}

}  // namespace

void add_compare(CLI::App& app, Invocation& invocation) {
    CLI::App& command = *app.add_subcommand("compare", "Compare two builds or reports, or the model with measurements");
    const auto request = std::make_shared<jobs::CompareRequest>();
    command
        .add_option("FILE", request->files,
                    "A baseline and a candidate: sources, programs, reports or folders of reports. Or one table")
        ->required();
    command.add_flag("--json", request->as_json, "Print JSON, with every case or row");
    add_options(command, *request, invocation.options);
    command.footer("What follows -- goes to both programs, before each case's arguments.");
    command.callback([&invocation, &command, request] {
        invocation.options.clear_report_paths();
        if (request->files.size() > 2) throw Error("compare takes a baseline and a candidate, or one table");
        request->arguments = invocation.program_arguments;
        request->options = invocation.options;
        check_use(command, *request);
        invocation.job = [request] {
            report::Report report;
            report.verdict =
                (request->files.size() == 1 ? jobs::compare_with_measurements : jobs::compare_pair)(*request);
            return report;
        };
    });
}

}  // namespace ascrig::cli
