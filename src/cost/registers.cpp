// A register function runs out of order: each operation starts once its sources are ready, it has a place in the window
// and a port is free. Intervals are from the vendor's table of theoretical performance, latencies from
// tilesim/VfSimulator.
#include <algorithm>
#include <array>
#include <queue>
#include <vector>

#include "cost/instruction.h"
#include "isa/register_operations.h"

namespace ascrig::cost {
namespace {

using isa::RegisterKind;
using reg::Operation;

constexpr double kLoadLatency = 9;
// One register is first taken apart into a pair. The ratio is that of the measured rows m119 and m120.
constexpr double kLoneWideDivision = 1.5;

bool uses_special_unit(Operation operation) {
    return operation == Operation::div || operation == Operation::exp_sub ||
           (operation >= Operation::exp && operation <= Operation::sqrt);
}

double latency_of(Operation operation, ElementType type) {
    if (uses_special_unit(operation)) return bits_of(type) == 16 ? 22 : 17;
    switch (isa::describe(operation).kind) {
        case RegisterKind::load:
        case RegisterKind::store: return kLoadLatency;
        case RegisterKind::reduction: return 19;
        case RegisterKind::shuffle: return operation == Operation::select || operation == Operation::move ? 6 : 11;
        case RegisterKind::conversion: return 8;
        default: return 7;
    }
}

bool reads_its_result(Operation operation) {
    return operation == Operation::axpy || operation == Operation::mul_add_dst || operation == Operation::mul_dst_add;
}

// When each register's value is there. A function has few, so they hardly ever share an entry.
class ReadyTimes {
public:
    double of(uint32_t name) const { return name != 0 && entry(name).name == name ? entry(name).time : 0; }
    void set(uint32_t name, double time) { entries_[index_of(name)] = {name, time}; }
    explicit ReadyTimes(uint32_t origin) : origin_(origin) {}

private:
    struct Entry {
        uint32_t name;
        double time;
    };
    // From one of them, since the stack lies elsewhere in each run.
    size_t index_of(uint32_t name) const { return (name - origin_) / 64 % entries_.size(); }
    const Entry& entry(uint32_t name) const { return entries_[index_of(name)]; }

    uint32_t origin_;
    std::array<Entry, 1024> entries_{};
};

// A unit's cycles, which a later operation may take if an earlier one has left them free.
class Calendar {
public:
    explicit Calendar(uint8_t slots_per_cycle) : slots_(slots_per_cycle) {}

    // The cycle in which it starts.
    double book(double ready, double slots) {
        auto cycle = static_cast<size_t>(ready);
        double start = -1;
        for (auto wanted = static_cast<unsigned>(slots); wanted != 0; ++cycle) {
            if (cycle >= taken_.size()) taken_.resize(2 * cycle + 64);
            if (taken_[cycle] == slots_) continue;
            ++taken_[cycle];
            --wanted;
            if (start < 0) start = static_cast<double>(cycle);
        }
        return std::max(start, ready);
    }

private:
    uint8_t slots_;
    std::vector<uint8_t> taken_;
};

}  // namespace

double port_cycles(Operation operation, ElementType type) {
    if (uses_special_unit(operation)) return bits_of(type) <= 16 ? 8 : 4;
    switch (operation) {
        case Operation::load_blocks:
        case Operation::store_blocks:
        case Operation::gather:
        case Operation::gather_blocks:
        case Operation::scatter:
        case Operation::cast:
        case Operation::truncate:
        case Operation::mul_wide: return 2;
        case Operation::permute:
        case Operation::unsqueeze: return 4;
        case Operation::squeeze: return 5;
        case Operation::histogram: return 8;
        case Operation::add:
        case Operation::sub:
        case Operation::mul:
        case Operation::add_scalar:
        case Operation::mul_scalar:
        case Operation::mul_add_dst:
        case Operation::abs:
        case Operation::neg: return isa::kIntegers.contains(type) ? 2 : 1;
        default: return 1;
    }
}

Cost function_cost(std::span<const isa::RegisterStep> log, uint64_t steps, const chip::Rates& rates) {
    Cost cost;
    const auto named = std::ranges::find_if(log, [](const isa::RegisterStep& step) { return step.result != 0; });
    ReadyTimes ready(named != log.end() ? named->result : 0);
    Calendar ports(2), special_units(2), first_port(1), memory(2), writes(1);
    std::priority_queue<double, std::vector<double>, std::greater<>> starts;  // of those in the window
    double place = 0, end = 0, last_store = 0, fence = 0;
    for (const isa::RegisterStep& step : log) {
        const RegisterKind kind = isa::describe(step.operation).kind;
        if (starts.size() == rates.vector.window) {
            place = std::max(place, starts.top());
            starts.pop();
        }
        double start = std::max({place, ready.of(step.first), ready.of(step.second)});
        if (reads_its_result(step.operation)) start = std::max(start, ready.of(step.result));
        const double interval = port_cycles(step.operation, step.type);
        if (kind == RegisterKind::control) {
            if (step.operation == Operation::fence) fence = last_store;
        } else if (kind == RegisterKind::load || kind == RegisterKind::store) {
            const double cycles = std::max<double>(interval, step.passes);
            cost.conflict_cycles += cycles - interval;
            start = std::max(start, fence);
            // A conflict holds both ways into UB.
            if (kind == RegisterKind::store || step.passes > 1) start = writes.book(start, cycles);
            start = memory.book(start, cycles);
        } else {
            const double cycles = interval * step.passes;
            if (kind == RegisterKind::reduction ||
                (kind == RegisterKind::shuffle && step.operation > Operation::select))
                start = first_port.book(start, cycles);
            // A special unit gives its port back after two cycles: so say the measured rows m045 and m046.
            const bool is_special = uses_special_unit(step.operation);
            if (is_special) start = special_units.book(start, cycles);
            start = ports.book(start, is_special ? 2 * step.passes : cycles);
            if (kind == RegisterKind::arithmetic || kind == RegisterKind::reduction) {
                cost.operations += 8.0 * kRepeatBytes * step.passes / bits_of(step.type);
                cost.peak_cycles += 0.5 * step.passes;
            }
            if (step.operation == Operation::div && isa::kInt64s.contains(step.type)) {
                cost.wide_divisions += step.passes == 1 ? kLoneWideDivision : 1;
            }
        }
        const double done = start + latency_of(step.operation, step.type);
        if (step.result != 0) ready.set(step.result, done);
        if (kind == RegisterKind::store) last_store = std::max(last_store, done);
        starts.push(start);
        end = std::max(end, done);
    }
    const double scale = log.empty() ? 0 : static_cast<double>(steps) / static_cast<double>(log.size());
    return {.cycles = rates.vector.function_head + scale * end,
            .conflict_cycles = scale * std::min(cost.conflict_cycles, end),
            .wide_divisions = scale * cost.wide_divisions,
            .operations = scale * cost.operations,
            .peak_cycles = scale * cost.peak_cycles};
}

}  // namespace ascrig::cost
