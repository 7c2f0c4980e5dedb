// The details of the reduction family's instructions.
#pragma once

#include <bit>
#include <cstdint>

#include "ascrig/api/reductions.h"
#include "isa/lanes.h"
#include "isa/operations.h"

namespace ascrig::isa {

// How ReduceSum joins its repeats. Within a repeat, neighbours are always added in a binary tree.
enum class SumOrder : uint8_t {
    sequence,  // each repeat's sum is added to the total so far
    tree,      // the repeats' sums go through a binary tree too
    stacked,   // the repeats are added lane by lane, and the one that results is summed
};

// The operands are dst, then those of the next four that the call has, in any order.
struct ReductionDetails {
    static constexpr uint8_t kAbsent = 0;

    GroupDetails groups;
    int64_t dst_repeat_stride = 0;  // bytes from the results of one repeat to those of the next
    uint8_t source = kAbsent;
    uint8_t scratch = kAbsent;
    uint8_t result_register = kAbsent;
    uint8_t idle_results = kAbsent;  // the part of dst whose groups have no active lane, where a chip writes it
    api::Fold fold = api::Fold::sum;
    api::ExtremeLayout layout = api::ExtremeLayout::value;
    SumOrder order = SumOrder::sequence;
    bool saturates = false;  // half only
};

// Bit g is set if group g of the repeat has an active lane.
inline uint64_t active_groups(const Lanes& lanes, uint64_t repeat, uint32_t lanes_per_group) {
    const int shift = std::countr_zero(lanes_per_group);
    const uint64_t present = std::min<uint64_t>(lanes.per_repeat, lanes.count - repeat * lanes.per_repeat);
    const auto groups_before = [&](uint64_t end) { return ~uint64_t{0} >> (63 - ((end - 1) >> shift)); };
    if (!lanes.masked) return groups_before(present);
    uint64_t groups = 0;
    for (uint32_t first = find_in_mask(lanes, 0, true); first < present;) {
        const uint32_t end = find_in_mask(lanes, first, false);
        groups |= groups_before(end) & ~uint64_t{0} << (first >> shift);
        first = find_in_mask(lanes, end, true);
    }
    return groups;
}

// Every group of a repeat, as such bits.
inline uint64_t all_groups(const Lanes& lanes, uint32_t lanes_per_group) {
    return ~uint64_t{0} >> (64 - (lanes.per_repeat >> std::countr_zero(lanes_per_group)));
}

}  // namespace ascrig::isa
