#include "tiling/library/softmax.h"

#include "adv_api/layers/softmax_tiling.h"
#include "runtime/layers/host.h"

namespace AscendC {
namespace {

using namespace ascrig::runtime::layers;
using ascrig::api::layers::SoftmaxKind;

constexpr const char* kName = "a softmax tiling function";
constexpr uint32_t kLongestBasicBlock = 2047;

ScratchNeed need_of(SoftmaxKind kind, const ge::Shape& shape, uint32_t element) {
    return ascrig::api::layers::layer_scratch::softmax(architecture(), kind, matrix_of(kName, shape), element);
}

template <class Tiling = tiling::SoftMaxTiling>
Tiling split(SoftmaxKind kind, const ge::Shape& shape, uint32_t element, uint32_t statistic_columns,
             uint32_t scratch_bytes) {
    const ascrig::api::layers::Size size = matrix_of(kName, shape);
    return detail::split_softmax<Tiling>(size.rows, size.columns, statistic_columns,
                                         need_of(kind, shape, element).least, scratch_bytes);
}

}  // namespace

using detail::elements_in_block;

uint32_t GetSoftMaxMaxTmpSize(const ge::Shape& srcShape, uint32_t dataTypeSize, bool /*isReuseSource*/) {
    return buffer_bytes(need_of(SoftmaxKind::plain, srcShape, dataTypeSize).most);
}

uint32_t GetSoftMaxMinTmpSize(const ge::Shape& srcShape, uint32_t dataTypeSize, bool /*isReuseSource*/) {
    return buffer_bytes(need_of(SoftmaxKind::plain, srcShape, dataTypeSize).least);
}

void SoftMaxTilingFunc(const ge::Shape& srcShape, uint32_t dataTypeSize, uint32_t localWorkSpaceSize,
                       tiling::SoftMaxTiling& softmaxTiling) {
    softmaxTiling =
        split(SoftmaxKind::plain, srcShape, dataTypeSize, elements_in_block(dataTypeSize), localWorkSpaceSize);
}

void LogSoftMaxTilingFunc(const ge::Shape& srcShape, uint32_t dataTypeSize, uint32_t localWorkSpaceSize,
                          tiling::LogSoftMaxTiling& softmaxTiling) {
    softmaxTiling = split<tiling::LogSoftMaxTiling>(SoftmaxKind::logarithmic, srcShape, dataTypeSize,
                                                    elements_in_block(dataTypeSize), localWorkSpaceSize);
}

uint32_t GetSoftMaxFlashMaxTmpSize(const ge::Shape& srcShape, uint32_t dataTypeSize, bool /*isUpdate*/,
                                   bool isReuseSource) {
    return GetSoftMaxMaxTmpSize(srcShape, dataTypeSize, isReuseSource);
}

uint32_t GetSoftMaxFlashMinTmpSize(const ge::Shape& srcShape, uint32_t dataTypeSize, bool /*isUpdate*/,
                                   bool isReuseSource) {
    return GetSoftMaxMinTmpSize(srcShape, dataTypeSize, isReuseSource);
}

void SoftMaxFlashTilingFunc(const ge::Shape& srcShape, uint32_t dataTypeSize, uint32_t localWorkSpaceSize,
                            tiling::SoftMaxTiling& softmaxFlashTiling, bool /*isUpdate*/) {
    SoftMaxTilingFunc(srcShape, dataTypeSize, localWorkSpaceSize, softmaxFlashTiling);
}

uint32_t GetSoftMaxFlashV2MaxTmpSize(const ge::Shape& srcShape, uint32_t dataTypeSize1, uint32_t, bool, bool, bool) {
    return buffer_bytes(need_of(SoftmaxKind::flash_v2, srcShape, dataTypeSize1).most);
}

uint32_t GetSoftMaxFlashV2MinTmpSize(const ge::Shape& srcShape, uint32_t dataTypeSize1, uint32_t, bool, bool, bool) {
    return buffer_bytes(need_of(SoftmaxKind::flash_v2, srcShape, dataTypeSize1).least);
}

void SoftMaxFlashV2TilingFunc(const ge::Shape& srcShape, uint32_t dataTypeSize1, uint32_t dataTypeSize2,
                              uint32_t localWorkSpaceSize, tiling::SoftMaxTiling& softmaxFlashTiling, bool /*isUpdate*/,
                              bool /*isBasicBlock*/, bool isFlashOutputBrc) {
    softmaxFlashTiling = split(SoftmaxKind::flash_v2, srcShape, dataTypeSize1,
                               isFlashOutputBrc ? 1 : elements_in_block(dataTypeSize2), localWorkSpaceSize);
}

void GetSoftMaxFlashV3MaxMinTmpSize(const ge::Shape& srcShape, uint32_t dataTypeSize1, uint32_t /*dataTypeSize2*/,
                                    uint32_t& maxValue, uint32_t& minValue, bool /*isUpdate*/, bool /*isBasicBlock*/) {
    give(need_of(SoftmaxKind::flash_v3, srcShape, dataTypeSize1), maxValue, minValue);
}

void SoftMaxFlashV3TilingFunc(const ge::Shape& srcShape, uint32_t dataTypeSize1, uint32_t dataTypeSize2,
                              uint32_t localWorkSpaceSize, tiling::SoftMaxTiling& softmaxFlashV3Tiling,
                              bool /*isUpdate*/, bool /*isBasicBlock*/) {
    softmaxFlashV3Tiling =
        split(SoftmaxKind::flash_v3, srcShape, dataTypeSize1, elements_in_block(dataTypeSize2), localWorkSpaceSize);
}

uint32_t GetSoftMaxGradMaxTmpSize(const ge::Shape& srcShape, uint32_t dataTypeSize, bool, bool) {
    return buffer_bytes(need_of(SoftmaxKind::gradient, srcShape, dataTypeSize).most);
}

uint32_t GetSoftMaxGradMinTmpSize(const ge::Shape& srcShape, uint32_t dataTypeSize, bool, bool) {
    return buffer_bytes(need_of(SoftmaxKind::gradient, srcShape, dataTypeSize).least);
}

void SoftMaxGradTilingFunc(const ge::Shape& srcShape, uint32_t dataTypeSize, uint32_t localWorkSpaceSize,
                           tiling::SoftMaxTiling& softmaxGradTiling, bool /*isFront*/) {
    softmaxGradTiling =
        split(SoftmaxKind::gradient, srcShape, dataTypeSize, elements_in_block(dataTypeSize), localWorkSpaceSize);
}

bool IsBasicBlockInSoftMax(const tiling::SoftMaxTiling& tiling, uint32_t dataTypeSize) {
    return tiling.splitM % detail::kBasicBlockRows == 0 && tiling.tailM % detail::kBasicBlockRows == 0 &&
           tiling.srcK % detail::kBasicBlockColumns == 0 && tiling.srcK <= kLongestBasicBlock &&
           tiling.srcK * dataTypeSize >= ascrig::kRepeatBytes;
}

}  // namespace AscendC
