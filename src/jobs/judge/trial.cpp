#include "jobs/judge/trial.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "driver/build_error.h"
#include "jobs/judge/expected.h"
#include "jobs/run.h"
#include "jobs/supervise.h"
#include "support/files.h"

namespace ascrig::jobs::judge {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostFindings = 50;
constexpr size_t kMostLaunches = 50;
// A run stops itself at --timeout, and says where it was. This much later, it is stopped from outside.
constexpr double kSecondsToConclude = 30;

bool tells_of_full_disk(std::string_view message) {
    return driver::contains(message, std::strerror(ENOSPC)) || driver::contains(message, std::strerror(EDQUOT));
}

// As `ascrig run` or `ascrig launch` would, but with the reason for the verdict.
class Worker {
public:
    Worker(Trial& trial, const driver::ScratchFolder& scratch) : trial_(trial), scratch_(scratch) {}

    Record work() {
        runtime::Options options = trial_.request.options;
        options.report_path = scratch_.file("report.json");
        conclude([&] { return run(); }, options);
        record_.report = report::from_json(read_file(options.report_path));
        if (record_.reason.empty()) record_.reason = reason();
        if (record_.reason == "bad-input" && tells_of_full_disk(record_.report.message)) {
            throw Error("judging stops here, and can be resumed");
        }
        shorten(record_.report);
        return record_;
    }

private:
    report::Report run() try {
        return trial_.is_kernel ? run_kernel() : run_program();
    } catch (const driver::CompileError&) {
        record_.reason = "compile-error";
        throw;
    }

    report::Report run_kernel() {
        const ExpectedOutputs expected(trial_, scratch_);
        report::Report report = launch(trial_.request);
        if (trial_.expected.empty()) return report;
        std::string differences = "the kernel ended its process, and left no output to compare";
        if (expected.were_written()) {
            differences = expected.differences();
            record_.correct = differences.empty();
        } else if (report.verdict != Verdict::clean) {
            return report;
        }
        if (differences.empty()) return report;
        std::fprintf(stderr, "ascrig: error: %s\n", differences.c_str());
        if (report.message.empty()) report.message = differences;
        if (report.verdict == Verdict::clean) {
            report.verdict = Verdict::failed;
            record_.reason = "wrong-result";
        }
        return report;
    }

    report::Report run_program() const {
        const RunRequest request{trial_.request.files, {}, trial_.request.build, trial_.request.options};
        driver::Command command{.arguments = {fs::absolute(program_for(request))}};
        request.build.on_built();  // it may have needed no build
        driver::append(command.arguments, trial_.arguments);
        if (!trial_.folder.empty() && chdir(trial_.folder.c_str()) != 0) {
            throw Error(fmt::format("cannot run in {}: {}", trial_.folder, std::strerror(errno)));
        }
        return supervise(command, options_for(request));
    }

    std::string reason() const {
        const report::Report& report = record_.report;
        const bool has_crashed = std::ranges::count(report.findings, report::Rule::crash, &report::Finding::rule) != 0;
        switch (report.verdict) {
            case Verdict::clean: return "finished";
            case Verdict::failed: return driver::contains(report.message, "exited with code") ? "exit-code" : "crash";
            case Verdict::invalid: return "bad-input";
            case Verdict::findings: return has_crashed ? "crash" : "findings";
            case Verdict::unsupported: return "not-modelled";
            case Verdict::timeout: break;
        }
        return "time-limit";
    }

    void shorten(report::Report& report) {
        report.profile.reset();
        report.message = Excerpt(report.message).text();
        std::vector<report::Finding> kept;
        for (const bool takes_errors : {true, false}) {
            for (const report::Finding& finding : report.findings) {
                const bool is_error = finding.severity == report::Severity::error;
                if (is_error != takes_errors || kept.size() == kMostFindings) continue;
                kept.emplace_back(finding).message = Excerpt(finding.message).text();
            }
        }
        record_.findings_omitted = report.findings.size() - kept.size();
        report.findings = std::move(kept);
        for (; report.launches.size() > kMostLaunches; ++report.launches_omitted) report.launches.pop_back();
    }

    Trial& trial_;
    const driver::ScratchFolder& scratch_;
    Record record_;
};

Record stopped(Verdict verdict, const char* reason, const std::string& message) {
    Record record;
    record.report.verdict = verdict;
    record.report.message = message;
    record.reason = reason;
    return record;
}

Record record_of(const Outcome& outcome, const Trial& trial, const std::string& workers_record) {
    const bool was_built = outcome.build_seconds.has_value();
    if (outcome.breach == Breach::memory) {
        const std::string excess = fmt::format("took more than {} MB of memory", trial.memory_megabytes);
        return was_built ? stopped(Verdict::failed, "memory-limit", "the run " + excess)
                         : stopped(Verdict::invalid, "build-memory-limit", "the build " + excess);
    }
    if (outcome.breach == Breach::time) {
        const double seconds = was_built ? trial.request.options.timeout_seconds : trial.build_seconds;
        return stopped(Verdict::timeout, was_built ? "time-limit" : "build-time-limit",
                       fmt::format("the {} was still going after {} s", was_built ? "run" : "build", seconds));
    }
    if (outcome.completion.signal != 0) {
        return stopped(Verdict::failed, "crash", "the case's process " + outcome.completion.describe());
    }
    // Such as a full disk, which says nothing about the source, and must not be kept as its verdict.
    std::optional<Record> record = fs::exists(workers_record) ? from_line(read_file(workers_record)) : std::nullopt;
    if (!record) throw Error("no verdict was reached: " + outcome.completion.errors);
    return std::move(*record);
}

}  // namespace

Record try_case(const Case& one, Trial trial, const std::function<void()>& check) {
    const driver::ScratchFolder scratch;
    const std::string workers_record = scratch.file("record.json");
    const auto work = [&](const std::function<void()>& on_built) {
        try {
            // So that what a killed process leaves there is removed with the rest.
            fs::create_directory(scratch.file("tmp"));
            setenv("TMPDIR", scratch.file("tmp").c_str(), 1);
            unsetenv("CLICOLOR_FORCE");
            trial.request.build.on_built = on_built;
            write_file(workers_record, to_line(Worker(trial, scratch).work()));
        } catch (const std::exception& problem) {
            std::fputs(problem.what(), stderr);
        }
    };
    const double timeout = trial.request.options.timeout_seconds;
    const Limits limits{static_cast<double>(trial.build_seconds), timeout == 0 ? 0 : timeout + kSecondsToConclude,
                        trial.memory_megabytes << 20};
    const Outcome outcome = confine(limits, work, check);

    Record record = record_of(outcome, trial, workers_record);
    record.name = one.name;
    record.source = one.source;
    record.key = one.key;
    record.seconds = outcome.seconds;
    record.build_seconds = outcome.build_seconds.value_or(outcome.seconds);
    record.peak_megabytes = outcome.peak_bytes >> 20;
    record.output = outcome.completion.output;
    record.errors = outcome.completion.errors;
    return record;
}

}  // namespace ascrig::jobs::judge
