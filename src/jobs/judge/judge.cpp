// The judge starts a warden for each case, and the warden a worker, which builds and runs it. A warden is in a session
// of its own, and outlives a judge that is killed: it sees its pipe close, and ends all that the worker has started.
#include "jobs/judge/judge.h"

#include <fmt/core.h>
#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <list>
#include <utility>

#include "driver/cache.h"
#include "driver/installation.h"
#include "jobs/judge/display.h"
#include "jobs/judge/trial.h"
#include "support/files.h"

namespace ascrig::jobs::judge {
namespace {

namespace fs = std::filesystem;

constexpr int kMillisecondsBetweenLooks = 100;

unsigned processors() {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
}

// A kernel runs in a copy of this process, and has no business with the results or with other cases' pipes.
void close_all_but(int kept) {
    std::vector<int> numbers;
    for (const auto& entry : fs::directory_iterator("/proc/self/fd")) {
        numbers.push_back(std::stoi(entry.path().filename()));
    }
    for (const int number : numbers) {
        if (number > STDERR_FILENO && number != kept) close(number);
    }
}

// It answers with the case's line, or else with why there is none.
void act_as_warden(const Case& one, const Request& request, unsigned threads, const Descriptor& answer,
                   const HeldStops& stops) try {
    setsid();
    prctl(PR_SET_NAME, "case-warden");  // so that it is left to tidy up when every "ascrig" is killed by name
    close_all_but(answer.number());
    Trial trial = request.parse(one.command_line);
    if (trial.request.options.threads == 0) trial.request.options.threads = threads;
    const auto check = [&] {
        stops.check();
        pollfd judge_has_gone{answer.number(), 0, 0};
        if (poll(&judge_has_gone, 1, 0) > 0) throw driver::Interrupted{SIGPIPE};
    };
    answer.write_all(to_line(try_case(one, std::move(trial), check)));
} catch (const driver::Interrupted&) {
    return;
} catch (const std::exception& problem) {
    answer.write_all(problem.what());
}

class Pool {
public:
    Pool(const Request& request, unsigned threads) : request_(request), threads_(threads) {}
    ~Pool() {
        for (Warden& warden : wardens_) warden.pipe.reader.reset();
        for (const Warden& warden : wardens_) {
            if (warden.process != 0) waitpid(warden.process, nullptr, 0);
        }
    }
    Pool(const Pool&) = delete;
    Pool& operator=(const Pool&) = delete;

    size_t size() const { return wardens_.size(); }

    void start(const Case& one) {
        Warden& warden = wardens_.emplace_back(one);
        warden.process = start_copy([&] { act_as_warden(one, request_, threads_, warden.pipe.writer, stops_); });
        warden.pipe.writer.reset();
    }

    // Waits a moment for a case to end. Throws Error and driver::Interrupted.
    void collect(Results& results, Progress& progress) {
        std::vector<pollfd> ready;
        for (const Warden& warden : wardens_) ready.push_back({warden.pipe.reader.number(), POLLIN, 0});
        poll(ready.data(), ready.size(), kMillisecondsBetweenLooks);
        stops_.check();
        auto next = wardens_.begin();
        for (const pollfd& pipe : ready) {
            const auto warden = next++;
            if (pipe.revents != 0) warden->answer += warden->pipe.reader.read_some();
            if (warden->pipe.reader.number() >= 0) continue;
            waitpid(std::exchange(warden->process, 0), nullptr, 0);
            const std::optional<Record> record = from_line(warden->answer);
            if (!record) {
                throw Error(fmt::format("cannot judge {}: {}", warden->one.name,
                                        warden->answer.empty() ? "its warden was killed" : warden->answer));
            }
            progress.erase_bar();
            results.add(warden->answer);
            progress.add(*record);
            wardens_.erase(warden);
        }
    }

private:
    struct Warden {
        explicit Warden(const Case& its_case) : one(its_case) {}

        const Case& one;
        Pipe pipe;
        pid_t process = 0;
        std::string answer;
    };

    const Request& request_;
    const unsigned threads_;
    const HeldStops stops_;
    std::list<Warden> wardens_;
};

void judge_cases(const std::vector<const Case*>& cases, const Request& request, Results& results, Progress& progress) {
    if (cases.empty()) return;
    // What would fail every case is no verdict on any.
    driver::installation();
    driver::find_host_compiler();
    driver::Cache::from_environment();

    const size_t jobs = std::min<size_t>(request.jobs == 0 ? processors() : request.jobs, cases.size());
    Pool pool(request, std::max<size_t>(processors() / jobs, 1));
    for (size_t next = 0; next < cases.size() || pool.size() != 0;) {
        while (next < cases.size() && pool.size() < jobs) pool.start(*cases[next++]);
        progress.draw_bar();
        pool.collect(results, progress);
    }
}

}  // namespace

report::Report judge_all(const Request& request) {
    const std::vector<Case> cases = find_cases(request);
    Results results(request.results_path);
    std::optional<AtomicFile> junit;
    if (!request.junit_path.empty()) {
        std::error_code ignored;
        if (fs::equivalent(request.junit_path, request.results_path, ignored)) {
            throw Error("--results and --junit both name " + request.junit_path);
        }
        junit.emplace(request.junit_path);
    }

    Progress progress(cases.size());
    std::vector<const Case*> waiting;
    for (const Case& one : cases) {
        if (const std::optional<Verdict> verdict = results.earlier_verdict(one)) {
            progress.add_earlier(*verdict);
        } else {
            waiting.push_back(&one);
        }
    }
    try {
        judge_cases(waiting, request, results, progress);
    } catch (const driver::Interrupted&) {
        progress.print_summary();
        if (!request.results_path.empty()) std::fputs("ascrig: the same command goes on from here\n", stderr);
        throw;
    }
    const std::vector<Record> records = results.finish(cases);
    if (junit) {
        junit->write(to_junit(records));
        junit->commit();
    }
    progress.print_summary();
    report::Report report;
    report.verdict = progress.is_all_clean() ? Verdict::clean : Verdict::failed;
    return report;
}

}  // namespace ascrig::jobs::judge
