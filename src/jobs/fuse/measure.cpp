#include "jobs/fuse/measure.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "runtime/session.h"
#include "timing/timer.h"

namespace ascrig::jobs {

// Half of the grid is the best by the estimate. The others are spread over those that it puts within a factor of 3.
void print_grid(const FusedRun& run, size_t most, unsigned threads) {
    const fuse::Compiled& compiled = run.compiled;
    const chip::Chip& chip = *compiled.target.chip;
    const FusedKernel::Tiling chosen = run.kernel.tile(run.symbols);
    machine::Settings settings;
    settings.threads = threads;
    settings.check = false;
    settings.observers.push_back(timing::make_timer(chip, {compiled.target.rates, compiled.target.nddma}));
    machine::Machine machine(chip, settings);
    std::vector<void*> tensors;
    for (size_t index = 0; index < run.tensors.size(); ++index) {
        const fuse::Tensor& tensor = compiled.program.tensors[index];
        const uint64_t bytes = fuse::product_of(tensor.shape).evaluate(run.symbols) * fuse::bytes_in(tensor.type);
        tensors.push_back(allocate_in_gm(machine, bytes, "a tensor"));
        if (index < compiled.program.graph.inputs.size()) std::memcpy(tensors.back(), run.tensors[index], bytes);
    }
    const auto modelled = [&](const FusedKernel::Tiling& tiling) {
        if (!run.kernel.run(machine, tensors, tiling)) throw Error("a candidate of the grid stopped", Verdict::failed);
        return machine.report().launches.back().task_us.value_or(0);
    };
    if (compiled.nests.empty()) return;
    const double own = modelled(chosen);
    double best = own;
    size_t runs = 0;
    for (size_t nest = 0; nest < compiled.nests.size(); ++nest) {
        std::vector<fuse::Candidate> candidates = fuse::list_candidates(
            compiled.program, compiled.nests[nest].schedules, run.symbols, compiled.target, compiled.settings.path);
        const double limit = 3 * candidates[0].microseconds;
        std::erase_if(candidates, [&](const fuse::Candidate& one) { return one.microseconds > limit; });
        const size_t count = std::min(candidates.size(), std::max<size_t>(most / compiled.nests.size(), 1));
        fmt::print("nest {}: estimated, modelled, plan\n", nest);
        for (size_t place = 0, half = count / 2; place < count; ++place, ++runs) {
            const fuse::Candidate& one =
                candidates[place < half ? place : half + (place - half) * (candidates.size() - half) / (count - half)];
            FusedKernel::Tiling tiling = chosen;
            tiling.plan(nest) = one.plan;
            const double time = modelled(tiling);
            best = std::min(best, time);
            fmt::print("{:10.2f} us {:10.2f} us  {}\n", one.microseconds, time,
                       fuse::describe(compiled.nests[nest], one.plan));
        }
    }
    fmt::print("chosen: {:.3f} us; the best of {}: {:.3f} us\n", own, runs, best);
}

void print_host_times(const FusedRun& run, size_t repeats, double planning_seconds) {
    machine::Machine& machine = runtime::session_machine();
    constexpr int kTilings = 1000;
    const double tiling_seconds = seconds_of([&] {
        for (int call = 0; call < kTilings; ++call) run.kernel.tile(run.symbols);
    });
    double fastest = HUGE_VAL;
    for (size_t repeat = 0; repeat < repeats; ++repeat)
        fastest =
            std::min(fastest, seconds_of([&] { run.kernel.run(machine, run.tensors, run.kernel.tile(run.symbols)); }));
    fmt::print("planning: {:.3f} ms; tiling: {:.3f} us; the fastest run on this host: {:.3f} ms\n",
               planning_seconds * 1e3, tiling_seconds / kTilings * 1e6, fastest * 1e3);
}

}  // namespace ascrig::jobs
