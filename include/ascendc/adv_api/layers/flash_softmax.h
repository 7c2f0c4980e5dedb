// The softmax functions that take a row one tile at a time.
#pragma once

#include "adv_api/layers/softmax.h"
#include "adv_api/layers/softmax_tiling.h"

namespace AscendC {

namespace detail {
// `tensors` already has the rest.
template <class Data, class Statistic>
ascrig::api::layers::SoftmaxTensors with_earlier_tiles(ascrig::api::layers::SoftmaxTensors tensors,
                                                       const LocalTensor<Data>& exp_max,
                                                       const LocalTensor<Statistic>& in_sum,
                                                       const LocalTensor<Statistic>& in_max,
                                                       ascrig::api::layers::TypedTensor extra = {},
                                                       ascrig::api::layers::TypedTensor in_mean = {}) {
    tensors.exp_max = typed_tensor(exp_max);
    tensors.in_sum = typed_tensor(in_sum);
    tensors.in_max = typed_tensor(in_max);
    tensors.extra = extra;
    tensors.in_mean = in_mean;
    return tensors;
}

constexpr ascrig::api::layers::SoftmaxForm flash_v2_form(bool updates, bool is_basic_block, bool is_nz,
                                                         const SoftmaxConfig& config) {
    return {SoftmaxKind::flash_v2, is_nz, is_basic_block && config.oriSrcK == 0, updates,
            config.mode == SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC};
}
}  // namespace detail

template <class T = void, bool isReuseSource = false, bool isBasicBlock = false, class Data, class Statistic>
void SoftmaxFlash(const LocalTensor<Data>& dstTensor, const LocalTensor<Statistic>& sumTensor,
                  const LocalTensor<Statistic>& maxTensor, const LocalTensor<Data>& srcTensor,
                  const LocalTensor<Data>& expMaxTensor, const LocalTensor<Statistic>& inSumTensor,
                  const LocalTensor<Statistic>& inMaxTensor, const LocalTensor<uint8_t>& sharedTmpBuffer,
                  const SoftMaxTiling& tiling, bool isUpdate = false, const SoftMaxShapeInfo& softmaxShapeInfo = {}) {
    ascrig::api::layers::softmax(
        {detail::SoftmaxKind::flash, false, isBasicBlock, isUpdate},
        detail::softmax_shape(softmaxShapeInfo, srcTensor, tiling),
        detail::with_earlier_tiles(detail::softmax_tensors(dstTensor, sumTensor, maxTensor, srcTensor, sharedTmpBuffer),
                                   expMaxTensor, inSumTensor, inMaxTensor));
}
template <class T = void, bool isReuseSource = false, bool isBasicBlock = false, class Data, class Statistic>
void SoftmaxFlash(const LocalTensor<Data>& dstTensor, const LocalTensor<Statistic>& sumTensor,
                  const LocalTensor<Statistic>& maxTensor, const LocalTensor<Data>& srcTensor,
                  const LocalTensor<Data>& expMaxTensor, const LocalTensor<Statistic>& inSumTensor,
                  const LocalTensor<Statistic>& inMaxTensor, const SoftMaxTiling& tiling, bool isUpdate = false,
                  const SoftMaxShapeInfo& softmaxShapeInfo = {}) {
    SoftmaxFlash<T, isReuseSource, isBasicBlock>(dstTensor, sumTensor, maxTensor, srcTensor, expMaxTensor, inSumTensor,
                                                 inMaxTensor, detail::kFrameworkScratch, tiling, isUpdate,
                                                 softmaxShapeInfo);
}

template <class T = void, bool isUpdate = false, bool isReuseSource = false, bool isBasicBlock = false,
          bool isDataFormatNZ = false, const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG, class Data, class Statistic>
void SoftmaxFlashV2(const LocalTensor<Data>& dstTensor, const LocalTensor<Statistic>& expSumTensor,
                    const LocalTensor<Statistic>& maxTensor, const LocalTensor<Data>& srcTensor,
                    const LocalTensor<Data>& expMaxTensor, const LocalTensor<Statistic>& inExpSumTensor,
                    const LocalTensor<Statistic>& inMaxTensor, const LocalTensor<uint8_t>& sharedTmpBuffer,
                    const SoftMaxTiling& tiling, const SoftMaxShapeInfo& softmaxShapeInfo = {}) {
    ascrig::api::layers::softmax(detail::flash_v2_form(isUpdate, isBasicBlock, isDataFormatNZ, config),
                                 detail::softmax_shape(softmaxShapeInfo, srcTensor, tiling),
                                 detail::with_earlier_tiles(detail::softmax_tensors(dstTensor, expSumTensor, maxTensor,
                                                                                    srcTensor, sharedTmpBuffer),
                                                            expMaxTensor, inExpSumTensor, inMaxTensor));
}
template <class T = void, bool isUpdate = false, bool isReuseSource = false, bool isBasicBlock = false,
          bool isDataFormatNZ = false, const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG, class Data, class Statistic>
void SoftmaxFlashV2(const LocalTensor<Data>& dstTensor, const LocalTensor<Statistic>& expSumTensor,
                    const LocalTensor<Statistic>& maxTensor, const LocalTensor<Data>& srcTensor,
                    const LocalTensor<Data>& expMaxTensor, const LocalTensor<Statistic>& inExpSumTensor,
                    const LocalTensor<Statistic>& inMaxTensor, const SoftMaxTiling& tiling,
                    const SoftMaxShapeInfo& softmaxShapeInfo = {}) {
    SoftmaxFlashV2<T, isUpdate, isReuseSource, isBasicBlock, isDataFormatNZ, config>(
        dstTensor, expSumTensor, maxTensor, srcTensor, expMaxTensor, inExpSumTensor, inMaxTensor,
        detail::kFrameworkScratch, tiling, softmaxShapeInfo);
}

template <class T, bool isUpdate = false, bool isReuseSource = false, bool isBasicBlock = false,
          bool isDataFormatNZ = false, const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG>
void SoftmaxFlashV2(const LocalTensor<T>& dstTensor, const LocalTensor<T>& outReduceMax,
                    const LocalTensor<T>& expSumTensor, const LocalTensor<T>& maxTensor,
                    const LocalTensor<T>& srcTensor, const LocalTensor<T>& expMaxTensor,
                    const LocalTensor<T>& inExpSumTensor, const LocalTensor<T>& inMaxTensor,
                    const LocalTensor<uint8_t>& sharedTmpBuffer, const SoftMaxTiling& tiling,
                    const SoftMaxShapeInfo& softmaxShapeInfo = {}) {
    ascrig::api::layers::softmax(
        detail::flash_v2_form(isUpdate, isBasicBlock, false, config),
        detail::softmax_shape(softmaxShapeInfo, srcTensor, tiling),
        detail::with_earlier_tiles(
            detail::softmax_tensors(dstTensor, expSumTensor, maxTensor, srcTensor, sharedTmpBuffer), expMaxTensor,
            inExpSumTensor, inMaxTensor, detail::typed_tensor(outReduceMax)));
}
template <class T, bool isUpdate = false, bool isReuseSource = false, bool isBasicBlock = false,
          bool isDataFormatNZ = false, const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG>
void SoftmaxFlashV2(const LocalTensor<T>& dstTensor, const LocalTensor<T>& outReduceMax,
                    const LocalTensor<T>& expSumTensor, const LocalTensor<T>& maxTensor,
                    const LocalTensor<T>& srcTensor, const LocalTensor<T>& expMaxTensor,
                    const LocalTensor<T>& inExpSumTensor, const LocalTensor<T>& inMaxTensor,
                    const SoftMaxTiling& tiling, const SoftMaxShapeInfo& softmaxShapeInfo = {}) {
    SoftmaxFlashV2<T, isUpdate, isReuseSource, isBasicBlock, isDataFormatNZ, config>(
        dstTensor, outReduceMax, expSumTensor, maxTensor, srcTensor, expMaxTensor, inExpSumTensor, inMaxTensor,
        detail::kFrameworkScratch, tiling, softmaxShapeInfo);
}

constexpr SoftMaxTiling SoftMaxFlashV2TilingFuncImpl(uint32_t srcM, uint32_t srcK, uint32_t dataTypeSize1,
                                                     uint32_t dataTypeSize2, uint32_t localWorkSpaceSize,
                                                     bool /*isUpdate*/ = false, bool /*isBasicBlock*/ = false,
                                                     bool /*isDataFormatNZ*/ = false, bool isFlashOutputBrc = false) {
    return detail::split_softmax<SoftMaxTiling>(
        srcM, srcK, isFlashOutputBrc ? 1 : detail::elements_in_block(dataTypeSize2),
        softmax_row_bytes(detail::SoftmaxKind::flash_v2, srcK, dataTypeSize1), localWorkSpaceSize);
}
constexpr SoftMaxTiling SoftMaxFlashV2TilingFunc(const SoftMaxShapeInfo& shapeInfo, uint32_t dataTypeSize1,
                                                 uint32_t dataTypeSize2, uint32_t localWorkSpaceSize,
                                                 bool isUpdate = false, bool isBasicBlock = false,
                                                 bool isDataFormatNZ = false, bool isFlashOutputBrc = false) {
    return SoftMaxFlashV2TilingFuncImpl(shapeInfo.srcM, shapeInfo.srcK, dataTypeSize1, dataTypeSize2,
                                        localWorkSpaceSize, isUpdate, isBasicBlock, isDataFormatNZ, isFlashOutputBrc);
}

struct SoftMaxParams {
    uint32_t srcM = 0;
    uint32_t srcK = 0;
    uint32_t oriSrcM = 0;
    uint32_t oriSrcK = 0;
    uint32_t loopCnt = 1;
    uint32_t splitMeanCnt = 8;
    float alpha = 0.9375F;
};

template <class T, class U, bool isUpdate = false, bool isReuseSource = false, bool isBasicBlock = false,
          bool isDataFormatNZ = false, const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG>
void SoftmaxFlashV3(const LocalTensor<T>& dstTensor, const LocalTensor<U>& meanTensor,
                    const LocalTensor<U>& expSumTensor, const LocalTensor<U>& maxTensor,
                    const LocalTensor<T>& srcTensor, const LocalTensor<T>& expMaxTensor,
                    const LocalTensor<U>& inMeanTensor, const LocalTensor<U>& inExpSumTensor,
                    const LocalTensor<U>& inMaxTensor, const LocalTensor<uint8_t>& sharedTmpBuffer,
                    const SoftMaxTiling& tiling, const SoftMaxParams& params) {
    ascrig::api::layers::softmax(
        {detail::SoftmaxKind::flash_v3, false, false, isUpdate},
        detail::softmax_shape({params.srcM, params.srcK, params.oriSrcM, params.oriSrcK}, srcTensor, tiling),
        detail::with_earlier_tiles(
            detail::softmax_tensors(dstTensor, expSumTensor, maxTensor, srcTensor, sharedTmpBuffer), expMaxTensor,
            inExpSumTensor, inMaxTensor, detail::typed_tensor(meanTensor), detail::typed_tensor(inMeanTensor)),
        {params.loopCnt, params.splitMeanCnt, params.alpha});
}
template <class T, class U, bool isUpdate = false, bool isReuseSource = false, bool isBasicBlock = false,
          bool isDataFormatNZ = false, const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG>
void SoftmaxFlashV3(const LocalTensor<T>& dstTensor, const LocalTensor<U>& meanTensor,
                    const LocalTensor<U>& expSumTensor, const LocalTensor<U>& maxTensor,
                    const LocalTensor<T>& srcTensor, const LocalTensor<T>& expMaxTensor,
                    const LocalTensor<U>& inMeanTensor, const LocalTensor<U>& inExpSumTensor,
                    const LocalTensor<U>& inMaxTensor, const SoftMaxTiling& tiling, const SoftMaxParams& params) {
    SoftmaxFlashV3<T, U, isUpdate>(dstTensor, meanTensor, expSumTensor, maxTensor, srcTensor, expMaxTensor,
                                   inMeanTensor, inExpSumTensor, inMaxTensor, detail::kFrameworkScratch, tiling,
                                   params);
}

}  // namespace AscendC
