#include "runtime/interruptions.h"

#include <fmt/core.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <exception>
#include <string>
#include <thread>

#include "ascrig/api/core_access.h"
#include "runtime/ending.h"

namespace ascrig::runtime {
namespace {

using namespace std::chrono_literals;

constexpr size_t kSignalStackBytes = 1 << 20;
constexpr auto kAnswerTime = 5s;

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

void install(int signal, void (*handler)(int, siginfo_t*, void*)) {
    struct sigaction action {};
    action.sa_sigaction = handler;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART;
    sigaction(signal, &action, nullptr);
}

// " at main.cpp:12, called from main.cpp:40", or nothing without debug information.
std::string place_of(const report::Location& location) {
    std::string text;
    for (const report::SourceLine& line : location.stack) {
        text += fmt::format("{} {}:{}", text.empty() ? " at" : ", called from", line.file, line.line);
    }
    return text;
}

std::string describe_crash(int signal) {
    if (const std::exception_ptr uncaught = signal == SIGABRT ? std::current_exception() : nullptr) {
        try {
            std::rethrow_exception(uncaught);
        } catch (const std::exception& exception) {
            return fmt::format("an uncaught exception ({})", exception.what());
        } catch (...) {
            return "an uncaught exception";
        }
    }
    for (const FatalSignal& fatal : kFatalSignals) {
        if (fatal.number == signal) return fatal.description;
    }
    return "a signal";
}

void on_crash(int signal, siginfo_t* info, void* context) {
    static std::atomic<bool> crashed{false};
    claim_ending();
    if (crashed.exchange(true)) give_up();
    guard_ending(api::on_core() ? Verdict::findings : Verdict::failed);

    const std::string what = describe_crash(signal);
    const bool touched_memory = (signal == SIGSEGV || signal == SIGBUS) && info->si_code > 0;
    machine::Machine* machine = judged_machine();
    std::string message;
    if (machine == nullptr ||
        !machine->report_interruption(report::Rule::crash, what, context, touched_memory ? info->si_addr : nullptr)) {
        message = "the host program crashed with " + what + place_of(machine::interrupted_location(context));
    }
    const Verdict verdict = conclude(Verdict::failed, message);
    if (verdict == Verdict::failed) {
        // It dies as it would have by itself, with a core dump if those are on.
        std::signal(signal, SIG_DFL);
        std::raise(signal);
    }
    _exit(static_cast<int>(verdict));
}

// What the watchdog asks of the threads that it interrupts, and their answers.
struct Inquiry {
    std::string what;
    std::atomic<unsigned> answers{0};
    std::atomic<bool> found_core{false};
    std::atomic<const std::string*> host_place{nullptr};
};
Inquiry* inquiry = nullptr;

// It returns, so that its thread gives up any lock that the report needs.
void on_inquiry(int /*signal*/, siginfo_t* /*info*/, void* context) {
    const int interrupted_errno = errno;
    machine::Machine* machine = judged_machine();
    if (machine != nullptr && machine->report_interruption(report::Rule::timeout, inquiry->what, context, nullptr)) {
        inquiry->found_core = true;
    } else if (gettid() == getpid()) {
        inquiry->host_place = new std::string(place_of(machine::interrupted_location(context)));
    }
    ++inquiry->answers;
    errno = interrupted_errno;
}

void await_answers(unsigned expected) {
    const auto deadline = std::chrono::steady_clock::now() + kAnswerTime;
    while (inquiry->answers < expected && std::chrono::steady_clock::now() < deadline) std::this_thread::sleep_for(1ms);
    inquiry->answers = 0;
}

[[noreturn]] void time_out(double seconds) {
    claim_ending();
    guard_ending(Verdict::timeout);
    inquiry = new Inquiry;
    inquiry->what = fmt::format("still running when --timeout ran out after {} s", seconds);
    const int signal = SIGRTMIN;
    install(signal, on_inquiry);

    if (machine::Machine* machine = judged_machine()) await_answers(machine->signal_running_cores(signal));
    std::string message;
    if (!inquiry->found_core) {
        if (tgkill(getpid(), getpid(), signal) == 0) await_answers(1);
        const std::string* place = inquiry->host_place;
        message = "the host program was " + inquiry->what + (place != nullptr ? *place : "");
    }
    _exit(static_cast<int>(conclude(Verdict::timeout, message)));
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

void catch_crashes() {
    provide_signal_stack();
    for (const FatalSignal& fatal : kFatalSignals) {
        struct sigaction current {};
        sigaction(fatal.number, nullptr, &current);
        if (current.sa_handler == SIG_DFL) install(fatal.number, on_crash);
    }
}

void start_watchdog(std::chrono::steady_clock::time_point start, double seconds) {
    std::thread([=] {
        std::this_thread::sleep_until(start + std::chrono::duration<double>(seconds));
        time_out(seconds);
    }).detach();
}

}  // namespace ascrig::runtime
