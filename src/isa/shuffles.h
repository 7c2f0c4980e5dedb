// The details of the shuffle family's instructions.
#pragma once

#include <array>
#include <cstdint>

namespace ascrig::isa {

// Op::duplicate and fill_indices: dst.
struct FillDetails {
    bool saturates;  // a half index stops at the largest finite number
};

// Op::gather, gather_blocks and scatter: dst, src, then the offsets. The side that they address is late.
struct OffsetDetails {
    uint32_t base_offset;  // bytes added to every offset
};

// Op::gather_by_pattern: dst, src0. Op::gather_by_bits: a late dst, the register that counts, src0, the bits.
// The outermost axis of src0 and of the bits is the repeat.
struct SelectionDetails {
    uint32_t per_repeat;  // elements to choose from
    uint8_t period;       // a pattern keeps elements phase, phase + period, ...
    uint8_t phase;
};

// Op::transpose_planes: dst, src, scratch.
struct PlaneDetails {
    uint32_t planes;
    uint32_t rows;  // of each plane of the source
    uint32_t columns;
};

// Op::transpose_blocks: dst and src, both late, then the tensors that held their addresses, if any did.
struct BlockListDetails {
    static constexpr unsigned kLength = 16;

    struct Side {
        std::array<uint32_t, kLength> offsets;  // of the first repeat, from the operand's base
        uint32_t repeat_stride;                 // bytes
    };
    std::array<Side, 2> sides;
    uint32_t repeats;
};

// Op::sort_runs (dst, scores, indices) makes records; Op::merge_runs merges runs of them.
inline constexpr uint32_t kRecordBytes = 8;  // a score, then in the upper half its index
inline constexpr uint32_t kSortedRunLength = 32;

// Op::merge_runs: dst, the register that counts, and kWays sources, whose one axis is the repeat.
// Its dst is late if it stops early.
struct MergeDetails {
    static constexpr unsigned kWays = 4;

    bool stops_early;  // as soon as one source is used up
};

}  // namespace ascrig::isa
