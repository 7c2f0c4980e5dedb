// The scratch sizes and tilings of the softmax functions, for the host.
#pragma once

#include <cstdint>

#include "graph/tensor.h"
#include "tiling/library/layer_tilings.h"

namespace AscendC {

uint32_t GetSoftMaxMaxTmpSize(const ge::Shape& srcShape, uint32_t dataTypeSize, bool isReuseSource);
uint32_t GetSoftMaxMinTmpSize(const ge::Shape& srcShape, uint32_t dataTypeSize, bool isReuseSource);
void SoftMaxTilingFunc(const ge::Shape& srcShape, uint32_t dataTypeSize, uint32_t localWorkSpaceSize,
                       tiling::SoftMaxTiling& softmaxTiling);

inline constexpr auto& GetLogSoftMaxMaxTmpSize = GetSoftMaxMaxTmpSize;
inline constexpr auto& GetLogSoftMaxMinTmpSize = GetSoftMaxMinTmpSize;
void LogSoftMaxTilingFunc(const ge::Shape& srcShape, uint32_t dataTypeSize, uint32_t localWorkSpaceSize,
                          tiling::LogSoftMaxTiling& softmaxTiling);

uint32_t GetSoftMaxFlashMaxTmpSize(const ge::Shape& srcShape, uint32_t dataTypeSize, bool isUpdate, bool isReuseSource);
uint32_t GetSoftMaxFlashMinTmpSize(const ge::Shape& srcShape, uint32_t dataTypeSize, bool isUpdate, bool isReuseSource);
void SoftMaxFlashTilingFunc(const ge::Shape& srcShape, uint32_t dataTypeSize, uint32_t localWorkSpaceSize,
                            tiling::SoftMaxTiling& softmaxFlashTiling, bool isUpdate = false);

uint32_t GetSoftMaxFlashV2MaxTmpSize(const ge::Shape& srcShape, uint32_t dataTypeSize1, uint32_t dataTypeSize2,
                                     bool isUpdate, bool isBasicBlock = false, bool isFlashOutputBrc = false);
uint32_t GetSoftMaxFlashV2MinTmpSize(const ge::Shape& srcShape, uint32_t dataTypeSize1, uint32_t dataTypeSize2,
                                     bool isUpdate, bool isBasicBlock = false, bool isFlashOutputBrc = false);
void SoftMaxFlashV2TilingFunc(const ge::Shape& srcShape, uint32_t dataTypeSize1, uint32_t dataTypeSize2,
                              uint32_t localWorkSpaceSize, tiling::SoftMaxTiling& softmaxFlashTiling, bool isUpdate,
                              bool isBasicBlock = false, bool isFlashOutputBrc = false);

void GetSoftMaxFlashV3MaxMinTmpSize(const ge::Shape& srcShape, uint32_t dataTypeSize1, uint32_t dataTypeSize2,
                                    uint32_t& maxValue, uint32_t& minValue, bool isUpdate, bool isBasicBlock = false);
void SoftMaxFlashV3TilingFunc(const ge::Shape& srcShape, uint32_t dataTypeSize1, uint32_t dataTypeSize2,
                              uint32_t localWorkSpaceSize, tiling::SoftMaxTiling& softmaxFlashV3Tiling, bool isUpdate,
                              bool isBasicBlock = false);

uint32_t GetSoftMaxGradMaxTmpSize(const ge::Shape& srcShape, uint32_t dataTypeSize, bool isFront, bool isReuseSource);
uint32_t GetSoftMaxGradMinTmpSize(const ge::Shape& srcShape, uint32_t dataTypeSize, bool isFront, bool isReuseSource);
void SoftMaxGradTilingFunc(const ge::Shape& srcShape, uint32_t dataTypeSize, uint32_t localWorkSpaceSize,
                           tiling::SoftMaxTiling& softmaxGradTiling, bool isFront = false);

bool IsBasicBlockInSoftMax(const tiling::SoftMaxTiling& tiling, uint32_t dataTypeSize = 2);

}  // namespace AscendC
