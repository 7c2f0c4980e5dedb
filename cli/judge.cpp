#include "jobs/judge/judge.h"

#include <fmt/core.h>

#include <CLI/App.hpp>
#include <algorithm>
#include <memory>

#include "commands.h"
#include "launch.h"

namespace ascrig::cli {
namespace {

using jobs::judge::Trial;
using Text = const std::string&;

constexpr double kDefaultRunSeconds = 60;
constexpr uint64_t kDefaultBuildSeconds = 120;
constexpr uint64_t kDefaultMegabytes = 2048;
constexpr uint64_t kMostSeconds = 1000000;
constexpr uint64_t kMostMegabytes = uint64_t{1} << 30;
constexpr uint64_t kMostJobs = 512;

constexpr const char* kLimitGroup = "Limits of each case";
constexpr const char* kKernelGroup = "For bare kernels, as in `ascrig launch`";
constexpr const char* kProgramGroup = "For programs, which also get what follows --";
constexpr const char* kBuildGroup = "As in `ascrig run`";

void add_expected(Trial& trial, Text text) {
    const tensor::Spec spec = tensor::parse_spec(text);
    if (spec.path.empty()) throw Error(fmt::format("--expect needs a file, as in {0}={0}.npy", spec.name));
    if (std::ranges::count(trial.expected, spec.name, &tensor::Spec::name) != 0) {
        throw Error(fmt::format("--expect gives {} twice", spec.name));
    }
    trial.expected.push_back(spec);
}

// Those that a line of a list may have too.
void add_case_options(CLI::App& command, Trial& trial) {
    command.option_defaults()->group(kLimitGroup);
    add_repeated(command, "--build-timeout", "SECONDS",
                 fmt::format("Of its build; by default {}", kDefaultBuildSeconds),
                 [&](Text text) { trial.build_seconds = parse_count("--build-timeout", text, 0, kMostSeconds); });
    add_repeated(command, "--memory", "MB",
                 fmt::format("Resident in all its processes, the compiler's too; by default {}", kDefaultMegabytes),
                 [&](Text text) { trial.memory_megabytes = parse_count("--memory", text, 1, kMostMegabytes); });

    command.option_defaults()->group(kKernelGroup);
    add_kernel_options(command, trial.request);
    add_repeated(command, "--expect", "NAME=FILE", "An output, and what it must hold: z=z.npy or z=z.bin:f16[4,8]",
                 [&](Text text) { add_expected(trial, text); });
    add_repeated(command, "--rtol", "NUMBER", "A value may be off by atol + rtol * |expected|",
                 [&](Text text) { trial.rtol = parse_real("--rtol", text, "1e-3"); });
    add_repeated(command, "--atol", "NUMBER", "By default, both are those of torch.testing.assert_close",
                 [&](Text text) { trial.atol = parse_real("--atol", text, "1e-3"); });

    command.option_defaults()->group(kProgramGroup);
    add_repeated(command, "--chdir", "FOLDER", "Run it there", [&](Text text) { trial.folder = text; });

    command.option_defaults()->group(kBuildGroup);
    add_build_options(command, trial.request.build);
    runtime::add_options(command, trial.request.options);
    for (const char* for_one_run : {"--gdb", "--report", "--sarif", "--trace", "--html", "--shares"}) {
        command.remove_option(command.get_option(for_one_run));
    }
    command.get_option("--timeout")
        ->group(kLimitGroup)
        ->description(fmt::format("Of its run; by default {}", kDefaultRunSeconds));
    command.get_option("--threads")->description("Host threads of each case; by default its share of the processors");
}

// One serves all cases, since it takes far longer to set up than to use.
class CaseParser {
public:
    explicit CaseParser(const runtime::Options& from_environment) {
        defaults_.request.options = from_environment;
        if (from_environment.timeout_seconds == 0) defaults_.request.options.timeout_seconds = kDefaultRunSeconds;
        defaults_.build_seconds = kDefaultBuildSeconds;
        defaults_.memory_megabytes = kDefaultMegabytes;
        app_.set_help_flag();
        app_.add_option("FILE", trial_.request.files);
        add_case_options(app_, trial_);
    }

    Trial parse(const Words& command_line) {
        trial_ = defaults_;
        const auto separator = std::ranges::find(command_line, "--");
        if (separator != command_line.end()) trial_.arguments.assign(separator + 1, command_line.end());
        Words words(std::make_reverse_iterator(separator), command_line.rend());  // as CLI11 takes them
        for (std::string& word : words) {
            if (word.starts_with("-std=")) word.insert(0, "-");
        }
        try {
            app_.parse(words);
        } catch (const CLI::ParseError& problem) {
            throw Error(std::string(problem.what()) + "; see `ascrig judge --help`");
        }
        trial_.is_kernel = app_.count("--blocks") != 0;
        refuse_other_kinds_options();
        return trial_;
    }

private:
    void refuse_other_kinds_options() const {
        if (trial_.is_kernel && !trial_.arguments.empty()) {
            throw Error("a kernel takes its arguments from --arg, not after --");
        }
        for (const CLI::Option* option : app_.parse_order()) {
            if (option->get_group() != (trial_.is_kernel ? kProgramGroup : kKernelGroup)) continue;
            throw Error(option->get_name() + (trial_.is_kernel ? " is for programs, and --blocks for bare kernels"
                                                               : " is for bare kernels, which also need --blocks"));
        }
    }

    Trial defaults_;
    Trial trial_;
    CLI::App app_;
};

Words case_options_given(const CLI::App& command) {
    Words words;
    for (const CLI::Option* option : command.get_options()) {
        if (!driver::is_one_of(option->get_group(), {kLimitGroup, kKernelGroup, kProgramGroup, kBuildGroup})) continue;
        for (const std::string& value : option->results()) {
            words.push_back(option->get_name());
            if (option->get_expected_min() != 0) words.push_back(value);
        }
    }
    return words;
}

}  // namespace

void add_judge(CLI::App& app, Invocation& invocation) {
    CLI::App& command = *app.add_subcommand("judge", "Build, run and check many sources, with a JSON line for each");
    const auto request = std::make_shared<jobs::judge::Request>();
    command.add_option("SOURCE", request->sources, "Sources, and folders to search for them; each source is a case");
    add_repeated(command, "--list", "FILE", "More of them, one to a line, each with any options of its own",
                 [request](Text text) { request->lists.push_back(text); });
    add_repeated(command, "-o,--results", "FILE", "Write the lines here, and judge only what is not here yet",
                 [request](Text text) { request->results_path = text; });
    add_repeated(command, "--junit", "FILE", "Write the verdicts as JUnit XML too",
                 [request](Text text) { request->junit_path = text; });
    add_repeated(command, "-j,--jobs", "N", "How many cases at a time; by default one for each processor",
                 [request](Text text) { request->jobs = parse_count("--jobs", text, 1, kMostJobs); });
    // Here they are only checked. Each case parses them again, with its own.
    const auto checked = std::make_shared<Trial>();
    add_case_options(command, *checked);
    command.footer(
        "In a value, {dir} stands for the source's folder and {stem} for its name without the extension.\n"
        "The exit code is 0 if every case is clean, and 1 if not.\n\n"
        "This is no sandbox. The code runs natively, with your rights, and can reach your files and the network.\n"
        "Judge code that you do not trust in a container or a virtual machine.");

    command.callback([&invocation, &command, request, checked] {
        invocation.options.clear_report_paths();
        const auto parser = std::make_shared<CaseParser>(invocation.options);
        request->options = case_options_given(command);
        request->arguments = invocation.program_arguments;
        request->parse = [parser](const Words& command_line) { return parser->parse(command_line); };
        request->version = ASCRIG_VERSION;
        invocation.job = [request] { return jobs::judge::judge_all(*request); };
    });
}

}  // namespace ascrig::cli
