// AscendDequant and Dequantize, of a product's integers; AscendAntiQuant and AntiQuantize, of weights.
#pragma once

#include "adv_api/layers/factors.h"
#include "ascrig/launch.h"

namespace AscendC {

enum class DeQuantMode { DEQUANT_WITH_SINGLE_ROW = 0, DEQUANT_WITH_MULTI_ROW };

struct DequantParams {
    uint32_t m;
    uint32_t n;
    uint32_t calCount;
};

// deqScale is a tensor or a scalar of scaleT.
template <class dstT, class scaleT = float, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW, class Scale>
void AscendDequant(const LocalTensor<dstT>& dstTensor, const LocalTensor<int32_t>& srcTensor, const Scale& deqScale,
                   const LocalTensor<uint8_t>& sharedTmpBuffer, const DequantParams& params) {
    ascrig::api::layers::dequantise(
        detail::rescaling(detail::Rescaler::ascend_dequant, dstTensor, srcTensor, sharedTmpBuffer, deqScale, 0),
        params.m, params.n, params.calCount, mode == DeQuantMode::DEQUANT_WITH_SINGLE_ROW);
}
template <class dstT, class scaleT = float, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW, class Scale>
void AscendDequant(const LocalTensor<dstT>& dstTensor, const LocalTensor<int32_t>& srcTensor, const Scale& deqScale,
                   const DequantParams& params) {
    AscendDequant<dstT, scaleT, mode>(dstTensor, srcTensor, deqScale, detail::kFrameworkScratch, params);
}
template <class dstT, class scaleT, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>
void AscendDequant(const LocalTensor<dstT>& dstTensor, const LocalTensor<int32_t>& srcTensor,
                   const LocalTensor<scaleT>& deqScale, const LocalTensor<uint8_t>& sharedTmpBuffer,
                   uint32_t calCount) {
    AscendDequant<dstT, scaleT, mode>(dstTensor, srcTensor, deqScale, sharedTmpBuffer,
                                      DequantParams{1, srcTensor.GetSize(), calCount});
}
template <class dstT, class scaleT, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>
void AscendDequant(const LocalTensor<dstT>& dstTensor, const LocalTensor<int32_t>& srcTensor,
                   const LocalTensor<scaleT>& deqScale, uint32_t calCount) {
    AscendDequant<dstT, scaleT, mode>(dstTensor, srcTensor, deqScale, detail::kFrameworkScratch, calCount);
}
template <class dstT, class scaleT, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>
void AscendDequant(const LocalTensor<dstT>& dstTensor, const LocalTensor<int32_t>& srcTensor,
                   const LocalTensor<scaleT>& deqScale,
                   const LocalTensor<uint8_t>& sharedTmpBuffer = detail::kFrameworkScratch) {
    AscendDequant<dstT, scaleT, mode>(dstTensor, srcTensor, deqScale, sharedTmpBuffer, deqScale.GetSize());
}

enum class AscendDeQuantPolicy : int32_t {
    PER_TENSOR,
    PER_CHANNEL,
    PER_TOKEN,
    PER_GROUP,
    PER_CHANNEL_PER_GROUP,
    PER_TOKEN_PER_GROUP
};

struct AscendDeQuantConfig {
    bool hasOffset;
    int32_t kDim = 1;
};

struct AscendDeQuantParam {
    uint32_t m;
    uint32_t n;
    uint32_t calCount;
    uint32_t groupSize = 0;
};

// The offset is reserved, here and in Dequantize.
template <class dstT, class srcT, class scaleT, const AscendDeQuantConfig& config, const AscendDeQuantPolicy& policy>
void AscendDequant(const LocalTensor<dstT>& dstTensor, const LocalTensor<srcT>& srcTensor,
                   const LocalTensor<scaleT>& scaleTensor, const LocalTensor<scaleT>& /*offsetTensor*/,
                   const LocalTensor<uint8_t>& sharedTmpBuffer, const AscendDeQuantParam& para) {
    ascrig::api::layers::rescale_by_policy(
        detail::rescaling(detail::Rescaler::ascend_dequant, dstTensor, srcTensor, sharedTmpBuffer, scaleTensor, 0),
        {detail::sharing_of(policy), config.kDim, detail::counted_rows(para), para.n, para.groupSize});
}
template <class dstT, class srcT, class scaleT, const AscendDeQuantConfig& config, const AscendDeQuantPolicy& policy>
void AscendDequant(const LocalTensor<dstT>& dstTensor, const LocalTensor<srcT>& srcTensor,
                   const LocalTensor<scaleT>& scaleTensor, const LocalTensor<scaleT>& offsetTensor,
                   const AscendDeQuantParam& para) {
    AscendDequant<dstT, srcT, scaleT, config, policy>(dstTensor, srcTensor, scaleTensor, offsetTensor,
                                                      detail::kFrameworkScratch, para);
}

enum class DequantizePolicy : int32_t { PER_TENSOR, PER_CHANNEL, PER_TOKEN, PER_GROUP };

struct DequantizeConfig {
    DequantizePolicy policy;
    bool hasOffset = false;
    int32_t kDim = 1;
};

struct DequantizeParams {
    uint32_t m;
    uint32_t n;
    uint32_t groupSize = 0;
};

template <const DequantizeConfig& config, class DstT, class SrcT, class ScaleT, class OffsetT>
void Dequantize(const LocalTensor<DstT>& dstTensor, const LocalTensor<SrcT>& srcTensor, const ScaleT& scale,
                const OffsetT& /*offset*/, const LocalTensor<uint8_t>& sharedTmpBuffer,
                const DequantizeParams& params) {
    static_assert(!config.hasOffset, "Dequantize: hasOffset is reserved, and must be false");
    ascrig::api::layers::rescale_by_policy(
        detail::rescaling(detail::Rescaler::dequantize, dstTensor, srcTensor, sharedTmpBuffer, scale, 0),
        {detail::sharing_of(config.policy), config.kDim, params.m, params.n, params.groupSize});
}
template <const DequantizeConfig& config, class DstT, class SrcT, class ScaleT, class OffsetT>
void Dequantize(const LocalTensor<DstT>& dstTensor, const LocalTensor<SrcT>& srcTensor, const ScaleT& scale,
                const OffsetT& offset, const DequantizeParams& params) {
    Dequantize<config>(dstTensor, srcTensor, scale, offset, detail::kFrameworkScratch, params);
}

struct AntiQuantShapeInfo {
    uint32_t offsetHeight = 0;
    uint32_t offsetWidth = 0;
    uint32_t scaleHeight = 0;
    uint32_t scaleWidth = 0;
};

namespace detail {

template <class T>
uint32_t own_length(const LocalTensor<T>& tensor, int axis) {
    const ShapeInfo shape = tensor.GetShapeInfo();
    return shape.shapeDim == 2 ? shape.shape[axis] : 0;
}
template <class T>
uint32_t own_length(const T& /*scalar*/, int /*axis*/) {
    return 0;
}

// Tells a scale or an offset from sharedTmpBuffer, and from k.
template <class T>
using IfFactor = std::enable_if_t<!std::is_same_v<T, LocalTensor<uint8_t>>, int>;

}  // namespace detail

// The offset and the scale are tensors or scalars.
template <class InputDataType, class OutputDataType, bool isTranspose, class Offset, class Scale>
void AscendAntiQuant(const LocalTensor<OutputDataType>& dst, const LocalTensor<InputDataType>& src,
                     const Offset& offset, const Scale& scale, const LocalTensor<uint8_t>& sharedTmpBuffer, uint32_t k,
                     const AntiQuantShapeInfo& shapeInfo = {}) {
    uint32_t groups = isTranspose ? shapeInfo.scaleWidth : shapeInfo.scaleHeight;
    if (groups == 0) groups = detail::own_length(scale, isTranspose);
    if (groups == 0) groups = detail::own_length(offset, isTranspose);
    ascrig::api::layers::antiquantise(
        detail::rescaling(detail::Rescaler::ascend_anti_quant, dst, src, sharedTmpBuffer, scale, offset), k,
        isTranspose, groups);
}
template <class InputDataType, class OutputDataType, bool isTranspose, class Offset, class Scale,
          detail::IfFactor<Scale> = 0>
void AscendAntiQuant(const LocalTensor<OutputDataType>& dst, const LocalTensor<InputDataType>& src,
                     const Offset& offset, const Scale& scale, uint32_t k, const AntiQuantShapeInfo& shapeInfo = {}) {
    AscendAntiQuant<InputDataType, OutputDataType, isTranspose>(dst, src, offset, scale, detail::kFrameworkScratch, k,
                                                                shapeInfo);
}
template <class InputDataType, class OutputDataType, bool isTranspose, class Scale>
void AscendAntiQuant(const LocalTensor<OutputDataType>& dst, const LocalTensor<InputDataType>& src, const Scale& scale,
                     const LocalTensor<uint8_t>& sharedTmpBuffer, uint32_t k,
                     const AntiQuantShapeInfo& shapeInfo = {}) {
    AscendAntiQuant<InputDataType, OutputDataType, isTranspose>(dst, src, 0, scale, sharedTmpBuffer, k, shapeInfo);
}
template <class InputDataType, class OutputDataType, bool isTranspose>
void AscendAntiQuant(const LocalTensor<OutputDataType>& dst, const LocalTensor<InputDataType>& src,
                     const LocalTensor<fp8_e8m0_t>& scale, uint32_t k, const AntiQuantShapeInfo& shapeInfo = {}) {
    AscendAntiQuant<InputDataType, OutputDataType, isTranspose>(dst, src, 0, scale, detail::kFrameworkScratch, k,
                                                                shapeInfo);
}

enum class AscendAntiQuantPolicy : int32_t {
    PER_TENSOR,
    PER_CHANNEL,
    PER_TOKEN,
    PER_GROUP,
    PER_CHANNEL_PER_GROUP,
    PER_TOKEN_PER_GROUP
};

struct AscendAntiQuantConfig {
    bool hasOffset;
    bool isTranspose;
    int32_t kDim = 1;
};

struct AscendAntiQuantParam {
    uint32_t m;
    uint32_t n;
    uint32_t calCount;
    uint32_t groupSize = 0;
};

template <class dstT, class srcT, class scaleT, const AscendAntiQuantConfig& config,
          const AscendAntiQuantPolicy& policy>
void AscendAntiQuant(const LocalTensor<dstT>& dstTensor, const LocalTensor<srcT>& srcTensor,
                     const LocalTensor<scaleT>& scaleTensor, const LocalTensor<scaleT>& offsetTensor,
                     const LocalTensor<uint8_t>& sharedTmpBuffer, const AscendAntiQuantParam& para) {
    if (config.isTranspose && policy != AscendAntiQuantPolicy::PER_GROUP) {
        ascrig::not_modelled("AscendAntiQuant with isTranspose and a policy other than PER_GROUP");
    }
    ascrig::api::layers::rescale_by_policy(
        detail::rescaling(detail::Rescaler::ascend_anti_quant, dstTensor, srcTensor, sharedTmpBuffer, scaleTensor,
                          offsetTensor, config.hasOffset),
        {detail::sharing_of(policy), config.isTranspose ? 1 - config.kDim : config.kDim, detail::counted_rows(para),
         para.n, para.groupSize});
}
template <class dstT, class srcT, class scaleT, const AscendAntiQuantConfig& config,
          const AscendAntiQuantPolicy& policy>
void AscendAntiQuant(const LocalTensor<dstT>& dstTensor, const LocalTensor<srcT>& srcTensor,
                     const LocalTensor<scaleT>& scaleTensor, const LocalTensor<scaleT>& offsetTensor,
                     const AscendAntiQuantParam& para) {
    AscendAntiQuant<dstT, srcT, scaleT, config, policy>(dstTensor, srcTensor, scaleTensor, offsetTensor,
                                                        detail::kFrameworkScratch, para);
}

enum class AntiQuantizePolicy : int32_t { PER_TENSOR, PER_CHANNEL, PER_TOKEN, PER_GROUP };

struct AntiQuantizeConfig {
    AntiQuantizePolicy policy;
    bool hasOffset;
    int32_t kDim = 1;
};

struct AntiQuantizeParams {
    uint32_t m;
    uint32_t n;
    uint32_t groupSize = 0;
};

template <const AntiQuantizeConfig& config, class DstT, class SrcT, class ScaleT, class OffsetT>
void AntiQuantize(const LocalTensor<DstT>& dstTensor, const LocalTensor<SrcT>& srcTensor, const ScaleT& scale,
                  const OffsetT& offset, const LocalTensor<uint8_t>& sharedTmpBuffer,
                  const AntiQuantizeParams& params) {
    ascrig::api::layers::rescale_by_policy(
        detail::rescaling(detail::Rescaler::anti_quantize, dstTensor, srcTensor, sharedTmpBuffer, scale, offset,
                          config.hasOffset),
        {detail::sharing_of(config.policy), config.kDim, params.m, params.n, params.groupSize});
}
template <const AntiQuantizeConfig& config, class DstT, class SrcT, class ScaleT, class OffsetT>
void AntiQuantize(const LocalTensor<DstT>& dstTensor, const LocalTensor<SrcT>& srcTensor, const ScaleT& scale,
                  const OffsetT& offset, const AntiQuantizeParams& params) {
    AntiQuantize<config>(dstTensor, srcTensor, scale, offset, detail::kFrameworkScratch, params);
}

}  // namespace AscendC
