#include "runtime/debugger.h"

#include <fmt/format.h>
#include <pthread.h>

#include <atomic>
#include <csignal>
#include <fstream>
#include <mutex>
#include <set>
#include <string>

#include "runtime/ending.h"

namespace ascrig::runtime {
namespace {

std::atomic<bool> trap_was_delivered{false};

bool is_traced() {
    std::ifstream status("/proc/self/status");
    for (std::string word; status >> word;) {
        if (word == "TracerPid:") return status >> word && word != "0";
    }
    return false;
}

// A debugger keeps SIGTRAP to itself. Any other tracer, such as strace, passes it on.
bool debugger_takes_trap() {
    struct sigaction action {};
    struct sigaction previous {};
    sigset_t trap;
    sigset_t previous_mask;
    action.sa_handler = [](int) { trap_was_delivered = true; };
    sigemptyset(&trap);
    sigaddset(&trap, SIGTRAP);
    sigaction(SIGTRAP, &action, &previous);
    pthread_sigmask(SIG_UNBLOCK, &trap, &previous_mask);
    std::raise(SIGTRAP);
    pthread_sigmask(SIG_SETMASK, &previous_mask, nullptr);
    sigaction(SIGTRAP, &previous, nullptr);
    return !trap_was_delivered;
}

// Not the message, which differs from core to core.
std::string rule_and_lines_of(const report::Finding& finding) {
    std::set<std::string> lines;
    for (const report::Location& location : finding.locations) {
        if (!location.stack.empty()) lines.insert(fmt::format("{}:{}", location.stack[0].file, location.stack[0].line));
    }
    return fmt::format("{} {}", report::describe(finding.rule).name, fmt::join(lines, " "));
}

}  // namespace

bool stop_in_debugger(const report::Finding& finding) {
    static std::mutex one_at_a_time;
    // Never destroyed: kernels may still run while the process exits.
    static auto* const kStoppedAt = new std::set<std::string>;
    const std::lock_guard lock(one_at_a_time);
    if (trap_was_delivered || !is_traced()) return false;
    if (!kStoppedAt->insert(rule_and_lines_of(finding)).second) return true;
    announce(finding);
    return debugger_takes_trap();
}

}  // namespace ascrig::runtime
