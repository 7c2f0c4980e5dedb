// The endings that a program does not choose: a crash, and --timeout.
#pragma once

#include <chrono>

namespace ascrig::runtime {

// Takes the fatal signals for which the program, or a sanitizer, has no handler of its own.
void catch_crashes();

// Starts a thread that ends the process once `seconds` have passed since `start`.
void start_watchdog(std::chrono::steady_clock::time_point start, double seconds);

}  // namespace ascrig::runtime
