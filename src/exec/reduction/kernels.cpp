#include "exec/reduction/kernels.h"

#include "exec/reduction/reduction.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "exec/reduction/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "exec/float16-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ascrig::exec::HWY_NAMESPACE {
namespace {

using Floats = hn::ScalableTag<float>;
constexpr size_t kStep = hn::MaxLanes(Floats());
static_assert(kStep * sizeof(float) <= FloatKernels::kSlackBytes);

template <class T>
constexpr size_t kPerRepeat = kRepeatBytes / sizeof(T);

template <class T, class D>
HWY_INLINE hn::Vec<D> settled(D d, hn::Vec<D> values, [[maybe_unused]] bool saturates) {
    if constexpr (kIsFloat16<T>) {
        if (saturates) return saturated_to<T>(d, values);
    }
    return values;
}

// A float holds the sum of two halves closely enough that rounding it again gives the correctly rounded half.
template <class T>
HWY_INLINE hn::Vec<Floats> add(hn::Vec<Floats> left, hn::Vec<Floats> right, bool saturates) {
    return rounded_to<T>(Floats(), settled<T>(Floats(), hn::Add(left, right), saturates));
}

// One level of the tree. `out` may be `in`; both are used to the end of their last vector.
template <class T, class In>
HWY_INLINE void add_neighbours(const In* in, size_t sums, bool saturates, float* out) {
    const Floats d;
    for (size_t lane = 0; lane < sums; lane += kStep) {
        const auto low = load_widened(d, in + 2 * lane);
        const auto high = load_widened(d, in + 2 * lane + kStep);
#if HWY_TARGET == HWY_SCALAR
        hn::Store(add<T>(low, high, saturates), d, out + lane);
#else
        hn::Store(add<T>(hn::ConcatEven(d, high, low), hn::ConcatOdd(d, high, low), saturates), d, out + lane);
#endif
    }
}

template <class T>
void sum_tree(const std::byte* repeats, uint32_t count, uint32_t group_lanes, bool saturates, std::byte* sums) {
    const Floats d;
    HWY_ALIGN float level[DenseRepeats::kBatch * kPerRepeat<T> / 2];
    size_t size = count * kPerRepeat<T> / 2;
    add_neighbours<T>(reinterpret_cast<const T*>(repeats), size, saturates, level);
    for (uint32_t covered = 2; covered < group_lanes; covered *= 2) {
        size /= 2;
        add_neighbours<T>(level, size, saturates, level);
    }
    for (size_t lane = 0; lane < size; lane += kStep) {
        store_rounded(hn::Load(d, level + lane), d, reinterpret_cast<T*>(sums) + lane);
    }
}

template <class T>
void stack(const std::byte* repeats, uint32_t count, bool saturates, std::byte* sums) {
    const Floats d;
    const auto* in = reinterpret_cast<const T*>(repeats);
    for (size_t lane = 0; lane < kPerRepeat<T>; lane += kStep) {
        auto sum = load_widened(d, in + lane);
        for (size_t repeat = 1; repeat < count; ++repeat) {
            sum = add<T>(sum, load_widened(d, in + repeat * kPerRepeat<T> + lane), saturates);
        }
        store_rounded(sum, d, reinterpret_cast<T*>(sums) + lane);
    }
}

template <class D, class T>
HWY_INLINE hn::Vec<hn::RebindToSigned<D>> load_ranks(D d, const T* from, bool least) {
    const hn::RebindToSigned<D> di;
    const auto values = load_widened(d, from);
    const auto magnitude = hn::And(hn::BitCast(di, values), hn::Set(di, INT32_MAX));
    const auto inversion = hn::Xor(hn::ShiftRight<31>(hn::BitCast(di, values)), hn::Set(di, least ? -1 : 0));
    const auto is_number = hn::RebindMask(di, hn::Eq(values, values));
    return hn::IfThenElse(is_number, hn::Xor(magnitude, inversion), hn::Set(di, kNanRank));
}

template <size_t kLanes, class T>
HWY_INLINE int32_t greatest_rank(const T* first, bool least) {
    const hn::CappedTag<float, kLanes> d;
    auto best = load_ranks(d, first, least);
#pragma GCC unroll 8
    for (size_t lane = hn::MaxLanes(d); lane < kLanes; lane += hn::MaxLanes(d)) {
        best = hn::Max(best, load_ranks(d, first + lane, least));
    }
    return hn::GetLane(hn::MaxOfLanes(hn::RebindToSigned<decltype(d)>(), best));
}

template <class T>
void block_extremes(const std::byte* repeats, uint32_t count, bool least, bool saturates, std::byte* extremes) {
    constexpr size_t kPerBlock = kBlockBytes / sizeof(T);
    const hn::CappedTag<float, kBlocksPerRepeat> d;
    const hn::RebindToSigned<decltype(d)> di;
    const size_t blocks = size_t{count} * kBlocksPerRepeat;
    HWY_ALIGN int32_t ranks[DenseRepeats::kBatch * kBlocksPerRepeat];
    for (size_t block = 0; block < blocks; ++block) {
        ranks[block] = greatest_rank<kPerBlock>(reinterpret_cast<const T*>(repeats) + block * kPerBlock, least);
    }
    // kNanRank needs no care on the way back: its bits are a NaN's, inverted or not.
    for (size_t block = 0; block < blocks; block += hn::MaxLanes(d)) {
        const auto ordered = hn::Xor(hn::Load(di, ranks + block), hn::Set(di, least ? -1 : 0));
        const auto inversion = hn::And(hn::ShiftRight<31>(ordered), hn::Set(di, INT32_MAX));
        const auto values = hn::BitCast(d, hn::Xor(ordered, inversion));
        store_rounded(settled<T>(d, values, saturates), d, reinterpret_cast<T*>(extremes) + block);
    }
}

template <class T>
void rank_repeats(const std::byte* repeats, uint32_t count, bool least, int64_t* ranks) {
    for (uint32_t repeat = 0; repeat < count; ++repeat, repeats += kRepeatBytes) {
        ranks[repeat] = greatest_rank<kPerRepeat<T>>(reinterpret_cast<const T*>(repeats), least);
    }
}

template <class T>
uint32_t find_rank(const std::byte* repeat, bool least, int32_t rank) {
    const hn::RebindToSigned<Floats> di;
    for (uint32_t lane = 0;; lane += kStep) {
        const auto ranks = load_ranks(Floats(), reinterpret_cast<const T*>(repeat) + lane, least);
        const auto equal = hn::Eq(ranks, hn::Set(di, rank));
        if (!hn::AllFalse(di, equal)) return lane + hn::FindFirstTrue(di, equal);
    }
}

template <class T>
constexpr FloatKernels kKernels{sum_tree<T>, stack<T>, block_extremes<T>, rank_repeats<T>, find_rank<T>};

const FloatKernels* kernels_for(bool of_half) { return of_half ? &kKernels<Float16> : &kKernels<float>; }

}  // namespace
}  // namespace ascrig::exec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ascrig::exec {

HWY_EXPORT(kernels_for);

const FloatKernels& float_kernels(bool of_half) { return *HWY_DYNAMIC_DISPATCH(kernels_for)(of_half); }

}  // namespace ascrig::exec
#endif
