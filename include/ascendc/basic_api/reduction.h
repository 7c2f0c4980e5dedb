// Reductions. Where a call has a `Mask`, that is a number of leading elements or an array of bits.
#pragma once

#include <cstdint>

#include "ascrig/api/reductions.h"
#include "basic_api/vector_params.h"

namespace AscendC {

// In the order of ascrig::api::Fold and ExtremeLayout.
enum class ReduceType : uint8_t { SUM, MAX, MIN };
enum class ReduceOrder : uint8_t { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };

namespace detail {

template <class T, class U>
void reduce_groups(ReduceType type, ascrig::api::FoldGroup group, const LocalTensor<T>& dst, const LocalTensor<U>& src,
                   const ascrig::api::LaneSpec& lanes, int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride,
                   ReduceOrder order = ReduceOrder::ORDER_ONLY_VALUE) {
    ascrig::api::reduce_groups(
        {static_cast<ascrig::api::Fold>(type), group, static_cast<ascrig::api::ExtremeLayout>(order), &dst.ref(),
         ascrig::kElementType<PrimT<T>>, &src.ref(), ascrig::kElementType<PrimT<U>>, dstRepStride, srcBlkStride,
         srcRepStride},
        lanes);
}

template <class T>
void reduce_all(ReduceType type, const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& scratch,
                const ascrig::api::LaneSpec& lanes, int32_t srcRepStride, bool calIndex) {
    ascrig::api::reduce_all({static_cast<ascrig::api::Fold>(type), calIndex, ascrig::kElementType<PrimT<T>>, &dst.ref(),
                             &src.ref(), &scratch.ref(), srcRepStride},
                            lanes);
}

}  // namespace detail

template <ReduceType reduceType, class T, class U, bool isSetMask = true, class Mask>
void ReducePairElem(const LocalTensor<T>& dst, const LocalTensor<U>& src, Mask mask, int32_t repeatTime,
                    int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride) {
    static_assert(reduceType == ReduceType::SUM, "ReducePairElem has only ReduceType::SUM");
    detail::reduce_groups(reduceType, ascrig::api::FoldGroup::pair, dst, src,
                          ascrig::api::LaneSpec::masked(mask, repeatTime, isSetMask), dstRepStride, srcBlkStride,
                          srcRepStride);
}

template <ReduceType reduceType, class T, class U, bool isSetMask = true, class Mask>
void ReduceDataBlock(const LocalTensor<T>& dst, const LocalTensor<U>& src, Mask mask, int32_t repeatTime,
                     int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride) {
    detail::reduce_groups(reduceType, ascrig::api::FoldGroup::block, dst, src,
                          ascrig::api::LaneSpec::masked(mask, repeatTime, isSetMask), dstRepStride, srcBlkStride,
                          srcRepStride);
}

template <ReduceType reduceType, class T, class U, bool isSetMask = true, class Mask>
void ReduceRepeat(const LocalTensor<T>& dst, const LocalTensor<U>& src, Mask mask, int32_t repeatTime,
                  int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride,
                  ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) {
    detail::reduce_groups(reduceType, ascrig::api::FoldGroup::repeat, dst, src,
                          ascrig::api::LaneSpec::masked(mask, repeatTime, isSetMask), dstRepStride, srcBlkStride,
                          srcRepStride, order);
}

template <class T, bool isSetMask = true>
void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& sharedTmpBuffer,
               int32_t count) {
    detail::reduce_all(ReduceType::SUM, dst, src, sharedTmpBuffer, ascrig::api::LaneSpec::first(count, isSetMask),
                       DEFAULT_REPEAT_STRIDE, false);
}

template <class T, class Mask>
void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& sharedTmpBuffer, Mask mask,
               int32_t repeatTime, int32_t srcRepStride) {
    detail::reduce_all(ReduceType::SUM, dst, src, sharedTmpBuffer, ascrig::api::LaneSpec::masked(mask, repeatTime),
                       srcRepStride, false);
}

#define ASCRIG_REDUCE_EXTREME(Name, type)                                                                             \
    template <class T>                                                                                                \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& sharedTmpBuffer,            \
              int32_t count, bool calIndex = false) {                                                                 \
        detail::reduce_all(type, dst, src, sharedTmpBuffer, ascrig::api::LaneSpec::first(count),                      \
                           DEFAULT_REPEAT_STRIDE, calIndex);                                                          \
    }                                                                                                                 \
    template <class T, class Mask>                                                                                    \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& sharedTmpBuffer, Mask mask, \
              int32_t repeatTime, int32_t srcRepStride, bool calIndex = false) {                                      \
        detail::reduce_all(type, dst, src, sharedTmpBuffer, ascrig::api::LaneSpec::masked(mask, repeatTime),          \
                           srcRepStride, calIndex);                                                                   \
    }
ASCRIG_REDUCE_EXTREME(ReduceMax, ReduceType::MAX)
ASCRIG_REDUCE_EXTREME(ReduceMin, ReduceType::MIN)
#undef ASCRIG_REDUCE_EXTREME

template <class T>
T GetReduceRepeatSumSpr() {
    T sum;
    ascrig::api::read_reduced_sum(ascrig::kElementType<T>, &sum);
    return sum;
}

template <class T>
void GetReduceRepeatMaxMinSpr(T& maxMinValue, T& maxMinIndex) {
    ascrig::api::read_reduced_extreme(ascrig::kElementType<T>, &maxMinValue, &maxMinIndex);
}

// The older spellings. Some take the repeats before the mask.

#define ASCRIG_REPEATS_FIRST(Name, group, type)                                                                  \
    template <class T, bool isSetMask = true, class Mask>                                                        \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeatTime, Mask mask,               \
              int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride) {                                \
        detail::reduce_groups(type, group, dst, src, ascrig::api::LaneSpec::masked(mask, repeatTime, isSetMask), \
                              dstRepStride, srcBlkStride, srcRepStride);                                         \
    }
ASCRIG_REPEATS_FIRST(PairReduceSum, ascrig::api::FoldGroup::pair, ReduceType::SUM)
ASCRIG_REPEATS_FIRST(BlockReduceSum, ascrig::api::FoldGroup::block, ReduceType::SUM)
ASCRIG_REPEATS_FIRST(BlockReduceMax, ascrig::api::FoldGroup::block, ReduceType::MAX)
ASCRIG_REPEATS_FIRST(BlockReduceMin, ascrig::api::FoldGroup::block, ReduceType::MIN)
#undef ASCRIG_REPEATS_FIRST

template <class T, bool isSetMask = true, class U, class Mask>
void WholeReduceSum(const LocalTensor<U>& dst, const LocalTensor<T>& src, Mask mask, int32_t repeatTime,
                    int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride) {
    ReduceRepeat<ReduceType::SUM, U, T, isSetMask>(dst, src, mask, repeatTime, dstRepStride, srcBlkStride,
                                                   srcRepStride);
}

template <class T, bool isSetMask = true, class Mask>
void WholeReduceMax(const LocalTensor<T>& dst, const LocalTensor<T>& src, Mask mask, int32_t repeatTime,
                    int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride,
                    ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) {
    ReduceRepeat<ReduceType::MAX, T, T, isSetMask>(dst, src, mask, repeatTime, dstRepStride, srcBlkStride, srcRepStride,
                                                   order);
}

template <class T, bool isSetMask = true, class Mask>
void WholeReduceMin(const LocalTensor<T>& dst, const LocalTensor<T>& src, Mask mask, int32_t repeatTime,
                    int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride,
                    ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) {
    ReduceRepeat<ReduceType::MIN, T, T, isSetMask>(dst, src, mask, repeatTime, dstRepStride, srcBlkStride, srcRepStride,
                                                   order);
}

// The documents say that dstBlkStride has no effect.
template <class T, bool isSetMask = true, class U>
void RepeatReduceSum(const LocalTensor<U>& dst, const LocalTensor<T>& src, int32_t repeatTime, int32_t mask,
                     int32_t /*dstBlkStride*/, int32_t srcBlkStride, int32_t dstRepStride, int32_t srcRepStride) {
    WholeReduceSum<T, isSetMask>(dst, src, mask, repeatTime, dstRepStride, srcBlkStride, srcRepStride);
}

template <class T>
T GetAccVal() {
    return GetReduceRepeatSumSpr<T>();
}

template <class T>
void GetReduceMaxMinCount(T& maxMinValue, T& maxMinIndex) {
    GetReduceRepeatMaxMinSpr(maxMinValue, maxMinIndex);
}

}  // namespace AscendC
