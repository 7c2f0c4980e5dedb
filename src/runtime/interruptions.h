// The endings that a program does not choose: a crash, and --timeout.
#pragma once

#include <chrono>

namespace ascrig::runtime {

// Takes the fatal signals for which the program, or a sanitizer, has no handler of its own.
void catch_crashes();

// For a command that runs a user's host code in its own process: a crash there exits 1, and not by its signal.
void end_crashes_with_verdict();

// Starts the thread that reports a crash of host code, and that ends the process `seconds` after `start` unless that
// is 0. It does nothing if this process has one.
void start_watchdog(std::chrono::steady_clock::time_point start, double seconds);

// For a process that serves calls: --timeout counts from now.
void restart_timeout();

// The time for which one of these lives, while a kernel is compiled, does not count towards --timeout.
class UntimedWork {
public:
    UntimedWork();
    ~UntimedWork();
    UntimedWork(const UntimedWork&) = delete;
    UntimedWork& operator=(const UntimedWork&) = delete;

private:
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace ascrig::runtime
