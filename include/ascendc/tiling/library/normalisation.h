// The scratch sizes and tilings of the normalisations, for the host. Whatever returns false has said why on stderr.
#pragma once

#include <cstdint>

#include "graph/tensor.h"
#include "tiling/library/layer_tilings.h"

namespace AscendC {

// The shape is {B, S, H, H without its padding}.
void GetLayerNormMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool isReuseSource, uint32_t& maxValue,
                               uint32_t& minValue);
void GetLayerNormNDTilingInfo(const ge::Shape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                              bool isReuseSource, tiling::LayerNormTiling& tiling);
void GetLayerNormNDTillingInfo(const ge::Shape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                               bool isReuseSource, tiling::LayerNormTiling& tiling);
void GetLayerNormGradMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool isReuseSource, uint32_t& maxValue,
                                   uint32_t& minValue);
void GetLayerNormGradNDTilingInfo(const ge::Shape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                                  bool isReuseSource, tiling::LayerNormGradTiling& tiling);
inline constexpr auto& GetLayerNormGradBetaMaxMinTmpSize = GetLayerNormGradMaxMinTmpSize;
void GetLayerNormGradBetaNDTilingInfo(const ge::Shape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                                      bool isReuseSource, tiling::LayerNormGradBetaTiling& tiling);

// The shape is {A, R}.
void GetLayerNormMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool isReuseSource, bool isComputeRstd,
                               bool isOnlyOutput, uint32_t& maxValue, uint32_t& minValue);
void GetLayerNormNDTilingInfo(const ge::Shape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                              bool isReuseSource, bool isComputeRstd, tiling::LayerNormSeparateTiling& tiling);
void GetNormalizeMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSizeU, uint32_t typeSizeT, bool isReuseSource,
                               bool isComputeRstd, bool isOnlyOutput, uint32_t& maxValue, uint32_t& minValue);

// The shape is {B, S, H}.
bool GetRmsNormMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, uint32_t& maxValue, uint32_t& minValue,
                             bool isBasicBlock = false);
bool GetRmsNormTilingInfo(const ge::Shape& srcShape, const ge::Shape& originSrcShape, uint32_t stackBufferByteSize,
                          uint32_t typeSize, tiling::RmsNormTiling& tiling, bool isBasicBlock = false);
bool GetDeepNormMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool isReuseSource, bool isBasicBlock,
                              uint32_t& maxValue, uint32_t& minValue);
bool GetDeepNormTilingInfo(const ge::Shape& srcShape, const ge::Shape& originSrcShape, uint32_t stackBufferSize,
                           uint32_t typeSize, bool isReuseSource, bool isBasicBlock, tiling::DeepNormTiling& tiling);
bool GetBatchNormMaxMinTmpSize(const ge::Shape& srcShape, const ge::Shape& originSrcShape, uint32_t typeSize,
                               bool isReuseSource, uint32_t& maxValue, uint32_t& minValue, bool isBasicBlock = false);
bool GetBatchNormNDTilingInfo(const ge::Shape& srcShape, const ge::Shape& originSrcShape, uint32_t stackBufferByteSize,
                              uint32_t typeSize, bool isReuseSource, tiling::BatchNormTiling& tiling,
                              bool isBasicBlock = false);

// The shape is {N, C, H, W}.
void GetGroupNormMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool isReuseSource, uint32_t groupNum,
                               uint32_t& maxValue, uint32_t& minValue);
void GetGroupNormNDTilingInfo(const ge::Shape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                              bool isReuseSource, uint32_t groupNum, tiling::GroupNormTiling& tiling);

void GetWelfordUpdateMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSizeT, uint32_t typeSizeU,
                                   bool isReuseSource, bool isInplace, uint32_t& maxValue, uint32_t& minValue);
void GetWelfordFinalizeMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool isReuseSource,
                                     uint32_t& maxValue, uint32_t& minValue);

}  // namespace AscendC
