// --grid and --bench: how good the chosen plan is, and what it takes on this host.
#pragma once

#include <chrono>

#include "jobs/fuse/kernel.h"

namespace ascrig::jobs {

// A kernel that has run on the session's machine.
struct FusedRun {
    const fuse::Compiled& compiled;
    const FusedKernel& kernel;
    const fuse::Numbers& symbols;
    const std::vector<void*>& tensors;  // the inputs and the outputs
};

// Runs up to `most` other plans under the timing model. Throws Error if one stops.
void print_grid(const FusedRun& run, size_t most, unsigned threads);

void print_host_times(const FusedRun& run, size_t repeats, double planning_seconds);

template <class Action>
double seconds_of(const Action& action) {
    const auto start = std::chrono::steady_clock::now();
    action();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace ascrig::jobs
