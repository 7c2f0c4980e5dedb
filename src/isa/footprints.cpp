#include "isa/footprints.h"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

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

// In independent lanes, so that it vectorises: one comparison after another costs more than the gather that it bounds.
[[gnu::always_inline]] inline std::pair<uint32_t, uint32_t> scan_in_lanes(std::span<const uint32_t> values) {
    constexpr size_t kLanes = 32;
    if (values.size() < kLanes) return {std::ranges::min(values), std::ranges::max(values)};
    std::array<uint32_t, kLanes> least;
    std::ranges::copy(values.last(kLanes), least.begin());
    std::array<uint32_t, kLanes> greatest = least;
    for (size_t first = 0; first + kLanes < values.size(); first += kLanes) {
        for (size_t lane = 0; lane < kLanes; ++lane) {
            const uint32_t value = values[first + lane];
            least[lane] = value < least[lane] ? value : least[lane];
            greatest[lane] = value > greatest[lane] ? value : greatest[lane];
        }
    }
    return {std::ranges::min(least), std::ranges::max(greatest)};
}

// x86-64 has no unsigned minimum among the instructions that every processor has.
#ifdef __x86_64__
[[gnu::target("avx2")]] std::pair<uint32_t, uint32_t> scan_with_avx2(std::span<const uint32_t> values) {
    return scan_in_lanes(values);
}
#endif

std::pair<uint32_t, uint32_t> least_and_greatest(std::span<const uint32_t> values) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) return scan_with_avx2(values);
#endif
    return scan_in_lanes(values);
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
    const auto [lowest, highest] = least_and_greatest({footprint.offsets, footprint.offset_count});
    return {lowest, highest + extent.end};
}

}  // namespace ascrig::isa
