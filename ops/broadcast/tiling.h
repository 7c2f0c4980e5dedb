// What the host tells the kernel. Axes run from outer to inner, and sizes and strides count elements.
//
// The output is cut along one axis, the split axis. A tile is a run of `rows` indices of that axis, with all of every
// axis inside it and one index of every axis outside it. So a tile is contiguous in the output.
#pragma once

#include <cstdint>

namespace broadcast {

constexpr uint32_t kMaxRank = 8;       // after merging
constexpr uint32_t kNddmaMaxRank = 5;  // the loops of one NDDMA call
constexpr uint32_t kBlockBytes = 32;   // every operand in UB starts on a multiple of this
constexpr uint32_t kSlots = 2;         // double buffering
constexpr uint32_t kWideBuffers = 3;   // bfloat16 is computed in float copies of x, y and z; in place, one fewer
// For the 910B's Broadcast, which works through its rows as many at a time as fit.
constexpr uint32_t kBroadcastScratchBytes = 4096;

// How an input's share of a tile gets into UB.
enum class Load : uint32_t {
    copy,    // DataCopyPad: nothing inside the tile is broadcast
    scalar,  // Duplicate, once
    nddma,   // NDDMA, whose zero strides repeat the source
    spread,  // DataCopyPad of the distinct elements, then Broadcast within UB
};

struct InputTiling {
    uint64_t stride[kMaxRank];  // 0 on an axis that the input broadcasts
    Load load;
};

struct Tiling {
    uint32_t rank;
    uint64_t size[kMaxRank];    // of the output
    uint64_t stride[kMaxRank];  // of the output
    InputTiling x;
    InputTiling y;

    uint32_t capacity;  // the elements that one buffer holds
    uint32_t split_axis;
    uint32_t rows;       // of a full tile
    uint32_t tail_rows;  // of the last piece of the split axis
    uint64_t pieces;     // that the split axis is cut into

    // Where operands start inside a tile, its lines are padded to whole blocks in UB. 0 if the tile is packed.
    uint32_t padded_line;
    uint32_t ub_stride[kMaxRank];  // from the split axis inwards, padding included
    bool needs_staging;            // the 910B spreads an input along several axes, one after another

    uint64_t tiles;
    uint64_t tiles_per_core;  // the last core may have fewer
    uint32_t cores;           // the blocks to launch; 0 if the output is empty
};

}  // namespace broadcast
