#include "jobs/supervise.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "report/profile_forms.h"
#include "runtime/report_folder.h"

namespace ascrig::jobs {
namespace {

// A program stops itself at its timeout and says where it was. This is for one that cannot.
constexpr double kGraceSeconds = 3;

// --stop-on-error traps deep in the library. This has gdb select the user's innermost line instead.
constexpr const char* kSelectUsersFrame = R"(python exec("""
def ascrig_select_users_frame(event):
    frame = gdb.newest_frame()
    while frame and 'ascrig::runtime::stop_in_debugger' not in (frame.name() or ''):
        frame = frame.older()
    while frame:
        table = frame.find_sal().symtab
        is_outside = table and 'libascrig' not in (gdb.solib_name(frame.pc()) or '')
        if is_outside and not any(part in table.filename for part in ('/include/ascendc/', '/include/ascrig/')):
            frame.select()
            return gdb.execute('frame')
        frame = frame.older()
gdb.events.stop.connect(ascrig_select_users_frame)
"""))";

void add_message(report::Report& report, const std::string& message) {
    std::fprintf(stderr, "ascrig: error: %s\n", message.c_str());
    report.message = message;
}

void pass_options(driver::Command& command, const runtime::Options& options) {
    command.environment.push_back(fmt::format("{}={}", runtime::kOptionsVariable, runtime::to_environment(options)));
}

}  // namespace

report::Report supervise(driver::Command command, runtime::Options options, driver::Completion* captured) {
    const driver::ScratchFolder reports;
    if (options.wants_times()) {
        options.recording = options.wants_timeline() ? runtime::Recording::timeline : runtime::Recording::times;
    }
    options.clear_report_paths();
    options.report_path = reports.file(std::string(runtime::kProcessPlaceholder));
    runtime::open_report_folder(reports.file(""));
    pass_options(command, options);
    if (options.timeout_seconds > 0) command.timeout_seconds = options.timeout_seconds + kGraceSeconds;
    const driver::Completion completion = driver::run_process(command);

    auto [report, loss] = runtime::gather_reports(reports.file(""));
    if (captured != nullptr) {
        *captured = completion;
        if (!completion.succeeded() || report.verdict != Verdict::clean) std::fputs(completion.errors.c_str(), stderr);
    }
    // The exit code alone tells nothing: a program may return 2 or 3 for reasons of its own.
    if (report.verdict <= Verdict::failed) report.verdict = completion.succeeded() ? Verdict::clean : Verdict::failed;
    if (completion.timed_out) {
        report.verdict = Verdict::timeout;
        add_message(report, fmt::format("the program was still running after {} s", options.timeout_seconds));
    } else if (!loss.empty()) {
        if (report.verdict != Verdict::findings) report.verdict = Verdict::invalid;
        add_message(report, loss);
    } else if (report.verdict == Verdict::failed && report.message.empty()) {
        add_message(report, "the program " + completion.describe());
    }
    std::fputs(report::summary_of(report, report::style_of_stderr()).c_str(), stderr);
    return std::move(report);
}

report::Report debug(driver::Command command, runtime::Options options) {
    if (!driver::find_program("gdb")) throw Error("--gdb needs gdb, which is not in PATH");
    command.arguments.insert(command.arguments.begin(), {"gdb", "-q", "-ex", "set breakpoint pending on", "-ex",
                                                         "set print thread-events off", "--args"});
    if (options.stop_on_error) command.arguments.insert(command.arguments.begin() + 1, {"-ex", kSelectUsersFrame});
    command.interactive = true;
    options.timeout_seconds = 0;
    // So that stepping stays with one core.
    if (options.threads == 0) options.threads = 1;
    return supervise(command, options);
}

}  // namespace ascrig::jobs
