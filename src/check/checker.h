// The checker: an observer that finds races and memory faults from the order of accesses, not from their outcome.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

namespace ascrig::machine {
class Observer;
}

namespace ascrig::check {

// For tests of the fast path for loops, which must find what the plain path does.
struct CheckerSettings {
    bool skips_loops = true;
    std::atomic<uint64_t>* skipped_instructions = nullptr;
};

std::shared_ptr<machine::Observer> make_checker(CheckerSettings settings = {});

}  // namespace ascrig::check
