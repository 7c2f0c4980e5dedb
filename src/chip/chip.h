// Chips as data. Nothing else in the library knows one chip from another except through these fields.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "ascrig/hardware.h"

namespace ascrig::chip {

// How cube cores differ.
struct Cube {
    bool left_is_nz;  // the layout of L0A; otherwise Zz
    bool can_disable_gemv;
    bool has_extended_fixpipe;  // NZ2DN, ways into UB, ND and 32 bits into L1, and the quantisations to floats
    bool has_scalar_events;     // to and from S, and between M and MTE3
    uint32_t hf32_mantissa_bits;
};

// What all chips with one __NPU_ARCH__ share.
struct Architecture {
    uint32_t number;                                       // __NPU_ARCH__
    unsigned index;                                        // its column in tables that have one for each architecture
    std::string_view family;                               // as --chip spells it: "910b"
    uint32_t aicore_version;                               // __CCE_AICORE__
    std::array<uint32_t, kLocalMemoryCount> memory_bytes;  // what a kernel may use, by Memory
    uint32_t reserved_ub_bytes;  // after that, for the compiler and the library; kernels can reach it
    uint32_t system_cycle_mhz;   // the rate of GetSystemCycle
    uint32_t ai_cpu_cores;
    uint32_t l2_bytes_per_cycle;     // for one core, as the platform files give it
    uint32_t bias_burst_bytes;       // the unit of a copy's length into the bias table
    uint32_t quantiser_burst_bytes;  // and into the fixpipe buffer
    bool has_nddma;
    bool has_copy_modes;  // compact and loop modes, and strides of 40 bits that may repeat a burst
    bool copies_l1_to_gm;
    bool writes_l0_directly;       // L0A and L0B take Fill, and loads from GM
    bool has_grid_loads;           // LoadData takes rectangles of fractals, and the stride of its result
    bool has_register_api;         // and the memory-API forms that the vendor builds on it
    bool has_mutex;                // its vector cores' queues use locks too, where others use events
    bool orders_vector_pipe;       // a vector instruction sees the one before it with no barrier
    bool cross_wait_blocks_issue;  // CrossCoreWaitFlag holds the scalar program, not just one pipe
    Cube cube;

    uint32_t bytes_of(Memory memory) const { return memory_bytes[static_cast<unsigned>(memory)]; }
    uint32_t physical_bytes_of(Memory memory) const {
        return bytes_of(memory) + (memory == Memory::ub ? reserved_ub_bytes : 0);
    }
};
inline constexpr unsigned kArchitectureCount = 2;

// How chips of one product family communicate.
struct Fabric {
    std::string_view family;  // as --chip spells it: "910_93"
    // As GetHcclContext's result is laid out: with an array of windows, or with a record for each peer.
    bool context_has_peer_records;
    bool is_served_by_ccu;  // and then has no Query, windows or BatchWrite, but has AlltoAllvWrite
    bool has_all_to_all_v;
    bool has_queues_and_steps;     // Iterate, InterHcclGroupSync, and BatchWrite by queues to any address
    bool can_skip_own_piece;       // SetSkipLocalRankCopy has an effect
    uint32_t atomic_window_bytes;  // an aligned block of this size reaches a peer's window whole; 0 if none is known
};

struct Chip {
    std::string_view soc_name;  // "Ascend910B1"
    const Architecture& architecture;
    uint32_t cube_cores;
    uint32_t vector_cores;
    uint32_t clock_mhz;
    uint64_t l2_bytes;
    uint64_t gm_bytes;
    uint32_t gm_bytes_per_cycle;  // for one core, as the platform files give it
    const Fabric& fabric;
};

// The first of each architecture is its default.
std::span<const Chip> all_chips();

// By family ("950"), SoC name ("Ascend910B3", "910b3") or architecture ("dav-3510"), in any case; null if unknown.
const Chip* find_chip(std::string_view name);

// The default chip of a __NPU_ARCH__; null if that architecture is not modelled.
const Chip* default_chip(uint32_t architecture);

const Chip& ascend_910b();
const Chip& ascend_950();

}  // namespace ascrig::chip
