// The constants of the timing model, in a core's cycles unless the name says otherwise. rates.cpp has their values and
// sources, and docs/timing.md the model that uses them.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "chip/chip.h"

namespace ascrig::chip {

struct LaunchRates {
    double fixed_us;
    double us_per_block;  // blocks start one after another
};

struct ScalarRates {
    double call;        // of the API, for one instruction
    double sync;        // a flag's set or wait, or a barrier
    double queue_step;  // the same in a TQue
    double line_miss;   // of the scalar cache
    double matmul_product;
    double matmul_block;
    double matmul_static_block;
};

struct SyncRates {
    double between_pipes;
    double between_cores;
    double message;  // from a Matmul's or Hccl's client to its server, and back
};

struct VectorRates {
    double head;  // of one instruction
    uint32_t bank_groups;
    bool has_registers;  // and runs the memory API as register functions
    double function_head;
    uint32_t window;  // register operations that can wait to start
};

struct CubeRates {
    uint32_t float_depth;  // the k of the 16 x 16 block that one cycle multiplies
    double latency;
    double left_bytes_per_cycle;  // from L1
    double right_bytes_per_cycle;
    double load_latency;
    double fixpipe_bytes_per_cycle;  // from L0C
};

// One core's paths to and from GM.
struct PathRates {
    double ub_load_bytes_per_cycle;
    double ub_store_bytes_per_cycle;
    double cube_store_bytes_per_cycle;
    uint32_t line_bytes;
};

struct LinkRates {
    double start_us;      // of a collective's phase; AllReduce has two
    double bytes_per_us;  // to one peer
    bool is_ring;         // all peers share that
    double latency_us;    // of a core's access to a peer's window
};

// Each is a cost, so a time never falls as one grows.
struct FittedRates {
    double hbm_read_ns_per_kib;
    double hbm_write_ns_per_kib;
    double l2_ns_per_kib;
    double uncached_row_ns;     // for each contiguous run that bypasses L2
    double crowded_ns_per_kib;  // more, if another core is fetching the same bytes past L2 just then
    double unaligned_share;     // of a line's cost, for each line that a run touches beyond those it needs
    double hbm_latency;
    double loaded_latency;  // more, when HBM is never idle
    double l2_latency;
    double copy_issue;  // the least that a copy holds its pipe
    double cube_load_per_kib;
    double row_cycles;         // a core has only so many requests under way: one for each run,
    double missed_row_cycles;  // and those that miss last longer
    double scalar_access;      // GetValue or SetValue
    double wide_division;      // of a pair of registers of 64-bit integers, which takes a subroutine
};

struct Rates {
    double cycles_per_us;
    double nominal_hbm_bytes_per_us;  // for the roofline only
    double nominal_l2_bytes_per_us;
    uint64_t l2_bytes;
    LaunchRates launch;
    ScalarRates scalar;
    SyncRates sync;
    VectorRates vector;
    CubeRates cube;
    PathRates path;
    LinkRates link;
    FittedRates fitted;
};

Rates rates_of(const Chip& chip);

struct FittedConstant {
    std::string_view name;
    double FittedRates::*member;
};
std::span<const FittedConstant> fitted_constants();

}  // namespace ascrig::chip
