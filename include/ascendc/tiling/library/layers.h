// The scratch sizes and tilings of the library's layers, for the host. Whatever returns false has said why on stderr.
#pragma once

#include <cstdint>

#include "adv_api/layers/configs.h"
#include "graph/tensor.h"
#include "graph/types.h"
#include "tiling/library/normalisation.h"
#include "tiling/library/softmax.h"
#include "tiling/platform/platform_ascendc.h"

namespace AscendC {

// Reductions. All that take a pattern need the same.
void GetReduceSumMaxMinTmpSize(const ge::Shape& srcShape, ge::DataType dataType, ReducePattern pattern,
                               bool isSrcInnerPad, bool isReuseSource, uint32_t& maxValue, uint32_t& minValue);
inline constexpr auto& GetReduceMeanMaxMinTmpSize = GetReduceSumMaxMinTmpSize;
inline constexpr auto& GetReduceProdMaxMinTmpSize = GetReduceSumMaxMinTmpSize;
inline constexpr auto& GetReduceMaxMaxMinTmpSize = GetReduceSumMaxMinTmpSize;
inline constexpr auto& GetReduceMinMaxMinTmpSize = GetReduceSumMaxMinTmpSize;
inline constexpr auto& GetReduceAnyMaxMinTmpSize = GetReduceSumMaxMinTmpSize;
inline constexpr auto& GetReduceAllMaxMinTmpSize = GetReduceSumMaxMinTmpSize;
void GetSumMaxMinTmpSize(uint32_t n, uint32_t typeSize, bool isReuseSource, uint32_t& maxSize, uint32_t& minSize);
void GetMeanMaxMinTmpSize(uint32_t n, uint32_t srcTypeSize, uint32_t accTypeSize, bool isReuseSource, uint32_t& maxSize,
                          uint32_t& minSize);
void GetMeanTmpBufferFactorSize(uint32_t typeSize, uint32_t& maxLiveNodeCount, uint32_t& extraBuffer);
void GetReduceXorSumMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool isReuseSource, uint32_t& maxValue,
                                  uint32_t& minValue);

// Sorts.
uint32_t GetConcatTmpSize(const platform_ascendc::PlatformAscendC& ascendcPlatform, uint32_t elemCount,
                          uint32_t dataTypeSize);
uint32_t GetSortTmpSize(const platform_ascendc::PlatformAscendC& ascendcPlatform, uint32_t elemCount,
                        uint32_t dataTypeSize);
void GetSortMaxMinTmpSize(const ge::Shape& srcShape, ge::DataType valueType, ge::DataType indexType, bool isReuseSource,
                          const SortConfig& config, uint32_t& maxValue, uint32_t& minValue);
bool GetTopKMaxMinTmpSize(const platform_ascendc::PlatformAscendC& ascendcPlatform, int32_t inner, int32_t outter,
                          bool isReuseSource, bool isInitIndex, TopKMode mode, bool isLargest, uint32_t dataTypeSize,
                          uint32_t& maxValue, uint32_t& minValue);
bool GetTopKMaxMinTmpSize(int32_t inner, int32_t outter, int32_t k, bool isReuseSource, bool isInitIndex, TopKMode mode,
                          bool isLargest, ge::DataType dataType, const TopKConfig& config, uint32_t& maxValue,
                          uint32_t& minValue);
bool TopKTilingFunc(const platform_ascendc::PlatformAscendC& ascendcPlatform, int32_t inner, int32_t outter, int32_t k,
                    uint32_t dataTypeSize, bool isInitIndex, TopKMode mode, bool isLargest,
                    tiling::TopkTiling& topKTiling);

// Quantisation.
void GetAscendQuantMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, uint32_t& maxValue, uint32_t& minValue);
void GetAscendQuantTmpBufferFactorSize(uint32_t& maxLiveNodeCount, uint32_t& extraBuf);
void GetAscendDequantMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, uint32_t& maxValue,
                                   uint32_t& minValue);
void GetAscendDequantTmpBufferFactorSize(const ge::Shape& srcShape, uint32_t& maxLiveNodeCount, uint32_t& extraBuf);
void GetAscendAntiQuantMaxMinTmpSize(const ge::Shape& srcShape, const ge::Shape& scaleShape, bool isTranspose,
                                     ge::DataType inputDataType, ge::DataType outputDataType, uint32_t& maxValue,
                                     uint32_t& minValue);
uint32_t GetAscendAntiQuantMaxTmpSize(const ge::Shape& srcShape, const ge::Shape& scaleShape, bool isTranspose,
                                      ge::DataType inputDataType, ge::DataType outputDataType);
uint32_t GetAscendAntiQuantMinTmpSize(const ge::Shape& srcShape, const ge::Shape& scaleShape, bool isTranspose,
                                      ge::DataType inputDataType, ge::DataType outputDataType);
void GetAscendAntiQuantTmpBufferFactorSize(const ge::Shape& srcShape, const ge::Shape& scaleShape, bool isTranspose,
                                           ge::DataType inputDataType, ge::DataType outputDataType,
                                           uint32_t& maxLiveNodeCount, uint32_t& extraBuf);
inline constexpr auto& GetQuantizeMaxMinTmpSize = GetAscendQuantMaxMinTmpSize;
inline constexpr auto& GetQuantizeTmpBufferFactorSize = GetAscendQuantTmpBufferFactorSize;
inline constexpr auto& GetDequantizeMaxMinTmpSize = GetAscendDequantMaxMinTmpSize;
inline constexpr auto& GetDequantizeTmpBufferFactorSize = GetAscendDequantTmpBufferFactorSize;
inline constexpr auto& GetAntiQuantizeMaxMinTmpSize = GetAscendAntiQuantMaxMinTmpSize;
void GetAntiQuantizeTmpBufferFactorSize(const ge::Shape& srcShape, const ge::Shape& scaleShape,
                                        ge::DataType inputDataType, ge::DataType outputDataType,
                                        uint32_t& maxLiveNodeCount, uint32_t& extraBuf);

// Filters and indices.
void GetDropOutMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool isReuseSource, uint32_t& maxValue,
                             uint32_t& minValue);
uint32_t GetDropOutMaxTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool isReuseSource);
uint32_t GetDropOutMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool isReuseSource);
void GetSelectMaxMinTmpSize(const ge::Shape& src0Shape, const ge::Shape& src1Shape, uint32_t srcTypeSize,
                            const ge::Shape& maskShape, uint32_t maskTypeSize, bool isReuseMask, uint32_t& maxValue,
                            uint32_t& minValue);
uint32_t GetSelectMaxTmpSize(const ge::Shape& src0Shape, const ge::Shape& src1Shape, uint32_t srcTypeSize,
                             const ge::Shape& maskShape, uint32_t maskTypeSize, bool isReuseMask);
uint32_t GetSelectMinTmpSize(const ge::Shape& src0Shape, const ge::Shape& src1Shape, uint32_t srcTypeSize,
                             const ge::Shape& maskShape, uint32_t maskTypeSize, bool isReuseMask);
inline constexpr auto& GetSelectWithBytesMaskMaxMinTmpSize = GetSelectMaxMinTmpSize;
inline constexpr auto& GetSelectWithBytesMaskMaxTmpSize = GetSelectMaxTmpSize;
inline constexpr auto& GetSelectWithBytesMaskMinTmpSize = GetSelectMinTmpSize;
inline void GetArangeMaxMinTmpSize(uint32_t& maxValue, uint32_t& minValue) { maxValue = minValue = 0; }
inline constexpr auto& GetArithProgressionMaxMinTmpSize = GetArangeMaxMinTmpSize;

// Changes of layout.
void GetBroadCastMaxMinTmpSize(const platform_ascendc::PlatformAscendC& ascendcPlatform, const ge::Shape& srcShape,
                               const ge::Shape& dstShape, uint32_t typeSize, bool isReuseSource, uint32_t& maxValue,
                               uint32_t& minValue);
void GetPadMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, uint32_t& maxValue, uint32_t& minValue);
void PadTilingFunc(const ge::Shape& srcShape, const ge::Shape& oriSrcShape, uint32_t stackBufferSize, uint32_t typeSize,
                   tiling::PadTiling& tiling);
void GetUnPadMaxMinTmpSize(const platform_ascendc::PlatformAscendC& ascendcPlatform, const ge::Shape& srcShape,
                           uint32_t typeSize, uint32_t& maxValue, uint32_t& minValue);
void UnPadTilingFunc(const ge::Shape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                     tiling::UnPadTiling& tiling);
void GetTransposeMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, uint32_t transposeTypeIn,
                               uint32_t& maxValue, uint32_t& minValue);
void GetTransposeTilingInfo(const ge::Shape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                            uint32_t transposeTypeIn, tiling::ConfusionTransposeTiling& tiling);
inline constexpr auto& GetConfusionTransposeMaxMinTmpSize = GetTransposeMaxMinTmpSize;
inline constexpr auto& GetConfusionTransposeTilingInfo = GetTransposeTilingInfo;
void GetConfusionTransposeOnlyTilingInfo(const ge::Shape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                                         tiling::ConfusionTransposeTiling& tiling);
bool GetTransDataMaxMinTmpSize(const platform_ascendc::PlatformAscendC& platform, const ge::Shape& srcShape,
                               const ge::Shape& dstShape, ge::DataType dataType, const TransDataConfig& config,
                               uint32_t& maxValue, uint32_t& minValue);

}  // namespace AscendC
