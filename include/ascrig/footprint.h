// Exactly which bytes an operand touches.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ascrig {

struct Axis {
    uint64_t count;
    int64_t stride;  // bytes from the start of one step to the start of the next
};

enum class Layout : uint8_t {
    contiguous,  // `run` bytes
    strided,     // `run` bytes at each point of `axes[0..rank)`, innermost first
    lanes,       // the instruction's active lanes, placed by `lane_bits`, `block_stride` and `repeat_stride`
    listed,      // `run` bytes at each of `offsets[0..offset_count)`
};

// Only the fields that the layout names hold values: instructions are built on the hot path.
struct Footprint {
    static constexpr unsigned kMaxAxes = 5;

    std::byte* base;
    uint64_t run;
    Layout layout;
    uint8_t rank;
    uint8_t lane_bits;  // in any layout; 0 if the operand does not follow the lanes
    uint32_t offset_count;
    const uint32_t* offsets;
    int64_t block_stride;   // bytes between the 32-byte blocks of a repeat
    int64_t repeat_stride;  // bytes between repeats
    Axis axes[kMaxAxes];
};

// Which elements of a vector instruction take part. Lane i is element i % per_repeat of repeat i / per_repeat.
struct Lanes {
    static constexpr unsigned kMaskWords = 4;

    uint64_t count;       // all lanes, masked ones included; the last repeat may be cut short
    uint32_t per_repeat;  // a power of two, at most 64 * kMaskWords
    bool masked;          // if false, every lane takes part and `mask` holds nothing
    uint64_t mask[kMaskWords];
};

}  // namespace ascrig
