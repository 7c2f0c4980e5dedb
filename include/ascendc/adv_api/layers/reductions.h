// Sum, Mean, ReduceXorSum, and the reductions that take a pattern.
#pragma once

#include "adv_api/layers/arguments.h"
#include "adv_api/layers/configs.h"
#include "ascrig/api/layers/reductions.h"

namespace AscendC {

namespace detail {
template <ReducePattern pattern>
struct PatternTag {
    static constexpr ReducePattern kPattern = pattern;
};
}  // namespace detail

// An R axis is reduced, and an A axis is kept.
namespace Pattern::Reduce {
struct AR : detail::PatternTag<ReducePattern::AR> {};
struct RA : detail::PatternTag<ReducePattern::RA> {};
}  // namespace Pattern::Reduce

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names
#define ASCRIG_PATTERN_REDUCTION(Name, fold)                                                                       \
    template <class T, class pattern, bool isReuseSource = false, ReducePattern axes = pattern::kPattern>          \
    void Name(const LocalTensor<T>& dstTensor, const LocalTensor<T>& srcTensor,                                    \
              const LocalTensor<uint8_t>& sharedTmpBuffer, const uint32_t srcShape[], bool srcInnerPad) {          \
        ascrig::api::layers::reduce_by_pattern({ascrig::api::layers::PatternFold::fold, axes == ReducePattern::RA, \
                                                isReuseSource, srcInnerPad, detail::typed_tensor(dstTensor),       \
                                                detail::typed_tensor(srcTensor),                                   \
                                                detail::scratch_tensor(sharedTmpBuffer), srcShape});               \
    }                                                                                                              \
    template <class T, class pattern, bool isReuseSource = false, ReducePattern = pattern::kPattern>               \
    void Name(const LocalTensor<T>& dstTensor, const LocalTensor<T>& srcTensor, const uint32_t srcShape[],         \
              bool srcInnerPad) {                                                                                  \
        Name<T, pattern, isReuseSource>(dstTensor, srcTensor, detail::kFrameworkScratch, srcShape, srcInnerPad);   \
    }
// NOLINTEND(bugprone-macro-parentheses)
ASCRIG_PATTERN_REDUCTION(ReduceSum, sum)
ASCRIG_PATTERN_REDUCTION(ReduceMean, mean)
ASCRIG_PATTERN_REDUCTION(ReduceProd, product)
ASCRIG_PATTERN_REDUCTION(ReduceMax, max)
ASCRIG_PATTERN_REDUCTION(ReduceMin, min)
ASCRIG_PATTERN_REDUCTION(ReduceAny, any)
ASCRIG_PATTERN_REDUCTION(ReduceAll, all)
#undef ASCRIG_PATTERN_REDUCTION

struct SumParams {
    uint32_t outter = 1;
    uint32_t inner;
    uint32_t n;
};

template <class T, int32_t reduceDim = -1, bool isReuseSource = false, bool isBasicBlock = false>
void Sum(const LocalTensor<T>& dstTensor, const LocalTensor<T>& srcTensor, const LocalTensor<uint8_t>& sharedTmpBuffer,
         const SumParams& sumParams) {
    ascrig::api::layers::sum_rows({false, ascrig::kElementType<T>, detail::typed_tensor(dstTensor),
                                   detail::typed_tensor(srcTensor), detail::scratch_tensor(sharedTmpBuffer),
                                   sumParams.outter, sumParams.inner, sumParams.n});
}
template <class T, int32_t reduceDim = -1, bool isReuseSource = false, bool isBasicBlock = false>
void Sum(const LocalTensor<T>& dstTensor, const LocalTensor<T>& srcTensor, const SumParams& sumParams) {
    Sum(dstTensor, srcTensor, detail::kFrameworkScratch, sumParams);
}

struct MeanParams {
    uint32_t outter = 1;
    uint32_t inner;
    uint32_t n;
};

template <class T, class accType = T, bool isReuseSource = false, bool isBasicBlock = false, int32_t reduceDim = -1>
void Mean(const LocalTensor<T>& dstTensor, const LocalTensor<T>& srcTensor, const LocalTensor<uint8_t>& sharedTmpBuffer,
          const MeanParams& meanParams) {
    static_assert(sizeof(accType) >= sizeof(T), "Mean: accType must be as wide as T");
    ascrig::api::layers::sum_rows({true, ascrig::kElementType<accType>, detail::typed_tensor(dstTensor),
                                   detail::typed_tensor(srcTensor), detail::scratch_tensor(sharedTmpBuffer),
                                   meanParams.outter, meanParams.inner, meanParams.n});
}
template <class T, class accType = T, bool isReuseSource = false, bool isBasicBlock = false, int32_t reduceDim = -1>
void Mean(const LocalTensor<T>& dstTensor, const LocalTensor<T>& srcTensor, const MeanParams& meanParams) {
    Mean<T, accType>(dstTensor, srcTensor, detail::kFrameworkScratch, meanParams);
}

template <class T, bool isReuseSource = false>
void ReduceXorSum(const LocalTensor<T>& dstTensor, const LocalTensor<T>& src0Tensor, const LocalTensor<T>& src1Tensor,
                  const LocalTensor<uint8_t>& sharedTmpBuffer, uint32_t calCount) {
    ascrig::api::layers::sum_xors(detail::typed_tensor(dstTensor), detail::typed_tensor(src0Tensor),
                                  detail::typed_tensor(src1Tensor), detail::scratch_tensor(sharedTmpBuffer), calCount,
                                  isReuseSource);
}
template <class T, bool isReuseSource = false>
void ReduceXorSum(const LocalTensor<T>& dstTensor, const LocalTensor<T>& src0Tensor, const LocalTensor<T>& src1Tensor,
                  uint32_t calCount) {
    ReduceXorSum<T, isReuseSource>(dstTensor, src0Tensor, src1Tensor, detail::kFrameworkScratch, calCount);
}

}  // namespace AscendC
