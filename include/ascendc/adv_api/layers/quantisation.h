// AscendQuant and Quantize.
#pragma once

#include "adv_api/layers/factors.h"
#include "basic_api/conversion.h"

namespace AscendC {

// The forms with a policy take the last three fields, and the others the first four.
struct AscendQuantConfig {
    constexpr AscendQuantConfig() = default;
    constexpr AscendQuantConfig(uint32_t calcCountIn, uint32_t offsetCountIn, uint32_t scaleCountIn,
                                uint32_t workLocalSizeIn)
        : calcCount(calcCountIn),
          offsetCount(offsetCountIn),
          scaleCount(scaleCountIn),
          workLocalSize(workLocalSizeIn) {}
    constexpr AscendQuantConfig(bool hasOffsetIn, int32_t kDimIn = 1, RoundMode roundModeIn = RoundMode::CAST_RINT)
        : hasOffset(hasOffsetIn), kDim(kDimIn), roundMode(roundModeIn) {}

    uint32_t calcCount = 0;
    uint32_t offsetCount = 0;
    uint32_t scaleCount = 0;
    uint32_t workLocalSize = 0;
    bool hasOffset = false;
    int32_t kDim = 1;
    RoundMode roundMode = RoundMode::CAST_RINT;
};

inline constexpr AscendQuantConfig ASCEND_QUANT_DEFAULT_CFG{};

namespace detail {

// What may follow AscendQuant's sharedTmpBuffer.
template <class Dst, class Src>
struct QuantForms {
    const LocalTensor<Dst>& dst;
    const LocalTensor<Src>& src;
    const LocalTensor<uint8_t>& scratch;
    const AscendQuantConfig& config;

    void operator()(float scale, float offset, uint32_t count) const { run(scale, offset, 0, 0, count); }
    void operator()(float scale, float offset) const { run(scale, offset, 0, 0, src.GetSize()); }
    void operator()(const LocalTensor<Src>& scale, Src offset, uint32_t channels, uint32_t count) const {
        run(scale, offset, channels, channels, count);
    }
    void operator()(const LocalTensor<Src>& scale, Src offset) const {
        run(scale, offset, scale.GetSize(), scale.GetSize(), src.GetSize());
    }
    void operator()(const LocalTensor<Src>& scale, const LocalTensor<Src>& offset, uint32_t channels,
                    uint32_t offset_channels, uint32_t count) const {
        run(scale, offset, channels, offset_channels, count);
    }
    void operator()(const LocalTensor<Src>& scale, const LocalTensor<Src>& offset) const {
        run(scale, offset, scale.GetSize(), offset.GetSize(), src.GetSize());
    }

    template <class Scale, class Offset>
    void run(const Scale& scale, const Offset& offset, uint32_t channels, uint32_t offset_channels,
             uint32_t count) const {
        const bool is_constant =
            config.calcCount != 0 && config.workLocalSize != 0 && (channels == 0 || config.scaleCount != 0);
        ascrig::api::layers::quantise(rescaling(Rescaler::ascend_quant, dst, src, scratch, scale, offset),
                                      is_constant ? config.scaleCount : channels,
                                      is_constant ? config.scaleCount : offset_channels,
                                      is_constant ? config.calcCount : count);
    }
};

template <class Dst, class Src, class First, class... Rest>
void ascend_quant(const AscendQuantConfig& config, const LocalTensor<Dst>& dst, const LocalTensor<Src>& src,
                  const First& first, const Rest&... rest) {
    if constexpr (std::is_same_v<First, LocalTensor<uint8_t>>) {
        QuantForms<Dst, Src>{dst, src, first, config}(rest...);
    } else {
        QuantForms<Dst, Src>{dst, src, kFrameworkScratch, config}(first, rest...);
    }
}

}  // namespace detail

template <class T, bool isReuseSource = false, const AscendQuantConfig& config = ASCEND_QUANT_DEFAULT_CFG,
          class... Rest>
void AscendQuant(const LocalTensor<int8_t>& dstTensor, const LocalTensor<T>& srcTensor, const Rest&... rest) {
    detail::ascend_quant(config, dstTensor, srcTensor, rest...);
}
template <class dstT, class srcT, bool isReuseSource = false, class... Rest>
void AscendQuant(const LocalTensor<dstT>& dstTensor, const LocalTensor<srcT>& srcTensor, const Rest&... rest) {
    detail::ascend_quant(ASCEND_QUANT_DEFAULT_CFG, dstTensor, srcTensor, rest...);
}

enum class AscendQuantPolicy : int32_t {
    PER_TENSOR,
    PER_CHANNEL,
    PER_TOKEN,
    PER_GROUP,
    PER_CHANNEL_PER_GROUP,
    PER_TOKEN_PER_GROUP
};

struct AscendQuantParam {
    uint32_t m;
    uint32_t n;
    uint32_t calCount;
    uint32_t groupSize = 0;
};

template <class dstT, class srcT, class scaleT, bool isReuseSource, const AscendQuantConfig& config,
          const AscendQuantPolicy& policy, class Offset>
void AscendQuant(const LocalTensor<dstT>& dstTensor, const LocalTensor<srcT>& srcTensor,
                 const LocalTensor<uint8_t>& sharedTmpBuffer, const LocalTensor<scaleT>& scaleTensor,
                 const Offset& offset, const AscendQuantParam& para) {
    ascrig::api::layers::rescale_by_policy(detail::rescaling(detail::Rescaler::ascend_quant, dstTensor, srcTensor,
                                                             sharedTmpBuffer, scaleTensor, offset, config.hasOffset),
                                           {detail::sharing_of(policy), config.kDim, detail::counted_rows(para), para.n,
                                            para.groupSize, static_cast<ascrig::Rounding>(config.roundMode)});
}
template <class dstT, class srcT, class scaleT, bool isReuseSource, const AscendQuantConfig& config,
          const AscendQuantPolicy& policy, class Offset>
void AscendQuant(const LocalTensor<dstT>& dstTensor, const LocalTensor<srcT>& srcTensor,
                 const LocalTensor<scaleT>& scaleTensor, const Offset& offset, const AscendQuantParam& para) {
    AscendQuant<dstT, srcT, scaleT, isReuseSource, config, policy>(dstTensor, srcTensor, detail::kFrameworkScratch,
                                                                   scaleTensor, offset, para);
}

enum class QuantizePolicy : int32_t { PER_TENSOR, PER_CHANNEL, PER_TOKEN, PER_GROUP };

struct QuantizeConfig {
    QuantizePolicy policy;
    bool hasOffset;
    RoundMode roundMode = RoundMode::CAST_RINT;
    int32_t kDim = 1;
};

struct QuantizeParams {
    uint32_t m;
    uint32_t n;
    uint32_t groupSize = 0;
};

template <const QuantizeConfig& config, class DstT, class SrcT, class ScaleT, class OffsetT>
void Quantize(const LocalTensor<DstT>& dstTensor, const LocalTensor<SrcT>& srcTensor,
              const LocalTensor<uint8_t>& sharedTmpBuffer, const ScaleT& scale, const OffsetT& offset,
              const QuantizeParams& params) {
    ascrig::api::layers::rescale_by_policy(detail::rescaling(detail::Rescaler::quantize, dstTensor, srcTensor,
                                                             sharedTmpBuffer, scale, offset, config.hasOffset),
                                           {detail::sharing_of(config.policy), config.kDim, params.m, params.n,
                                            params.groupSize, static_cast<ascrig::Rounding>(config.roundMode)});
}
template <const QuantizeConfig& config, class DstT, class SrcT, class ScaleT, class OffsetT>
void Quantize(const LocalTensor<DstT>& dstTensor, const LocalTensor<SrcT>& srcTensor, const ScaleT& scale,
              const OffsetT& offset, const QuantizeParams& params) {
    Quantize<config>(dstTensor, srcTensor, detail::kFrameworkScratch, scale, offset, params);
}

}  // namespace AscendC
