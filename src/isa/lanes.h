// Mask, repeat and stride arithmetic, written once for every vector operation.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "ascrig/instruction.h"

namespace ascrig::isa {

inline constexpr uint32_t kBlockBits = kBlockBytes * 8;

inline uint64_t repeat_count(const Lanes& lanes) {
    return (lanes.count + lanes.per_repeat - 1) >> std::countr_zero(lanes.per_repeat);
}

inline bool is_active(const Lanes& lanes, uint64_t lane) {
    const uint64_t index = lane & (lanes.per_repeat - 1);
    return !lanes.masked || ((lanes.mask[index / 64] >> (index % 64)) & 1) != 0;
}

// The first index of a repeat, from `from` on, whose mask bit equals `active`; per_repeat if there is none.
inline uint32_t find_in_mask(const Lanes& lanes, uint32_t from, bool active) {
    if (!lanes.masked) return active ? from : lanes.per_repeat;
    for (uint32_t index = from; index < lanes.per_repeat; index = (index / 64 + 1) * 64) {
        const uint64_t word = (active ? lanes.mask[index / 64] : ~lanes.mask[index / 64]) >> (index % 64);
        if (word != 0) return std::min(index + std::countr_zero(word), lanes.per_repeat);
    }
    return lanes.per_repeat;
}

// Bits from the footprint's base to a lane. The footprint was made by api::add_lane_operand.
inline int64_t bit_offset(const Footprint& footprint, const Lanes& lanes, uint64_t lane) {
    if (footprint.layout == Layout::contiguous) return static_cast<int64_t>(lane * footprint.lane_bits);
    const auto repeat = static_cast<int64_t>(lane >> std::countr_zero(lanes.per_repeat));
    const auto bit = static_cast<int64_t>((lane & (lanes.per_repeat - 1)) * footprint.lane_bits);
    return 8 * (repeat * footprint.repeat_stride + bit / kBlockBits * footprint.block_stride) + bit % kBlockBits;
}

// The byte in which a lane starts.
inline std::byte* lane_address(const Footprint& footprint, const Lanes& lanes, uint64_t lane) {
    return footprint.base + (bit_offset(footprint, lanes, lane) >> 3);
}

// How many lanes, from a multiple of this number on, lie side by side in the footprint; 0 if all do.
inline uint32_t adjacent_lanes(const Footprint& footprint, const Lanes& lanes) {
    if (footprint.layout != Layout::lanes) return 0;
    if (footprint.block_stride == kBlockBytes) return lanes.per_repeat;
    return std::min(lanes.per_repeat, kBlockBits / footprint.lane_bits);
}

// Calls visit(first_lane, lane_count) for each stretch of active lanes, in order, cut at multiples of `adjacent`.
template <class Visit>
void for_each_span(const Lanes& lanes, uint32_t adjacent, Visit&& visit) {
    if (adjacent == 0 && !lanes.masked) {
        if (lanes.count != 0) visit(uint64_t{0}, lanes.count);
        return;
    }
    const uint32_t step = adjacent == 0 ? lanes.per_repeat : adjacent;
    for (uint64_t repeat_start = 0; repeat_start < lanes.count; repeat_start += lanes.per_repeat) {
        const auto limit = static_cast<uint32_t>(std::min<uint64_t>(lanes.per_repeat, lanes.count - repeat_start));
        for (uint32_t first = find_in_mask(lanes, 0, true); first < limit;) {
            const uint32_t end = std::min({find_in_mask(lanes, first, false), (first | (step - 1)) + 1, limit});
            visit(repeat_start + first, uint64_t{end - first});
            first = find_in_mask(lanes, end, true);
        }
    }
}

// As above, with stretches that lie side by side in every operand: a dense loop can run on each.
template <class Visit>
void for_each_span(const Instruction& instruction, Visit&& visit) {
    uint32_t adjacent = 0;
    for (const Operand& operand : instruction) {
        const uint32_t own = adjacent_lanes(operand.footprint, instruction.lanes);
        if (own != 0 && (adjacent == 0 || own < adjacent)) adjacent = own;
    }
    for_each_span(instruction.lanes, adjacent, visit);
}

}  // namespace ascrig::isa
