// Footprint arithmetic: building them, bounding them, and walking their bytes.
#pragma once

#include <cstdint>
#include <initializer_list>

#include "ascrig/instruction.h"
#include "isa/lanes.h"

namespace ascrig::isa {

// Byte offsets [begin, end) from a footprint's base.
struct Extent {
    int64_t begin;
    int64_t end;

    bool empty() const { return begin >= end; }
};

// Further than any memory reaches. Extents that would overflow are clamped to it.
inline constexpr int64_t kFarthest = int64_t{1} << 60;

inline bool is_aligned(const std::byte* address, ElementType type) {
    const unsigned bytes = std::clamp<unsigned>(bits_of(type) / 8, 1, sizeof(uint64_t));
    return reinterpret_cast<uintptr_t>(address) % bytes == 0;
}

// Between addresses that nothing has bounded yet. An extent can be added to it.
inline int64_t distance(const std::byte* from, const std::byte* to) {
    const auto bytes = static_cast<int64_t>(reinterpret_cast<uintptr_t>(to) - reinterpret_cast<uintptr_t>(from));
    return std::clamp(bytes, -kFarthest, kFarthest);
}

// Repeats the footprint's run along more axes, innermost first.
inline void add_axes(Footprint& footprint, std::initializer_list<Axis> axes) {
    if (footprint.layout != Layout::strided) footprint.rank = 0;
    footprint.layout = Layout::strided;
    for (const Axis& axis : axes) footprint.axes[footprint.rank++] = axis;
}

Extent scattered_extent(const Footprint& footprint, const Lanes& lanes);

// The smallest range that holds every byte of the footprint. It does not walk strided or masked ones.
inline Extent extent_of(const Footprint& footprint, const Lanes& lanes) {
    if (footprint.layout != Layout::contiguous) return scattered_extent(footprint, lanes);
    return {0, static_cast<int64_t>(std::min<uint64_t>(footprint.run, kFarthest))};
}

namespace detail {
template <class Visit>
void walk_axes(const Footprint& footprint, unsigned rank, int64_t offset, Visit& visit) {
    if (rank == 0) return visit(offset, footprint.run);
    const Axis& axis = footprint.axes[rank - 1];
    for (uint64_t step = 0; step < axis.count; ++step, offset += axis.stride) {
        if (rank == 1) {
            visit(offset, footprint.run);
        } else {
            walk_axes(footprint, rank - 1, offset, visit);
        }
    }
}
}  // namespace detail

// Calls visit(offset, bytes) for each run, in the order of execution. Runs may touch or repeat one another.
template <class Visit>
void for_each_run(const Footprint& footprint, const Lanes& lanes, Visit&& visit) {
    if (footprint.layout == Layout::lanes) {
        return for_each_span(lanes, adjacent_lanes(footprint, lanes), [&](uint64_t first, uint64_t count) {
            const int64_t bit = bit_offset(footprint, lanes, first);
            visit(bit >> 3, ((bit & 7) + count * footprint.lane_bits + 7) / 8);
        });
    }
    if (footprint.run == 0) return;
    if (footprint.layout == Layout::listed) {
        for (uint32_t index = 0; index < footprint.offset_count; ++index) {
            visit(int64_t{footprint.offsets[index]}, footprint.run);
        }
    } else {
        detail::walk_axes(footprint, footprint.layout == Layout::strided ? footprint.rank : 0, 0, visit);
    }
}

}  // namespace ascrig::isa
