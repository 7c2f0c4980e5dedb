#include "isa/footprints.h"

#include <algorithm>
#include <span>

namespace ascrig::isa {
namespace {

__extension__ using Wide = __int128;

int64_t clamped(Wide value) { return static_cast<int64_t>(std::clamp<Wide>(value, -kFarthest, kFarthest)); }

// `extent`, repeated `count` times, `stride` apart.
Extent swept(Extent extent, uint64_t count, int64_t stride) {
    if (extent.empty() || count == 0) return {0, 0};
    const int64_t reach = clamped(Wide{clamped(count - 1)} * stride);
    return {clamped(extent.begin + std::min<int64_t>(reach, 0)), clamped(extent.end + std::max<int64_t>(reach, 0))};
}

Extent joined(Extent first, Extent second) {
    if (first.empty()) return second;
    if (second.empty()) return first;
    return {std::min(first.begin, second.begin), std::max(first.end, second.end)};
}

// Of the first `count` lanes of the first repeat.
Extent repeat_extent(const Footprint& footprint, Lanes lanes, uint64_t count) {
    lanes.count = count;
    Extent extent{0, 0};
    for_each_run(footprint, lanes, [&](int64_t offset, uint64_t bytes) {
        extent = joined(extent, {offset, offset + static_cast<int64_t>(bytes)});
    });
    return extent;
}

Extent lanes_extent(const Footprint& footprint, const Lanes& lanes) {
    const uint64_t whole_repeats = lanes.count / lanes.per_repeat;
    const Extent whole =
        swept(repeat_extent(footprint, lanes, lanes.per_repeat), whole_repeats, footprint.repeat_stride);
    const Extent last = repeat_extent(footprint, lanes, lanes.count % lanes.per_repeat);
    if (last.empty()) return whole;
    const int64_t shift = clamped(Wide{clamped(whole_repeats)} * footprint.repeat_stride);
    return joined(whole, {last.begin + shift, last.end + shift});
}

}  // namespace

Extent scattered_extent(const Footprint& footprint, const Lanes& lanes) {
    if (footprint.layout == Layout::lanes) return lanes_extent(footprint, lanes);
    Extent extent{0, clamped(footprint.run)};
    if (footprint.layout == Layout::strided) {
        for (unsigned index = 0; index < footprint.rank; ++index) {
            extent = swept(extent, footprint.axes[index].count, footprint.axes[index].stride);
        }
        return extent;
    }
    if (extent.empty() || footprint.offset_count == 0) return {0, 0};
    // std::minmax_element branches on each offset, which costs more than the gather that it bounds.
    uint32_t lowest = UINT32_MAX;
    uint32_t highest = 0;
    for (const uint32_t offset : std::span(footprint.offsets, footprint.offset_count)) {
        lowest = std::min(lowest, offset);
        highest = std::max(highest, offset);
    }
    return {lowest, highest + extent.end};
}

}  // namespace ascrig::isa
