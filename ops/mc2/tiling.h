// What the host passes to the kernel of a fused operator.
#pragma once

#include <cstdint>

#include "kernel_tiling/kernel_tiling.h"

namespace mc2 {

// How the cube cores multiply one tile: the same rows of several shards, which lie m rows apart.
struct Sweep {
    uint32_t rows;
    uint32_t shards;  // 0 if there is nothing to multiply
    // C is finished in pieces of so many blocks, so that the inputs of one stay in L2.
    uint32_t piece_down;
    uint32_t piece_across;
    AscendC::tiling::TCubeTiling cube;
};

// Neighbouring tiles of one size. They are the rounds of one collective.
struct Group {
    uint32_t first_row;
    uint32_t rows;
    uint32_t tiles;
    Sweep sweep;
};

constexpr uint32_t kMostGroups = 2;

struct Tiling {
    // Of the user's workspace, in bytes.
    uint64_t nz_offset;
    uint64_t bias_offset;
    uint64_t staging_offset;  // the gathered x1, or the products before they are scattered

    uint32_t m;  // of one shard
    uint32_t k;
    uint32_t n;
    uint32_t x2_is_transposed;
    uint32_t has_bias;
    uint32_t uses_staging;

    Sweep own;  // an AllGather's own shard, if that goes first
    uint32_t group_count;
    Group groups[kMostGroups];
};

// The tiling keys.
constexpr uint64_t kX2AsItIs = 0;
constexpr uint64_t kX2InNz = 1;

}  // namespace mc2
