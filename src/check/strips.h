// Footprints as evenly spaced runs of host addresses: the form in which accesses are compared.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include "ascrig/instruction.h"

namespace ascrig::check {

using Address = int64_t;
inline constexpr Address kNowhere = std::numeric_limits<Address>::max();

inline Address address_of(const void* pointer) { return reinterpret_cast<Address>(pointer); }

struct Range {
    Address begin = kNowhere;
    Address end = 0;

    bool overlaps(Range other) const { return begin < other.end && other.begin < end; }
    void include(Range other) { *this = {std::min(begin, other.begin), std::max(end, other.end)}; }
};

// `count` runs with gaps between them, in rising order. A single run has stride 0.
struct Strip {
    Address begin;
    int64_t run;
    int64_t count = 1;
    int64_t stride = 0;

    static Strip of(Range range) { return {range.begin, range.end - range.begin}; }

    Range hull() const { return {begin, begin + (count - 1) * stride + run}; }
    bool has_shape_of(const Strip& other) const {
        return run == other.run && count == other.count && stride == other.stride;
    }
    Strip moved(int64_t bytes) const { return {begin + bytes, run, count, stride}; }

    // The first of its bytes at or after `from`, and the end of that run; empty if there is none.
    Range next_run(Address from) const;
};

// The lowest byte that both cover, or kNowhere.
Address first_common_byte(const Strip& first, const Strip& second);

// A strip, `repeats` times, each `shift` further on.
struct Pattern {
    Strip strip;
    int64_t repeats = 1;
    int64_t shift = 0;

    Strip at(int64_t index) const { return strip.moved(index * shift); }
    Range hull() const {
        Range range = strip.hull();
        range.include(at(repeats - 1).hull());
        return range;
    }
    // The same bytes with a shift that is not negative, and as one strip if they are one.
    Pattern simplified() const;
};

// True only if they have no byte in common: it knows the ways in which tiles and columns interleave.
bool are_plainly_apart(const Pattern& first, const Pattern& second);

void append_scattered_strips(const Footprint& footprint, const Lanes& lanes, bool is_local, std::vector<Strip>& strips);

// Exact, except that a long list of offsets in a core's own memory is widened to whole 32-byte blocks.
inline void append_strips(const Operand& operand, const Lanes& lanes, std::vector<Strip>& strips) {
    const Footprint& footprint = operand.footprint;
    if (footprint.layout != Layout::contiguous) {
        append_scattered_strips(footprint, lanes, operand.tensor.memory < Memory::gm, strips);
    } else if (footprint.run != 0) {
        strips.push_back({address_of(footprint.base), static_cast<int64_t>(footprint.run)});
    }
}

}  // namespace ascrig::check
