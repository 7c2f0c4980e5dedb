#include <sys/stat.h>
#include <unistd.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <csignal>
#include <cstring>
#include <filesystem>

#include "commands.h"
#include "driver/dependencies.h"
#include "driver/vendor_command.h"
#include "jobs/fused.h"
#include "jobs/project/kernel_build.h"
#include "jobs/project/package.h"
#include "jobs/serve/serve.h"
#include "project/kernel_loader.h"

namespace ascrig::cli {
namespace {

jobs::Job without_report(const std::function<void()>& action) {
    return [action] {
        action();
        return report::Report{};
    };
}

void add_commands(CLI::App& app, Invocation& invocation) {
    add_run(app, invocation);
    add_launch(app, invocation);
    add_op(app, invocation);
    add_fuse(app, invocation);
    add_judge(app, invocation);
    add_sweep(app, invocation);
    add_cost(app, invocation);
    add_compare(app, invocation);
    add_coverage(app, invocation);
    add_new(app, invocation);
    add_clangd(app, invocation);
    add_completion(app, invocation);
    const auto add_plain = [&](const char* name, const char* help, void (*action)()) {
        app.add_subcommand(name, help)->callback([&invocation, action] {
            invocation.options.clear_report_paths();
            invocation.job = without_report(action);
        });
    };
    add_plain("env", "Print what a shell needs to build the vendor's projects: eval \"$(ascrig env)\"",
              print_environment);
    add_plain("chips", "List the chips that are modelled", print_chips);
    app.add_subcommand("cc", "Compile and link, with the vendor compiler's command line");
}

// Even a command line that cannot be parsed gets its reports.
std::string path_in(const Words& arguments, const char* option, const std::string& otherwise) {
    const Words paths = driver::values_of(arguments, option);
    if (paths.empty()) return otherwise;
    return paths.back().starts_with('=') ? paths.back().substr(1) : paths.back();
}

void parse(Words arguments, Invocation& invocation) {
    CLI::App app("Runs and checks Ascend C kernels on this machine, with no NPU and no CANN.", "ascrig");
    app.set_version_flag("--version", "ascrig " ASCRIG_VERSION);
    app.require_subcommand(0, 1);
    add_commands(app, invocation);
    for (std::string& argument : arguments) {
        if (argument.starts_with("-std=")) argument.insert(0, "-");
    }
    const std::string first = arguments.empty() ? "" : arguments[0];
    std::ranges::reverse(arguments);  // as CLI11 takes them
    try {
        app.parse(arguments);
    } catch (const CLI::Success& request) {
        app.exit(request);
        invocation.options.clear_report_paths();
        invocation.job = without_report([] {});
    } catch (const CLI::ParseError& problem) {
        const std::vector<CLI::App*> chosen = app.get_subcommands();
        if (chosen.empty() && driver::kind_of_input(first) != driver::InputKind::unknown) {
            throw Error("a command comes before the file, as in `ascrig run " + driver::shell_quote(first) + "`");
        }
        throw Error(std::string(problem.what()) + "; see `ascrig " +
                    (chosen.empty() ? "" : chosen[0]->get_name() + " ") + "--help`");
    }
    if (!invocation.job) throw Error("a command is needed\n" + app.help());
}

int compile(const Words& arguments) {
    return jobs::conclude(without_report([&] { driver::run_vendor_command(driver::parse_vendor_command(arguments)); }));
}

// What was printed may be the whole result. A reader that has left a pipe wanted no more of it.
void fail_if_output_was_lost(int status, void* /*unused*/) {
    struct stat output {};
    if (status != 0 || fstat(STDOUT_FILENO, &output) != 0 || S_ISFIFO(output.st_mode) || S_ISSOCK(output.st_mode))
        return;
    const char* cause = std::fflush(stdout) != 0 ? std::strerror(errno) : "its disk may be full";
    if (std::ferror(stdout) == 0) return;
    std::fprintf(stderr, "ascrig: error: cannot write the standard output: %s\n", cause);
    _exit(static_cast<int>(Verdict::invalid));
}

void watch_over_writes() {
    // A write past `ulimit -f` then fails with a cause. Unlike an ignored signal, this is not passed on to programs.
    if (std::signal(SIGXFSZ, [](int) {}) == SIG_IGN) std::signal(SIGXFSZ, SIG_IGN);
    on_exit(fail_if_output_was_lost, nullptr);
}

int run_command(const Words& command_line) {
    watch_over_writes();
    const Words arguments(command_line.begin() + 1, command_line.end());
    if (std::filesystem::path(command_line[0]).filename() == "bisheng") return compile(arguments);
    if (!arguments.empty() && arguments[0] == "cc") return compile({arguments.begin() + 1, arguments.end()});
    if (arguments.size() == 2 && arguments[0] == jobs::kPackageCommand) return jobs::serve_package_step(arguments[1]);
    if (arguments == Words{project::kBuildKernelCommand}) return jobs::serve_kernel_order();
    if (arguments == Words{project::kBuildOperatorCommand}) return jobs::serve_operator_order();
    if (arguments.size() == 3 && arguments[0] == jobs::kServeCommand)
        return jobs::serve_python(arguments[1], arguments[2]);

    Invocation invocation;
    invocation.command_line = command_line;
    const auto separator = std::ranges::find(arguments, "--");
    const Words own(arguments.begin(), separator);
    if (separator != arguments.end()) invocation.program_arguments.assign(separator + 1, arguments.end());
    try {
        invocation.options = runtime::from_environment();
        parse(own, invocation);
    } catch (const Error& error) {
        invocation.options.report_path = path_in(own, "--report", invocation.options.report_path);
        invocation.options.sarif_path = path_in(own, "--sarif", invocation.options.sarif_path);
        invocation.options.trace_path = path_in(own, "--trace", invocation.options.trace_path);
        invocation.options.html_path = path_in(own, "--html", invocation.options.html_path);
        invocation.job = [error]() -> report::Report { throw error; };
    }
    return jobs::conclude(invocation.job, invocation.options);
}

}  // namespace
}  // namespace ascrig::cli

// NOLINTNEXTLINE(bugprone-exception-escape): only a lack of memory can escape
int main(int count, char** arguments) { return ascrig::cli::run_command({arguments, arguments + count}); }
