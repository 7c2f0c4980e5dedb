// What a copy to or from GM asks of its own core, and of the L2 and the HBM that all cores share.
#pragma once

#include <algorithm>
#include <cstdint>

#include "ascrig/instruction.h"
#include "chip/nddma.h"
#include "chip/rates.h"

namespace ascrig::cost {

enum class Path : uint8_t { ub_load, ub_store, cube_load, cube_store };

constexpr bool is_store(Path path) { return path == Path::ub_store || path == Path::cube_store; }

struct Traffic {
    Path path;
    double rows;  // contiguous runs of GM
    double row_bytes;
    double extra_lines = 0;    // that the runs touch beyond those that their length needs
    double missed_share = 0;   // of its bytes, that go to or come from HBM; more than all if its rows are short
    double evicted_bytes = 0;  // of earlier stores, that L2 writes to HBM to make room
    bool is_crowded = false;   // another core is fetching the same bytes
    bool is_uncached = false;
    double hbm_load = 0;  // the share of the last microseconds for which HBM was at work
};

// All in the core's cycles.
struct Demand {
    double core;  // the least that it holds its pipe
    double l2;    // of the time of each shared memory, which serves one copy after another
    double hbm;
    double latency;  // after the last of the three
};

inline Demand demand_of(const Traffic& traffic, const chip::Rates& rates) {
    const chip::FittedRates& fitted = rates.fitted;
    const bool stores = is_store(traffic.path);
    const double bytes =
        traffic.rows * traffic.row_bytes + traffic.extra_lines * rates.path.line_bytes * fitted.unaligned_share;
    const double kib = bytes / 1024;
    const double missed_kib = traffic.missed_share * kib;

    const double moving = traffic.path == Path::cube_load
                              ? kib * fitted.cube_load_per_kib
                              : bytes / (traffic.path == Path::ub_load    ? rates.path.ub_load_bytes_per_cycle
                                         : traffic.path == Path::ub_store ? rates.path.ub_store_bytes_per_cycle
                                                                          : rates.path.cube_store_bytes_per_cycle);
    const double requesting =
        traffic.rows * (fitted.row_cycles + std::min(traffic.missed_share, 1.0) * fitted.missed_row_cycles);

    double hbm_ns = missed_kib * (stores ? fitted.hbm_write_ns_per_kib : fitted.hbm_read_ns_per_kib) +
                    traffic.evicted_bytes / 1024 * fitted.hbm_write_ns_per_kib;
    if (traffic.is_uncached && missed_kib > 0) hbm_ns += traffic.rows * fitted.uncached_row_ns;
    if (traffic.is_crowded) hbm_ns += missed_kib * fitted.crowded_ns_per_kib;
    // Hits and misses reach the cores by one path: their measured times add up.
    if (!stores) hbm_ns += std::max(kib - missed_kib, 0.0) * fitted.l2_ns_per_kib;

    const double per_ns = rates.cycles_per_us / 1000;
    return {
        .core = std::max({fitted.copy_issue, requesting, moving}),
        .l2 = kib * fitted.l2_ns_per_kib * per_ns,
        .hbm = hbm_ns * per_ns,
        .latency = missed_kib > 0 ? fitted.hbm_latency + traffic.hbm_load * fitted.loaded_latency : fitted.l2_latency};
}

// For a plan: the cycles for which one copy holds its pipe while `cores` cores all do the same.
inline double steady_cycles(const Demand& demand, double cores) {
    return std::max({demand.core, demand.l2 * cores, demand.hbm * cores});
}

// The default NDDMA model's cycles for the effective view of an instruction, while `cores` cores do the same.
double nddma_cycles(const Instruction& instruction, double cores, const chip::NddmaRates& rates = {});

// One phase of a collective in which a rank sends each of `peers` a piece of this many bytes.
inline double link_us(double piece_bytes, double peers, const chip::LinkRates& rates) {
    return rates.start_us + piece_bytes * (rates.is_ring ? peers : std::min(peers, 1.0)) / rates.bytes_per_us;
}

}  // namespace ascrig::cost
