// SoftMax, SimpleSoftMax, LogSoftMax, their gradient, and AdjustSoftMaxRes.
//
// T is not used where a function has forms for half data with float statistics: the tensors' own types decide.
#pragma once

#include "adv_api/layers/arguments.h"
#include "ascrig/api/layers/softmax.h"

namespace AscendC {

struct SoftMaxShapeInfo {
    uint32_t srcM = 0;
    uint32_t srcK = 0;
    uint32_t oriSrcM = 0;
    uint32_t oriSrcK = 0;
};

enum class SoftmaxMode { SOFTMAX_NORMAL = 0, SOFTMAX_OUTPUT_WITHOUT_BRC = 1 };

struct SoftmaxConfig {
    bool isCheckTiling = true;
    uint32_t oriSrcM = 0;
    uint32_t oriSrcK = 0;
    SoftmaxMode mode = SoftmaxMode::SOFTMAX_NORMAL;
};

inline constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG{};

namespace detail {

using ascrig::api::layers::SoftmaxKind;

inline uint32_t leading_product(const uint32_t* shape, int rank) {
    uint32_t product = 1;
    for (int axis = 0; axis + 1 < rank; ++axis) product *= shape[axis];
    return product;
}

// From the argument, or else the tensor's own shape, or else the tiling.
template <class T, class Tiling>
ascrig::api::layers::SoftmaxShape softmax_shape(const SoftMaxShapeInfo& given, const LocalTensor<T>& src,
                                                const Tiling& tiling) {
    if (given.srcM != 0 && given.srcK != 0)
        return {given.srcM, given.srcK, given.oriSrcM, given.oriSrcK, tiling.splitM};
    const ShapeInfo own = src.GetShapeInfo();
    if (own.shapeDim == 0 || own.originalShapeDim == 0) {
        return {tiling.srcM, tiling.srcK, tiling.srcM, tiling.srcK, tiling.splitM};
    }
    return {leading_product(own.shape, own.shapeDim), own.shape[own.shapeDim - 1],
            leading_product(own.originalShape, own.originalShapeDim), own.originalShape[own.originalShapeDim - 1],
            tiling.splitM};
}

template <class Data, class Statistic>
ascrig::api::layers::SoftmaxTensors softmax_tensors(const LocalTensor<Data>& dst, const LocalTensor<Statistic>& sum,
                                                    const LocalTensor<Statistic>& max, const LocalTensor<Data>& src,
                                                    const LocalTensor<uint8_t>& scratch) {
    return {typed_tensor(dst), typed_tensor(src), scratch_tensor(scratch), typed_tensor(sum), typed_tensor(max)};
}

}  // namespace detail

template <class T = void, bool isReuseSource = false, bool isBasicBlock = false, bool isDataFormatNZ = false,
          const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG, class Data, class Statistic>
void SoftMax(const LocalTensor<Data>& dstTensor, const LocalTensor<Statistic>& sumTensor,
             const LocalTensor<Statistic>& maxTensor, const LocalTensor<Data>& srcTensor,
             const LocalTensor<uint8_t>& sharedTmpBuffer, const SoftMaxTiling& tiling,
             const SoftMaxShapeInfo& softmaxShapeInfo = {}) {
    ascrig::api::layers::softmax({detail::SoftmaxKind::plain, isDataFormatNZ, isBasicBlock && config.oriSrcK == 0},
                                 detail::softmax_shape(softmaxShapeInfo, srcTensor, tiling),
                                 detail::softmax_tensors(dstTensor, sumTensor, maxTensor, srcTensor, sharedTmpBuffer));
}
template <class T = void, bool isReuseSource = false, bool isBasicBlock = false, bool isDataFormatNZ = false,
          const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG, class Data, class Statistic>
void SoftMax(const LocalTensor<Data>& dstTensor, const LocalTensor<Statistic>& sumTensor,
             const LocalTensor<Statistic>& maxTensor, const LocalTensor<Data>& srcTensor, const SoftMaxTiling& tiling,
             const SoftMaxShapeInfo& softmaxShapeInfo = {}) {
    SoftMax<T, isReuseSource, isBasicBlock, isDataFormatNZ, config>(
        dstTensor, sumTensor, maxTensor, srcTensor, detail::kFrameworkScratch, tiling, softmaxShapeInfo);
}
template <class T, bool isReuseSource = false, bool isBasicBlock = false,
          const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG>
void SoftMax(const LocalTensor<T>& dstTensor, const LocalTensor<T>& srcTensor,
             const LocalTensor<uint8_t>& sharedTmpBuffer, const SoftMaxTiling& tiling,
             const SoftMaxShapeInfo& softmaxShapeInfo = {}) {
    ascrig::api::layers::softmax(
        {detail::SoftmaxKind::plain, false, isBasicBlock && config.oriSrcK == 0},
        detail::softmax_shape(softmaxShapeInfo, srcTensor, tiling),
        {detail::typed_tensor(dstTensor), detail::typed_tensor(srcTensor), detail::scratch_tensor(sharedTmpBuffer)});
}
template <class T, bool isReuseSource = false, bool isBasicBlock = false,
          const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG>
void SoftMax(const LocalTensor<T>& dstTensor, const LocalTensor<T>& srcTensor, const SoftMaxTiling& tiling,
             const SoftMaxShapeInfo& softmaxShapeInfo = {}) {
    SoftMax<T, isReuseSource, isBasicBlock, config>(dstTensor, srcTensor, detail::kFrameworkScratch, tiling,
                                                    softmaxShapeInfo);
}

template <class T = void, bool isReuseSource = false, bool isBasicBlock = false, bool isDataFormatNZ = false,
          const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG, class Data, class Statistic>
void SimpleSoftMax(const LocalTensor<Data>& dstTensor, const LocalTensor<Statistic>& inSumTensor,
                   const LocalTensor<Statistic>& inMaxTensor, const LocalTensor<Data>& srcTensor,
                   const LocalTensor<uint8_t>& sharedTmpBuffer, const SoftMaxTiling& tiling,
                   const SoftMaxShapeInfo& softmaxShapeInfo = {}) {
    ascrig::api::layers::softmax({detail::SoftmaxKind::simple, isDataFormatNZ, isBasicBlock},
                                 detail::softmax_shape(softmaxShapeInfo, srcTensor, tiling),
                                 {detail::typed_tensor(dstTensor),
                                  detail::typed_tensor(srcTensor),
                                  detail::scratch_tensor(sharedTmpBuffer),
                                  {},
                                  {},
                                  detail::typed_tensor(inSumTensor),
                                  detail::typed_tensor(inMaxTensor)});
}
template <class T = void, bool isReuseSource = false, bool isBasicBlock = false, bool isDataFormatNZ = false,
          const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG, class Data, class Statistic>
void SimpleSoftMax(const LocalTensor<Data>& dstTensor, const LocalTensor<Statistic>& inSumTensor,
                   const LocalTensor<Statistic>& inMaxTensor, const LocalTensor<Data>& srcTensor,
                   const SoftMaxTiling& tiling, const SoftMaxShapeInfo& softmaxShapeInfo = {}) {
    SimpleSoftMax<T, isReuseSource, isBasicBlock, isDataFormatNZ, config>(
        dstTensor, inSumTensor, inMaxTensor, srcTensor, detail::kFrameworkScratch, tiling, softmaxShapeInfo);
}

template <class T, bool isReuseSource = false, bool isDataFormatNZ = false>
void LogSoftMax(const LocalTensor<T>& dst, const LocalTensor<T>& sum, const LocalTensor<T>& max,
                const LocalTensor<T>& src, const LocalTensor<uint8_t>& sharedTmpBuffer, const LogSoftMaxTiling& tiling,
                const SoftMaxShapeInfo& softmaxShapeInfo = {}) {
    ascrig::api::layers::softmax({detail::SoftmaxKind::logarithmic, isDataFormatNZ},
                                 detail::softmax_shape(softmaxShapeInfo, src, tiling),
                                 detail::softmax_tensors(dst, sum, max, src, sharedTmpBuffer));
}

template <class T, bool isReuseSource = false, bool isDataFormatNZ = false>
void SoftmaxGrad(const LocalTensor<T>& dstTensor, const LocalTensor<T>& gradTensor, const LocalTensor<T>& srcTensor,
                 const LocalTensor<uint8_t>& sharedTmpBuffer, const SoftMaxTiling& tiling, bool isFront = false,
                 const SoftMaxShapeInfo& softmaxShapeInfo = {}) {
    ascrig::api::layers::softmax_gradient(
        {detail::SoftmaxKind::gradient, isDataFormatNZ}, detail::softmax_shape(softmaxShapeInfo, srcTensor, tiling),
        {detail::typed_tensor(dstTensor), detail::typed_tensor(srcTensor), detail::scratch_tensor(sharedTmpBuffer)},
        detail::typed_tensor(gradTensor), isFront);
}
template <class T, bool isReuseSource = false, bool isDataFormatNZ = false>
void SoftmaxGrad(const LocalTensor<T>& dstTensor, const LocalTensor<T>& gradTensor, const LocalTensor<T>& srcTensor,
                 const SoftMaxTiling& tiling, bool isFront = false, const SoftMaxShapeInfo& softmaxShapeInfo = {}) {
    SoftmaxGrad<T, isReuseSource, isDataFormatNZ>(dstTensor, gradTensor, srcTensor, detail::kFrameworkScratch, tiling,
                                                  isFront, softmaxShapeInfo);
}

template <class T, bool isBasicBlock = false, bool isDataFormatNZ = false>
void SoftmaxGradFront(const LocalTensor<T>& dstTensor, const LocalTensor<T>& gradTensor,
                      const LocalTensor<T>& srcTensor, const LocalTensor<uint8_t>& sharedTmpBuffer,
                      const SoftMaxTiling& tiling, const SoftMaxShapeInfo& softmaxShapeInfo = {}) {
    ascrig::api::layers::softmax_gradient(
        {detail::SoftmaxKind::gradient_front, isDataFormatNZ, isBasicBlock},
        detail::softmax_shape(softmaxShapeInfo, srcTensor, tiling),
        {detail::typed_tensor(dstTensor), detail::typed_tensor(srcTensor), detail::scratch_tensor(sharedTmpBuffer)},
        detail::typed_tensor(gradTensor), true);
}
template <class T, bool isBasicBlock = false, bool isDataFormatNZ = false>
void SoftmaxGradFront(const LocalTensor<T>& dstTensor, const LocalTensor<T>& gradTensor,
                      const LocalTensor<T>& srcTensor, const SoftMaxTiling& tiling,
                      const SoftMaxShapeInfo& softmaxShapeInfo = {}) {
    SoftmaxGradFront<T, isBasicBlock, isDataFormatNZ>(dstTensor, gradTensor, srcTensor, detail::kFrameworkScratch,
                                                      tiling, softmaxShapeInfo);
}

template <class T1, class T2, bool isDataFormatNZ = false, uint8_t stepSizeMode = 0>
bool AdjustSoftMaxRes(const LocalTensor<T1>& softMaxRes, const LocalTensor<T2>& maxTensor, uint32_t from, PrimT<T1> to,
                      const SoftMaxShapeInfo& softmaxShapeInfo) {
    return ascrig::api::layers::replace_rows(
        {detail::SoftmaxKind::plain, isDataFormatNZ, false, false, stepSizeMode != 0},
        detail::softmax_shape(softmaxShapeInfo, softMaxRes, SoftMaxTiling{}), detail::typed_tensor(softMaxRes),
        detail::typed_tensor(maxTensor), from, static_cast<float>(to));
}

}  // namespace AscendC
