#include "jobs/judge/confine.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstring>
#include <map>

#include "support/error.h"
#include "support/files.h"

namespace ascrig::jobs::judge {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr size_t kKeptAtEachEnd = 4096;
constexpr std::chrono::milliseconds kBetweenLooks{25};
constexpr uint64_t kStatBlockBytes = 512;

// Empty if the process has gone.
std::string read_about_process(const std::string& path) try { return read_file(path); } catch (const Error&) {
    return {};
}

// A subreaper inherits the orphans among them, so none can slip away.
std::vector<pid_t> descendants() {
    std::vector<pid_t> found{getpid()};
    for (size_t next = 0; next < found.size(); ++next) {
        std::error_code gone;
        for (fs::directory_iterator thread(fmt::format("/proc/{}/task", found[next]), gone), end; thread != end;
             thread.increment(gone)) {
            const std::string children = read_about_process(thread->path() / "children");
            for (const std::string_view child : driver::split_at(children, " \n")) {
                found.push_back(std::stoi(std::string(child)));
            }
        }
    }
    found.erase(found.begin());
    return found;
}

// GM reserves far more addresses than it touches, so only what is resident or swapped can be limited.
uint64_t memory_of_descendants() {
    uint64_t bytes = 0;
    std::map<ino_t, uint64_t> captured;  // what a compiler prints gathers in files that are in memory
    for (const pid_t process : descendants()) {
        const std::string status = read_about_process(fmt::format("/proc/{}/status", process));
        for (const std::string_view field : {"\nRssAnon:", "\nRssShmem:", "\nVmSwap:"}) {
            const size_t at = status.find(field);
            if (at != status.npos) bytes += std::strtoull(&status[at + field.size()], nullptr, 10) << 10;
        }
        for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
            struct stat file {};
            if (stat(fmt::format("/proc/{}/fd/{}", process, stream).c_str(), &file) == 0 && file.st_nlink == 0) {
                captured[file.st_ino] = file.st_blocks * kStatBlockBytes;
            }
        }
    }
    for (const auto& [file, size] : captured) bytes += size;
    return bytes;
}

void end_descendants() {
    for (bool any = true; any;) {
        any = false;
        for (const pid_t process : descendants()) any |= kill(process, SIGKILL) == 0;
        // A list that is read while a process ends may lack its children, so there is always another look.
        if (any && waitpid(-1, nullptr, 0) < 0) return;
    }
}

void prepare_worker(pid_t parent, const Pipe& output, const Pipe& errors) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(EXIT_FAILURE);
    prctl(PR_SET_NAME, "ascrig");
    setpgid(0, 0);  // a program may signal its own group
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    const rlimit no_core_dumps{0, 0};
    setrlimit(RLIMIT_CORE, &no_core_dumps);
    // If the machine does run out of memory, the case goes rather than the judge.
    Descriptor(open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC)).write_all("1000");
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(output.writer.number(), STDOUT_FILENO);
    dup2(errors.writer.number(), STDERR_FILENO);
}

class Watch {
public:
    Watch(const Limits& limits, const std::function<void(const std::function<void()>&)>& work) : limits_(limits) {
        prctl(PR_SET_CHILD_SUBREAPER, 1);
        const pid_t parent = getpid();
        worker_ = start_copy([&] {
            prepare_worker(parent, output_, errors_);
            work([&] { built_.writer.write_all("."); });
        });
        for (Pipe* pipe : {&output_, &errors_, &built_}) pipe->writer.reset();
    }

    // False once the worker has ended or broken a limit.
    bool goes_on() {
        // The worker's pipes close just before it can be waited for.
        take_output(built_.reader.number() < 0 ? 1 : kBetweenLooks.count());
        const Clock::time_point now = Clock::now();
        outcome_.seconds = seconds_since_start();
        if (int status = 0; waitpid(worker_, &status, WNOHANG) == worker_) {
            if (WIFEXITED(status)) outcome_.completion.exit_code = WEXITSTATUS(status);
            if (WIFSIGNALED(status)) outcome_.completion.signal = WTERMSIG(status);
            return false;
        }
        if (now - last_look_ < kBetweenLooks) return true;
        last_look_ = now;
        outcome_.peak_bytes = std::max(outcome_.peak_bytes, memory_of_descendants());
        const double allowed = outcome_.build_seconds ? limits_.run_seconds : limits_.build_seconds;
        if (allowed > 0 && outcome_.seconds - outcome_.build_seconds.value_or(0) > allowed) {
            outcome_.breach = Breach::time;
        }
        if (outcome_.peak_bytes > limits_.memory_bytes) outcome_.breach = Breach::memory;
        return outcome_.breach == Breach::none;
    }

    Outcome finish() {
        end_descendants();
        while (take_output(0)) continue;
        outcome_.completion.output = output_text_.text();
        outcome_.completion.errors = errors_text_.text();
        return outcome_;
    }

private:
    double seconds_since_start() const { return std::chrono::duration<double>(Clock::now() - started_).count(); }

    bool take_output(int milliseconds) {
        pollfd ready[] = {{output_.reader.number(), POLLIN, 0},
                          {errors_.reader.number(), POLLIN, 0},
                          {built_.reader.number(), POLLIN, 0}};
        if (poll(ready, std::size(ready), milliseconds) <= 0) return false;
        if (ready[0].revents != 0) output_text_.add(output_.reader.read_some());
        if (ready[1].revents != 0) errors_text_.add(errors_.reader.read_some());
        if (ready[2].revents != 0 && !built_.reader.read_some().empty() && !outcome_.build_seconds) {
            outcome_.build_seconds = seconds_since_start();
        }
        return true;
    }

    const Limits limits_;
    Pipe output_;
    Pipe errors_;
    Pipe built_;
    Excerpt output_text_;
    Excerpt errors_text_;
    const Clock::time_point started_ = Clock::now();
    Clock::time_point last_look_;
    pid_t worker_ = 0;
    Outcome outcome_;
};

}  // namespace

void Descriptor::reset(int number) {
    if (number_ >= 0) close(number_);
    number_ = number;
}

std::string Descriptor::read_some() {
    char bytes[1 << 16];
    const ssize_t count = TEMP_FAILURE_RETRY(read(number_, bytes, sizeof bytes));
    if (count > 0) return {bytes, static_cast<size_t>(count)};
    reset();
    return {};
}

bool Descriptor::write_all(std::string_view bytes) const {
    while (!bytes.empty()) {
        const ssize_t count = TEMP_FAILURE_RETRY(write(number_, bytes.data(), bytes.size()));
        if (count < 0) return false;
        bytes.remove_prefix(count);
    }
    return true;
}

Pipe::Pipe() {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) throw Error(fmt::format("cannot make a pipe: {}", std::strerror(errno)));
    reader.reset(ends[0]);
    writer.reset(ends[1]);
}

HeldStops::HeldStops() {
    sigemptyset(&held_);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
        struct sigaction action {};
        sigaction(signal, nullptr, &action);
        if (action.sa_handler != SIG_IGN) sigaddset(&held_, signal);
    }
    sigprocmask(SIG_BLOCK, &held_, &before_);
}

HeldStops::~HeldStops() { sigprocmask(SIG_SETMASK, &before_, nullptr); }

void HeldStops::check() const {
    const timespec at_once{};
    if (const int signal = sigtimedwait(&held_, nullptr, &at_once); signal > 0) throw driver::Interrupted{signal};
}

void Excerpt::add(std::string_view text) {
    bytes_ += text.size();
    const size_t room = std::min(kKeptAtEachEnd - start_.size(), text.size());
    start_ += text.substr(0, room);
    end_ += text.substr(room);
    if (end_.size() > kKeptAtEachEnd) end_.erase(0, end_.size() - kKeptAtEachEnd);
}

std::string Excerpt::text() const {
    const uint64_t lost = bytes_ - start_.size() - end_.size();
    return start_ + (lost == 0 ? "" : fmt::format("\n[{} bytes are left out]\n", lost)) + end_;
}

pid_t start_copy(const std::function<void()>& body) {
    std::signal(SIGCHLD, SIG_DFL);
    std::fflush(nullptr);
    const pid_t child = fork();
    if (child < 0) throw Error(fmt::format("cannot start a process: {}", std::strerror(errno)));
    if (child > 0) return child;
    [&]() noexcept { body(); }();  // nothing may unwind into the parent's frames
    std::fflush(nullptr);
    _exit(EXIT_SUCCESS);
}

Outcome confine(const Limits& limits, const std::function<void(const std::function<void()>&)>& work,
                const std::function<void()>& check) try {
    Watch watch(limits, work);
    while (watch.goes_on()) check();
    check();  // what calls the work off may also be what ended it
    return watch.finish();
} catch (...) {
    end_descendants();
    throw;
}

}  // namespace ascrig::jobs::judge
