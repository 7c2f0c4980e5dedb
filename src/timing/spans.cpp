#include "timing/spans.h"

#include <algorithm>
#include <array>
#include <span>

namespace ascrig::timing {
namespace {

int32_t clamped(int64_t stride) { return static_cast<int32_t>(std::clamp<int64_t>(stride, INT32_MIN, INT32_MAX)); }
uint32_t clamped(uint64_t count) { return static_cast<uint32_t>(std::min<uint64_t>(count, UINT32_MAX)); }

}  // namespace

Span span_of(const Footprint& footprint, uint64_t offset) {
    Span span{offset, 0, clamped(footprint.run), {1, 1}, {0, 0}};
    if (footprint.layout != Layout::strided) return span;

    // In GM's own order, since that is how its lines are fetched.
    std::array<Axis, Footprint::kMaxAxes> storage{};
    size_t rank = 0;
    for (const Axis& axis : std::span(footprint.axes, footprint.rank)) {
        if (axis.count == 0) span.run = 0;
        if (axis.count <= 1) continue;
        size_t place = rank++;
        for (; place > 0 && storage[place - 1].stride > axis.stride; --place) storage[place] = storage[place - 1];
        storage[place] = axis;
    }
    unsigned used = 0;
    uint64_t repeats = 1;
    for (const Axis& axis : std::span(storage.data(), rank)) {
        if (axis.stride == 0) {
            repeats *= axis.count;
        } else if (used == 0 && axis.stride == span.run) {
            span.run = clamped(span.run * axis.count);
        } else if (used < 2) {
            span.counts[used] = clamped(axis.count);
            span.strides[used++] = clamped(axis.stride);
        } else {
            // As many steps, evenly over the same stretch.
            const int64_t reach =
                int64_t{span.strides[1]} * (span.counts[1] - 1) + axis.stride * static_cast<int64_t>(axis.count - 1);
            span.counts[1] = clamped(span.counts[1] * axis.count);
            span.strides[1] = clamped(reach / (span.counts[1] - 1) / span.strides[0] * span.strides[0]);
        }
    }
    // A source that repeats is read again, unless the copy has no burst longer than an element: NDDMA caches those.
    if (used < 2 && footprint.run > sizeof(uint64_t)) span.counts[used] = clamped(repeats);
    return span;
}

double count_unaligned_rows(const Span& span, uint32_t line_bytes) {
    const uint64_t within = line_bytes - 1;
    const uint64_t slack = -uint64_t{span.run} & within;
    const auto is_unaligned = [&](uint64_t offset) { return (offset & within) > slack; };
    if (((span.strides[0] | span.strides[1]) & within) == 0) return is_unaligned(span.offset) ? span.rows() : 0;
    // Spread over the rows by an odd step, which meets every place in a line.
    constexpr uint64_t kMostSamples = 64;
    const auto rows = static_cast<uint64_t>(span.rows());
    const uint64_t step = rows <= kMostSamples ? 1 : (rows / kMostSamples) | 1;
    double found = 0, samples = 0;
    for (uint64_t row = 0; row < rows; row += step, ++samples) {
        found +=
            is_unaligned(span.offset + row % span.counts[0] * span.strides[0] + row / span.counts[0] * span.strides[1]);
    }
    return found / samples * span.rows();
}

}  // namespace ascrig::timing
