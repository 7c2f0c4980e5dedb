#include "jobs/sweep/sweep.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "jobs/sweep/interruption.h"
#include "jobs/sweep/search.h"
#include "jobs/sweep/summary.h"
#include "jobs/sweep/trial.h"
#include "support/files.h"

namespace ascrig::jobs {
namespace {

using namespace sweep;

constexpr uint64_t kDefaultCases = 2000;
constexpr double kDefaultSeconds = 40;
constexpr uint64_t kShrinkingCases = 1000;
constexpr double kLeastShrinkingTimeout = 0.5;
constexpr double kHangOverUsual = 20;

std::string shell_line(Words words) {
    for (std::string& word : words) word = driver::shell_quote(word);
    return driver::join(words, " ");
}

int64_t vector_cores(const OperatorRequest& op) {
    const driver::BuildRequest wanted = build_request({}, op.build, op.options);
    const chip::Chip* chip = chip::find_chip(op.options.chip);
    return (chip != nullptr ? chip : chip::default_chip(wanted.compile.architecture->number))->vector_cores;
}

class Sweep {
public:
    explicit Sweep(const SweepRequest& request)
        : request_(request), space_(request), cores_(vector_cores(request.op)), trials_(request, space_) {
        summary_.is_compared = trials_.has_reference();
        std::error_code problem;
        if (!request.keep.empty()) std::filesystem::create_directories(request.keep, problem);
        if (problem) throw Error(fmt::format("--keep: cannot make {}: {}", request.keep, problem.message()));
    }

    const Summary& summary() const { return summary_; }

    report::Report run() {
        try {
            search();
        } catch (const driver::Interrupted&) {
            tell();
            throw;
        } catch (const Error&) {
            show_progress("");
            throw;
        }
        if (summary_.failure && !request_.keep.empty()) {
            Words words{request_.program, "op", request_.op.name};
            driver::append(words, request_.op_words);
            driver::append(words, trials_.keep(summary_.failure->smallest, request_.keep));
            summary_.failure->kept_command = shell_line(words);
        }
        report::Report report = tell();
        if (const std::string lack = summary_.lack(); !lack.empty()) throw Error(lack);
        return report;
    }

private:
    void show_progress(const std::string& text) const {
        if (is_on_terminal_) fmt::print(stderr, "\r\033[K{}", text);
    }

    History::Runner runner(const char* activity, double timeout) {
        return [this, activity, timeout](const Case& point) {
            show_progress(fmt::format("{}: case {}", activity, history_.outcomes().size() + 1));
            try {
                return trials_.run(point, timeout);
            } catch (const Error& error) {
                if (!history_.failure()) throw;
                return skipped(error.what());  // the failure in hand matters more
            }
        };
    }

    // Each hang costs a whole timeout, so shrinking one waits only far longer than most cases have taken.
    double timeout_for_shrinking(const Case& failure) const {
        if (history_.outcomes().at(failure).report.verdict != Verdict::timeout) return trials_.timeout();
        std::vector<double> times;
        for (const auto& [point, outcome] : history_.outcomes()) {
            if (outcome.status == Status::passed) times.push_back(outcome.seconds);
        }
        std::ranges::sort(times);
        const double usual = times.empty() ? 0 : times[(times.size() - 1) * 3 / 4];
        return std::min(std::max(kHangOverUsual * usual, kLeastShrinkingTimeout), trials_.timeout());
    }

    void search() {
        const bool has_budget = request_.cases || request_.seconds;
        const Budget budget =
            has_budget ? Budget{request_.cases, request_.seconds} : Budget{kDefaultCases, kDefaultSeconds};
        history_.spend(budget, runner("sweeping", trials_.timeout()), true,
                       [&] { explore(history_, cores_, request_.seed); });
        const std::optional<Case> first = history_.failure();
        if (!first) return;
        Failure& failure = summary_.failure.emplace(Failure{*first, *first});
        const double timeout = timeout_for_shrinking(*first);
        Budget for_shrinking{kShrinkingCases, budget.seconds};
        if (budget.seconds) for_shrinking.seconds = std::max(*budget.seconds, kDefaultSeconds);
        failure.is_shrunk =
            history_.spend(for_shrinking, runner("shrinking", timeout), false, [&] { shrink(history_, cores_); });
        const Case smallest = history_.failure().value_or(*first);
        if (timeout == trials_.timeout() || smallest == *first) return;
        // What was only slow must not be given as the failure.
        confirmed_ = trials_.run(smallest, trials_.timeout());
        if (confirmed_->status == Status::failed) return;
        confirmed_ = history_.outcomes().at(*first);
        failure.is_shrunk = false;
        is_back_at_first_ = true;
    }

    std::string command_for(const Case& point) const {
        Words words{request_.program, "sweep", request_.op.name};
        driver::append(words, request_.op_words);
        driver::append(words, trials_.settings(nullptr));
        for (const Operand& input : space_.inputs()) driver::append(words, {"--in", space_.pinned(input, point)});
        for (const Operand& output : space_.outputs()) driver::append(words, {"--out", space_.pinned(output, point)});
        driver::append(words, request_.case_words);
        for (size_t size = 0; size < point.sizes.size(); ++size)
            driver::append(words, {"--size", fmt::format("{}={}", space_.names()[size], point.sizes[size])});
        return shell_line(words);
    }

    // Prints all that there is to tell, and returns the smallest failure's report, or else one of the warnings.
    report::Report tell() {
        show_progress("");
        summary_.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
        report::Report report;
        if (std::optional<Failure>& failure = summary_.failure) {
            if (!is_back_at_first_) failure->smallest = history_.failure().value_or(failure->first);
            failure->command = command_for(failure->smallest);
            const Outcome& outcome = confirmed_ ? *confirmed_ : history_.outcomes().at(failure->smallest);
            std::fputs(outcome.log.c_str(), stderr);
            report = outcome.report;
        } else {
            report.findings = summary_.warnings();
            for (const report::Finding& warning : report.findings)
                std::fputs(report::to_text(warning, report::style_of_stderr()).c_str(), stderr);
        }
        std::fputs(summary_.text().c_str(), stdout);
        std::fflush(stdout);
        return report;
    }

    const SweepRequest& request_;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    bool is_on_terminal_ = isatty(STDERR_FILENO) != 0;
    Space space_;
    int64_t cores_;
    Trials trials_;
    History history_{space_};
    Summary summary_{history_, request_.seed};
    std::optional<Outcome> confirmed_;
    bool is_back_at_first_ = false;
};

}  // namespace

report::Report run_sweep(const SweepRequest& request) {
    const Interruptions interruptions;
    std::optional<AtomicFile> file;
    if (!request.report_path.empty()) file.emplace(request.report_path);
    std::optional<Sweep> sweep;
    const auto write = [&](const report::Report& report) {
        if (!file) return;
        file->write(to_json(report, sweep ? &sweep->summary() : nullptr));
        file->commit();
    };
    report::Report report;
    try {
        report = sweep.emplace(request).run();
    } catch (const Error& error) {
        report.verdict = error.verdict();
        report.message = error.what();
        write(report);
        throw;
    } catch (const driver::Interrupted& interruption) {
        report.verdict = Verdict::failed;
        report.message =
            fmt::format("the sweep was ended by signal {} ({})", interruption.signal, strsignal(interruption.signal));
        write(report);
        throw;
    }
    write(report);
    return report;
}

}  // namespace ascrig::jobs
