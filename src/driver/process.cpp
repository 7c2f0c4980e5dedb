#include "driver/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <fstream>
#include <utility>

#include "support/error.h"

namespace ascrig::driver {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds kTimeToTidyUp{1};
constexpr std::chrono::milliseconds kTimeBetweenLooks{100};
constexpr Clock::duration kLongestTimeUnstopped = std::chrono::seconds(5);  // between two looks

[[noreturn]] void fail(const std::string& what, int cause) {
    throw Error(fmt::format("cannot {}: {}", what, std::strerror(cause)));
}

// Unlike a pipe it never fills up, and unlike a file it needs no disk.
class MemoryFile {
public:
    MemoryFile() : descriptor_(memfd_create("ascrig", MFD_CLOEXEC)) {
        if (descriptor_ < 0) fail("make a file in memory", errno);
    }
    ~MemoryFile() { close(descriptor_); }
    MemoryFile(const MemoryFile&) = delete;
    MemoryFile& operator=(const MemoryFile&) = delete;

    int descriptor() const { return descriptor_; }

    uint64_t size() const {
        struct stat status {};
        return fstat(descriptor_, &status) == 0 ? status.st_size : 0;
    }

    std::string contents() const {
        std::string bytes(size(), '\0');
        for (size_t done = 0; done < bytes.size();) {
            const ssize_t got = pread(descriptor_, bytes.data() + done, bytes.size() - done, done);
            if (got <= 0) fail("read a file in memory", got < 0 ? errno : EIO);
            done += got;
        }
        return bytes;
    }

    void fill(std::string_view bytes) const {
        for (size_t done = 0; done < bytes.size();) {
            const ssize_t written = pwrite(descriptor_, bytes.data() + done, bytes.size() - done, done);
            if (written < 0) fail("write a file in memory", errno);
            done += written;
        }
    }

private:
    int descriptor_;
};

// Holds back the signals that end a wait, so that none is missed between two looks.
class HeldSignals {
public:
    HeldSignals() {
        std::signal(SIGCHLD, SIG_DFL);
        sigemptyset(&held_);
        for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGHUP}) {
            struct sigaction action {};
            sigaction(signal, nullptr, &action);
            if (action.sa_handler != SIG_IGN) sigaddset(&held_, signal);
        }
        sigprocmask(SIG_BLOCK, &held_, &before_);
    }
    ~HeldSignals() { release(); }
    HeldSignals(const HeldSignals&) = delete;
    HeldSignals& operator=(const HeldSignals&) = delete;

    void release() const { sigprocmask(SIG_SETMASK, &before_, nullptr); }

    // The signal, or -1 after a while without one.
    int wait() const {
        const timespec pause{0, std::chrono::nanoseconds(kTimeBetweenLooks).count()};
        return sigtimedwait(&held_, nullptr, &pause);
    }

private:
    sigset_t held_{};
    sigset_t before_{};
};

std::vector<char*> pointers_to(Words& words) {
    std::vector<char*> pointers;
    for (std::string& word : words) pointers.push_back(word.data());
    pointers.push_back(nullptr);
    return pointers;
}

Words environment_with(const Words& changes) {
    Words environment = changes;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view name(*entry, std::strcspn(*entry, "=") + 1);
        const auto replaces = [&](const std::string& change) { return change.starts_with(name); };
        if (std::ranges::none_of(changes, replaces)) environment.emplace_back(*entry);
    }
    return environment;
}

struct Streams {
    MemoryFile input;
    MemoryFile output;
    MemoryFile errors;

    bool is_overfull() const { return std::max(output.size(), errors.size()) > kMostCapturedBytes; }
};

void lower_data_cap(uint64_t bytes) {
    rlimit limit{};
    if (getrlimit(RLIMIT_DATA, &limit) != 0 || limit.rlim_cur <= bytes) return;
    limit.rlim_cur = bytes;
    setrlimit(RLIMIT_DATA, &limit);
}

pid_t start(const Command& command, const Streams& streams, const HeldSignals& signals) {
    Words arguments = command.arguments;
    Words environment = environment_with(command.environment);
    const std::vector<char*> argv = pointers_to(arguments);
    std::vector<char*> envp = pointers_to(environment);
    int failure[2];
    if (pipe2(failure, O_CLOEXEC) != 0) fail("make a pipe", errno);
    std::fflush(nullptr);
    const pid_t parent = getpid();
    const pid_t child = fork();
    int cause = child < 0 ? errno : 0;
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() != parent) _exit(1);
        signals.release();
        if (command.input) dup2(streams.input.descriptor(), STDIN_FILENO);
        if (command.capture) dup2(streams.output.descriptor(), STDOUT_FILENO);
        if (command.capture) dup2(streams.errors.descriptor(), STDERR_FILENO);
        // Last, since a sanitizer's `dup2` allocates, and its process is far past any cap.
        if (command.most_data_bytes != 0) lower_data_cap(command.most_data_bytes);
        if (command.body) {
            close(failure[1]);
            environ = envp.data();
            std::exit([&]() noexcept { return command.body(); }());
        }
        execvpe(argv[0], argv.data(), envp.data());
        cause = errno;
        _exit(write(failure[1], &cause, sizeof cause) < 0 ? 2 : 1);
    }
    close(failure[1]);
    if (child > 0 && read(failure[0], &cause, sizeof cause) > 0) waitpid(child, nullptr, 0);
    close(failure[0]);
    if (cause != 0) fail("run " + command.arguments[0], cause);
    return child;
}

std::vector<pid_t> children() {
    std::ifstream list(fmt::format("/proc/self/task/{}/children", getpid()));
    std::vector<pid_t> found;
    for (pid_t child = 0; list >> child;) found.push_back(child);
    return found;
}

// As a subreaper, this process inherits its children's children.
void kill_children_except(const std::vector<pid_t>& spared) {
    for (bool any = true; any;) {
        any = false;
        for (const pid_t child : children()) {
            if (std::ranges::find(spared, child) != spared.end() || kill(child, SIGKILL) != 0) continue;
            waitpid(child, nullptr, 0);
            any = true;
        }
    }
}

}  // namespace

std::string Completion::describe() const {
    if (signal == 0) return fmt::format("exited with code {}", exit_code);
    return fmt::format("was killed by signal {} ({})", signal, strsignal(signal));
}

Completion run_process(const Command& command) {
    const Streams streams;
    if (command.input) streams.input.fill(*command.input);
    // A shell that execs this process may hand it children that are none of its business.
    const std::vector<pid_t> inherited = children();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    const HeldSignals signals;
    const pid_t child = start(command, streams, signals);

    Completion completion;
    Clock::time_point last_look = Clock::now();
    std::chrono::duration<double> elapsed{};  // but for the time that Ctrl-Z has kept both stopped
    Clock::time_point interrupted_at;
    int interruption = 0;
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        const int signal = signals.wait();
        if (signal > 0 && signal != SIGCHLD && !(signal == SIGINT && command.interactive)) {
            kill(child, signal);
            interruption = signal;
            interrupted_at = Clock::now();
        }
        const Clock::time_point now = Clock::now();
        elapsed += std::min(now - std::exchange(last_look, now), kLongestTimeUnstopped);
        completion.timed_out = command.timeout_seconds > 0 && elapsed.count() > command.timeout_seconds;
        if (completion.timed_out || (command.limits_output && streams.is_overfull()) ||
            (interruption != 0 && Clock::now() - interrupted_at > kTimeToTidyUp)) {
            kill(child, SIGKILL);
        }
    }
    kill_children_except(inherited);
    if (interruption != 0) throw Interrupted{interruption};
    if (command.limits_output && streams.is_overfull()) {
        throw Error(fmt::format("{} has printed more than {} MiB", command.arguments[0], kMostCapturedBytes >> 20));
    }

    if (WIFEXITED(status)) completion.exit_code = WEXITSTATUS(status);
    if (WIFSIGNALED(status)) completion.signal = WTERMSIG(status);
    if (command.capture) {
        completion.output = streams.output.contents();
        completion.errors = streams.errors.contents();
    }
    return completion;
}

void end_with_parent() { prctl(PR_SET_PDEATHSIG, SIGTERM); }

std::optional<fs::path> find_program(const std::string& name) {
    const auto runnable = [](const fs::path& path) {
        std::error_code ignored;
        return fs::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
    };
    if (contains(name, "/")) return runnable(name) ? std::optional(fs::absolute(name)) : std::nullopt;
    const std::string search_path = environment_variable("PATH");
    for (const std::string_view folder : split_at(search_path, ":")) {
        if (const fs::path path = fs::path(folder) / name; runnable(path)) return fs::absolute(path);
    }
    return std::nullopt;
}

ScratchFolder::ScratchFolder(const fs::path& parent) {
    fs::path folder = parent.empty() ? fs::path(environment_variable("TMPDIR")) : parent;
    if (folder.empty()) folder = "/tmp";
    std::string name = fs::absolute(folder) / "ascrig-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) fail("make a folder in " + folder.string(), errno);
    path_ = name;
}

ScratchFolder::~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

}  // namespace ascrig::driver
