// An interrupted thread may be inside malloc, with the heap locked. So a handler that could be only takes down its
// stack, and leaves the rest to the watchdog thread, whose allocations come from an arena of its own.
#include "runtime/interruptions.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <fmt/core.h>
#include <gnu/libc-version.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <exception>
#include <string>
#include <system_error>
#include <thread>

#include "ascrig/api/core_access.h"
#include "machine/host_threads.h"
#include "machine/sites.h"
#include "runtime/ending.h"
#include "support/shortage.h"

namespace ascrig::runtime {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr size_t kSignalStackBytes = 1 << 20;
constexpr auto kAnswerTime = 5s;
constexpr int kCoreInquiries = 200;

struct FatalSignal {
    int number;
    const char* description;
};
constexpr FatalSignal kFatalSignals[] = {
    {SIGSEGV, "a segmentation fault (SIGSEGV)"},
    {SIGBUS, "a bus error (SIGBUS)"},
    {SIGFPE, "an integer division by zero or overflow (SIGFPE)"},
    {SIGILL, "an illegal instruction (SIGILL)"},
    {SIGTRAP, "a trap (SIGTRAP)"},
    {SIGABRT, "an abort (SIGABRT)"},
};

// What the watchdog shares with the signal handlers.
struct Watchdog {
    pid_t process = getpid();
    Clock::time_point start;
    sem_t crashed{};
    std::atomic<bool> has_crashed{false};  // for g++'s ThreadSanitizer, which does not know `sem_clockwait`
    machine::InterruptedStack host_stack;

    std::string timeout_text;
    std::atomic<bool> insists{false};
    std::atomic<bool> found_core{false};
    std::atomic<unsigned> answers{0};

    bool await(unsigned expected) {
        const auto deadline = Clock::now() + kAnswerTime;
        while (answers < expected && Clock::now() < deadline) std::this_thread::sleep_for(100us);
        return answers.exchange(0) >= expected;
    }
};
Watchdog* watchdog = nullptr;

constexpr double kUntimedPollSeconds = 0.05;
std::atomic<unsigned> untimed_jobs{0};
std::atomic<double> untimed_seconds{0};

struct Crash {
    int signal = 0;
    std::exception_ptr uncaught;
    machine::InterruptedStack stack;
};
// Never destroyed: the last destructors may crash too.
Crash& crash = *new Crash;
bool crash_keeps_signal = true;

bool has_watchdog() { return watchdog != nullptr && watchdog->process == getpid(); }

void install(int signal, void (*handler)(int, siginfo_t*, void*)) {
    struct sigaction action {};
    action.sa_sigaction = handler;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART;
    sigaction(signal, &action, nullptr);
}

// " at main.cpp:12, called from main.cpp:40", or nothing without debug information.
std::string place_of(const machine::InterruptedStack& stack) {
    std::string text;
    for (const report::SourceLine& line : machine::source_lines(stack.site())) {
        text += fmt::format("{} {}:{}", text.empty() ? " at" : ", called from", line.file, line.line);
    }
    return text;
}

const char* describe_signal(int signal) {
    return std::ranges::find(kFatalSignals, signal, &FatalSignal::number)->description;
}

std::string describe_crash() {
    if (!crash.uncaught) return describe_signal(crash.signal);
    try {
        std::rethrow_exception(crash.uncaught);
    } catch (const std::exception& exception) {
        return fmt::format("an uncaught exception ({})", exception.what());
    } catch (...) {
        return "an uncaught exception";
    }
}

// Returns only if the crash alone is the verdict.
void conclude_host_crash() {
    const Verdict verdict =
        conclude(Verdict::failed, "the host program crashed with " + describe_crash() + place_of(crash.stack));
    if (verdict != Verdict::failed || !crash_keeps_signal) _exit(static_cast<int>(verdict));
}

// As it would have by itself, with a core dump if those are on.
[[noreturn]] void die_of(int signal) {
    std::signal(signal, SIG_DFL);
    sigset_t own;
    sigemptyset(&own);
    sigaddset(&own, signal);
    pthread_sigmask(SIG_UNBLOCK, &own, nullptr);  // ThreadSanitizer blocks it, whatever the handler asked for
    std::raise(signal);
    _exit(static_cast<int>(Verdict::failed));
}

void on_crash(int signal, siginfo_t* info, void* context) {
    claim_ending();
    if (crash.signal != 0) give_up();
    crash.signal = signal;
    machine::Machine* machine = api::on_core() ? judged_machine() : nullptr;
    guard_ending(machine != nullptr ? Verdict::findings : Verdict::failed, describe_signal(signal));
    flush_program_output();
    if (signal == SIGABRT) crash.uncaught = std::current_exception();

    const bool touched_memory = (signal == SIGSEGV || signal == SIGBUS) && info->si_code > 0;
    const void* address = touched_memory ? info->si_addr : nullptr;
    if (machine != nullptr && machine->report_interruption(report::Rule::crash, describe_crash(), context, address)) {
        _exit(static_cast<int>(conclude(Verdict::findings)));
    }

    crash.stack = machine::InterruptedStack(context);
    if (has_watchdog()) {
        watchdog->has_crashed = true;
        sem_post(&watchdog->crashed);
        while (watchdog->answers == 0) std::this_thread::sleep_for(1ms);
    } else {
        conclude_host_crash();
    }
    die_of(signal);
}

bool is_in_c_library(const void* instruction) {
    Dl_info interrupted{};
    Dl_info library{};
    return dladdr(instruction, &interrupted) != 0 &&
           dladdr(reinterpret_cast<void*>(&gnu_get_libc_version), &library) != 0 &&
           interrupted.dli_fbase == library.dli_fbase;
}

// Only its own thread can report a core, and that allocates: so it passes, if it may, until it is out of malloc's way.
void answer_for_core(int /*signal*/, siginfo_t* /*info*/, void* context) {
    const int programs_errno = errno;
    const bool may_allocate = watchdog->insists || !is_in_c_library(machine::InterruptedStack(context).instruction());
    if (may_allocate &&
        judged_machine()->report_interruption(report::Rule::timeout, watchdog->timeout_text, context, nullptr)) {
        watchdog->found_core = true;
    }
    errno = programs_errno;
    ++watchdog->answers;
}

void answer_for_host(int /*signal*/, siginfo_t* /*info*/, void* context) {
    const int programs_errno = errno;
    watchdog->host_stack = machine::InterruptedStack(context);
    errno = programs_errno;
    ++watchdog->answers;
}

// It asks many times, also because cores that take turns leave moments in which none is running.
bool report_running_cores(machine::Machine& machine) {
    install(SIGRTMIN, answer_for_core);
    for (int attempt = 0; attempt < kCoreInquiries && !watchdog->found_core; ++attempt) {
        watchdog->insists = attempt >= kCoreInquiries * 9 / 10;
        std::this_thread::sleep_for(100us);
        if (!watchdog->await(machine.signal_running_cores(SIGRTMIN))) break;
    }
    return watchdog->found_core;
}

std::string place_of_main_thread() {
    install(SIGRTMIN + 1, answer_for_host);
    const bool answered = tgkill(getpid(), getpid(), SIGRTMIN + 1) == 0 && watchdog->await(1);
    return answered ? place_of(watchdog->host_stack) : "";
}

[[noreturn]] void time_out(double seconds) {
    claim_ending();
    guard_ending(Verdict::timeout, "--timeout ran out");
    flush_program_output();
    watchdog->timeout_text = fmt::format("still running when --timeout ran out after {} s", seconds);
    machine::Machine* machine = judged_machine();
    std::string message;
    if (machine == nullptr || !report_running_cores(*machine)) {
        message = "the host program was " + watchdog->timeout_text + place_of_main_thread();
    }
    _exit(static_cast<int>(conclude(Verdict::timeout, message)));
}

// True if the host crashes first.
bool await_crash(Clock::time_point start, double seconds) {
    const auto end = std::chrono::duration_cast<std::chrono::nanoseconds>(start.time_since_epoch() + seconds * 1s);
    const timespec deadline{end / 1s, (end % 1s).count()};
    for (;;) {
        sem_t* crashed = &watchdog->crashed;
        if ((seconds == 0 ? sem_wait(crashed) : sem_clockwait(crashed, CLOCK_MONOTONIC, &deadline)) == 0)
            return watchdog->has_crashed;
        if (errno != EINTR) return false;
    }
}

void watch(Clock::time_point start, double seconds) {
    sigset_t others_signals;
    sigfillset(&others_signals);
    for (const FatalSignal& fatal : kFatalSignals) sigdelset(&others_signals, fatal.number);
    pthread_sigmask(SIG_SETMASK, &others_signals, nullptr);
    machine::mark_as_own_thread();

    for (double limit = seconds; !await_crash(start, limit);) {
        const double extended = untimed_jobs > 0 ? limit + kUntimedPollSeconds : seconds + untimed_seconds;
        if (extended <= limit) time_out(seconds);
        limit = extended;
    }
    conclude_host_crash();
    ++watchdog->answers;
}

// Without it, a handler has nowhere to run when the thread's own stack has overflowed.
void provide_signal_stack() {
    stack_t stack{};
    if (sigaltstack(nullptr, &stack) != 0 || (stack.ss_flags & SS_DISABLE) == 0) return;
    stack.ss_sp = mmap(nullptr, kSignalStackBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    stack.ss_size = kSignalStackBytes;
    stack.ss_flags = 0;
    if (stack.ss_sp != MAP_FAILED) sigaltstack(&stack, nullptr);
}

}  // namespace

void end_crashes_with_verdict() { crash_keeps_signal = false; }

void restart_timeout() {
    if (has_watchdog()) untimed_seconds = std::chrono::duration<double>(Clock::now() - watchdog->start).count();
}

UntimedWork::UntimedWork() { ++untimed_jobs; }

UntimedWork::~UntimedWork() {
    untimed_seconds += std::chrono::duration<double>(Clock::now() - start_).count();
    --untimed_jobs;
}

void catch_crashes() {
    void* frame = nullptr;
    backtrace(&frame, 1);  // its first call loads a library, which a handler must not do
    provide_signal_stack();
    for (const FatalSignal& fatal : kFatalSignals) {
        struct sigaction current {};
        sigaction(fatal.number, nullptr, &current);
        if (current.sa_handler == SIG_DFL) install(fatal.number, on_crash);
    }
}

void start_watchdog(Clock::time_point start, double seconds) {
    if (has_watchdog()) return;
    watchdog = new Watchdog;
    watchdog->start = start;
    sem_init(&watchdog->crashed, 0, 0);
    try {
        std::thread(watch, start, seconds).detach();
    } catch (const std::system_error& problem) {
        watchdog->process = 0;
        throw Error(fmt::format("cannot start a thread: {}{}", problem.what(), note_on_caps()));
    }
}

}  // namespace ascrig::runtime
