#include "runtime/ending.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <iostream>
#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "report/profile_forms.h"
#include "runtime/job_profile.h"
#include "runtime/report_folder.h"
#include "support/files.h"

namespace ascrig::runtime {
namespace {

constexpr unsigned kGuardSeconds = 10;
constexpr size_t kVerdictCount = static_cast<size_t>(Verdict::timeout) + 1;
constexpr std::string_view kGaveUp = "the process was too damaged to say more";

struct PreparedFile : ReportFile {
    std::array<std::string, kVerdictCount> bare_reports;  // made beforehand, since give_up cannot allocate
    std::string target{};                                 // with links followed
    std::string temporary{};                              // empty for a device or a pipe
};

struct Ending {
    Options options;
    std::vector<PreparedFile> files;
    pid_t reporting_process = 0;
    bool is_supervised = false;
    report::Report so_far;
    void (*take_last)(const report::Report&) = nullptr;

    std::atomic<machine::Machine*> machine{nullptr};
    std::atomic<pid_t> machine_process{0};

    std::atomic<bool> holds_findings{false};
    std::mutex announcing;
    std::set<std::pair<report::Rule, std::string>> announced;
    std::map<report::Severity, unsigned> announced_counts;

    std::atomic<pid_t> ending_thread{0};
    std::atomic<const char*> guarded_cause{""};
    std::atomic<Verdict> guarded_verdict{Verdict::failed};

    bool writes_report() const { return !files.empty() && reporting_process == getpid(); }
};

// Never destroyed: it is needed while the process exits.
Ending& ending() {
    static auto* const kState = new Ending;
    return *kState;
}

bool write_all(int descriptor, std::string_view text) {
    while (!text.empty()) {
        const ssize_t written = write(descriptor, text.data(), text.size());
        if (written < 0 && errno != EINTR) return false;
        if (written > 0) text.remove_prefix(written);
    }
    return true;
}

void print_error(std::string_view message) {
    write_all(STDERR_FILENO, "ascrig: error: ");
    write_all(STDERR_FILENO, message);
    write_all(STDERR_FILENO, "\n");
}

void set_alarm(void (*handler)(int)) {
    struct sigaction action {};
    action.sa_handler = handler;
    action.sa_flags = SA_ONSTACK;
    sigaction(SIGALRM, &action, nullptr);
    sigaddset(&action.sa_mask, SIGALRM);
    pthread_sigmask(SIG_UNBLOCK, &action.sa_mask, nullptr);
    alarm(kGuardSeconds);
}

// Two faults may share their message, but not their lines too.
std::string identity_of(const report::Finding& finding) {
    // A lower rank may yet put a finding in its own words.
    const bool may_be_reworded =
        finding.cores.find("rank") != std::string::npos &&
        std::ranges::none_of(finding.locations, [](const report::Location& place) { return place.stack.empty(); });
    std::string identity =
        (may_be_reworded ? std::string(name_of(finding.severity)) : finding.message) + finding.kernel;
    for (const report::Location& location : finding.locations) {
        for (const report::SourceLine& line : location.stack) identity += line.file + std::to_string(line.line);
    }
    return identity;
}

void write_report(const std::string& path, const std::string& text) try {
    write_file(path, text);
} catch (const Error& error) {
    note_lost_report(path, error);
    throw;
}

// No handler runs on _exit or SIGKILL. If this fails, so will the final report, which says why.
void keep_in_case_of_sudden_end(const report::Finding& finding) try {
    constexpr size_t kMostKept = 64;
    report::Report& report = ending().so_far;
    const bool changes_verdict = report.verdict == Verdict::clean && finding.severity == report::Severity::error;
    if (report.findings.size() >= kMostKept && !changes_verdict) return;
    report.findings.push_back(finding);
    report.verdict = report::judge(report.findings, Verdict::clean);
    write_report(ending().files.front().path, report::to_json(report));
} catch (const Error&) {
    ending().is_supervised = false;
}

PreparedFile prepare(const ReportFile& file) {
    // Better to learn now than after the run. What exists may be a pipe, which must be opened only once.
    std::error_code problem;
    if (!std::filesystem::exists(file.path, problem)) const AtomicFile trial(file.path);

    PreparedFile prepared{file, {}};
    prepared.path = std::filesystem::absolute(file.path, problem);  // the program may change its folder
    if (!std::filesystem::is_other(prepared.path, problem)) {
        prepared.target = std::filesystem::weakly_canonical(prepared.path, problem);
        prepared.temporary = temporary_name_beside(prepared.target);
    }
    for (size_t verdict = 0; verdict < kVerdictCount; ++verdict) {
        report::Report bare;
        bare.verdict = static_cast<Verdict>(verdict);
        bare.message = kGaveUp;
        prepared.bare_reports[verdict] = file.format(bare);
    }
    return prepared;
}

// Whole or not at all, by calls that are safe in a signal handler.
void write_bare_report(const PreparedFile& file, Verdict verdict) {
    const bool in_place = file.temporary.empty();
    const int descriptor = open((in_place ? file.path : file.temporary).c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0666);
    const bool is_whole = descriptor >= 0 && write_all(descriptor, file.bare_reports[static_cast<size_t>(verdict)]);
    if (in_place) return;
    if (!is_whole || rename(file.temporary.c_str(), file.target.c_str()) != 0) unlink(file.temporary.c_str());
}

// Each severity has a limit of its own, so that warnings hide no error. What stopped a core is always printed.
void print_within_limit(const report::Finding& finding) {
    Ending& state = ending();
    const unsigned count = finding.stopped ? 0 : ++state.announced_counts[finding.severity];
    if (state.options.max_printed == 0 || count <= state.options.max_printed) {
        write_all(STDERR_FILENO, report::to_text(finding, report::style_of_stderr()));
    } else if (count == state.options.max_printed + 1) {
        print_note(fmt::format("further {}s are only counted: --report has them all, and --max-printed 0 prints them",
                               name_of(finding.severity)));
    }
}

// A forked process has a verdict of its own, but its launches are part of the run that is being profiled.
void hand_over_forked_times(const report::Report& own) try {
    const Options& options = ending().options;
    if (options.profile) write_all(STDERR_FILENO, report::profile_text(own, report::style_of_stderr()));
    if (!ending().is_supervised || options.recording == Recording::none) return;
    report::Report times;
    times.launches = own.launches;
    times.launches_omitted = own.launches_omitted;
    times.profile = own.profile;
    const ReportFile file = report_files(options).at(0);
    write_report(file.path, file.format(times));
} catch (const Error& error) {
    print_error(error.what());
}

}  // namespace

void prepare_reports(const Options& options) {
    Ending& state = ending();
    state.options = options;
    state.reporting_process = getpid();
    state.is_supervised = options.report_path.ends_with(kProcessPlaceholder);
    std::optional<Error> failure;
    for (const ReportFile& file : report_files(options)) {
        try {
            state.files.push_back(prepare(file));
        } catch (const Error& error) {
            note_lost_report(file.path, error);
            failure = error;  // the other file can still tell of it
        }
    }
    if (failure) throw Error(*failure);
}

void divert_reports(void (*take)(const report::Report&)) { ending().take_last = take; }

void set_judged_machine(machine::Machine* machine) {
    ending().machine = machine;
    ending().machine_process = getpid();
}

machine::Machine* judged_machine() { return ending().machine_process == getpid() ? ending().machine.load() : nullptr; }

void announce(const report::Finding& finding) {
    Ending& state = ending();
    if (state.take_last != nullptr || state.holds_findings) return;
    const std::lock_guard lock(state.announcing);
    if (!state.announced.emplace(finding.rule, identity_of(finding)).second) return;
    std::fflush(stdout);
    print_within_limit(finding);
    if (state.is_supervised && state.writes_report()) keep_in_case_of_sudden_end(finding);
}

void hold_findings() { ending().holds_findings = true; }

void print_note(std::string_view message) { write_all(STDERR_FILENO, fmt::format("ascrig: note: {}\n", message)); }

bool is_ending() { return ending().ending_thread != 0; }

void claim_ending() {
    pid_t first = 0;
    if (ending().ending_thread.compare_exchange_strong(first, gettid()) || first == gettid()) return;
    for (;;) pause();
}

void guard_ending(Verdict verdict, const char* cause) {
    ending().guarded_cause = cause;
    ending().guarded_verdict = verdict;
    set_alarm([](int) { give_up(); });
}

void give_up() {
    const Ending& state = ending();
    const Verdict verdict = state.guarded_verdict;
    // Even these writes may block, on a full pipe. The next alarm then kills the process.
    set_alarm(SIG_DFL);

    for (const PreparedFile& file : state.files) {
        if (state.writes_report()) write_bare_report(file, verdict);
    }
    print_error(state.guarded_cause.load());
    print_error(kGaveUp);
    _exit(static_cast<int>(verdict));
}

// Not fflush(nullptr), which waits for a thread that is reading stdin.
void flush_program_output() {
    std::cout.flush();
    std::fflush(stdout);
    std::fflush(stderr);
}

Verdict conclude(Verdict otherwise, const std::string& message) {
    const machine::Machine* machine = judged_machine();
    report::Report report = machine != nullptr ? machine->report() : report::Report{};
    report.verdict = otherwise == Verdict::unsupported ? otherwise : report::judge(report.findings, otherwise);
    report.message = message;
    const Ending& state = ending();
    if (state.take_last != nullptr) {
        state.take_last(report);
        return report.verdict;
    }
    ending().holds_findings = false;
    for (const report::Finding& finding : report.findings) announce(finding);
    if (!message.empty()) print_error(message);
    // A supervisor sums up all the processes of a run.
    if (!state.is_supervised || !state.writes_report()) {
        write_all(STDERR_FILENO, report::summary_of(report, report::style_of_stderr()));
    }
    if (state.reporting_process != getpid()) {
        if (report.profile) hand_over_forked_times(report);
        return report.verdict;
    }
    const JobProfile job(report, state.options);
    write_all(STDERR_FILENO, job.text());
    Verdict verdict = report.verdict;
    for (const PreparedFile& file : state.files) {
        try {
            write_report(file.path, job.contents_of(file));
        } catch (const Error& error) {
            print_error(error.what());
            if (verdict == Verdict::clean) verdict = error.verdict();
        }
    }
    return verdict;
}

}  // namespace ascrig::runtime
