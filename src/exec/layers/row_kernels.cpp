#include "exec/layers/row_kernels.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "exec/layers/row_kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ascrig::exec::layers::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> d;
constexpr size_t kLanes = hn::MaxLanes(d);
using Vector = hn::Vec<decltype(d)>;

HWY_INLINE Vector add_neighbours(Vector low, Vector high) {
#if HWY_TARGET == HWY_SCALAR
    return hn::Add(low, high);
#else
    return hn::Add(hn::ConcatEven(d, high, low), hn::ConcatOdd(d, high, low));
#endif
}

// A value with no neighbour meets -0, which leaves every float as it is.
float sum_row(const float* values, size_t count) {
    const Vector nothing = hn::Set(d, -0.0F);
    HWY_ALIGN float sums[kMostSummedAtOnce / 2];
    size_t vectors = count / (2 * kLanes);
    for (size_t at = 0; at < vectors * kLanes; at += kLanes)
        hn::Store(add_neighbours(hn::LoadU(d, values + 2 * at), hn::LoadU(d, values + 2 * at + kLanes)), d, sums + at);
    if (const size_t rest = count % (2 * kLanes); rest != 0) {
        HWY_ALIGN float tail[2 * kLanes];
        std::ranges::fill(tail, -0.0F);
        std::copy_n(values + count - rest, rest, tail);
        hn::Store(add_neighbours(hn::Load(d, tail), hn::Load(d, tail + kLanes)), d, sums + vectors++ * kLanes);
    }
    for (; vectors > 1; vectors = (vectors + 1) / 2) {
        for (size_t at = 0; at < vectors; at += 2) {
            const Vector high = at + 1 < vectors ? hn::Load(d, sums + (at + 1) * kLanes) : nothing;
            hn::Store(add_neighbours(hn::Load(d, sums + at * kLanes), high), d, sums + at / 2 * kLanes);
        }
    }
    Vector last = vectors == 0 ? hn::Zero(d) : hn::Load(d, sums);
    for (size_t lanes = kLanes; lanes > 1; lanes /= 2) last = add_neighbours(last, nothing);
    return hn::GetLane(last);
}

bool find_greatest(const float* values, size_t count, float& greatest) {
    if (count < kLanes) return false;
    Vector most = hn::LoadU(d, values + count - kLanes);
    auto are_numbers = hn::Eq(most, most);
    for (size_t at = 0; at + kLanes < count; at += kLanes) {
        const Vector lanes = hn::LoadU(d, values + at);
        most = hn::Max(most, lanes);
        are_numbers = hn::And(are_numbers, hn::Eq(lanes, lanes));
    }
    greatest = hn::GetLane(hn::MaxOfLanes(d, most));
    return hn::AllTrue(d, are_numbers);
}

}  // namespace ascrig::exec::layers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ascrig::exec::layers {

HWY_EXPORT(sum_row);
HWY_EXPORT(find_greatest);

float sum_in_pairs(std::span<const float> values) {
    return HWY_DYNAMIC_DISPATCH(sum_row)(values.data(), values.size());
}

std::optional<float> greatest_in_lanes(std::span<const float> values) {
    float greatest = 0;
    if (HWY_DYNAMIC_DISPATCH(find_greatest)(values.data(), values.size(), greatest)) return greatest;
    return std::nullopt;
}

}  // namespace ascrig::exec::layers
#endif
