// The layers that are neither a softmax nor a normalisation.
#include <fmt/core.h>

#include <algorithm>

#include "runtime/layers/host.h"
#include "tiling/library/layers.h"

namespace AscendC {
namespace {

using namespace ascrig::runtime::layers;
namespace api = ascrig::api::layers;
namespace scratch = api::layer_scratch;
using platform_ascendc::PlatformAscendC;

constexpr int32_t kRunLength = 32;
constexpr int32_t kLongestMergedRow = 4096;

ScratchNeed detour(const char* api_name, const ge::Shape& shape, uint64_t element) {
    return scratch::detour(architecture(), count_of(api_name, shape), element);
}

// How many times the source's bytes a detour through `element` takes.
void give_factor(uint32_t element, uint32_t source_element, uint32_t& factor, uint32_t& extra) {
    factor = architecture().has_register_api ? 0 : (element + source_element - 1) / source_element;
    extra = 0;
}

bool is_sortable(const char* api_name, int32_t inner, int32_t outter, TopKMode mode, bool uses_radix) {
    const int32_t longest = mode == TopKMode::TOPK_NSMALL ? kRunLength : uses_radix ? INT32_MAX : kLongestMergedRow;
    if (outter < 0) return decline(api_name, fmt::format("outter is {}", outter));
    if (inner > 0 && inner <= longest && (uses_radix || inner % kRunLength == 0)) return true;
    return decline(api_name, fmt::format("inner is {}, and must be a multiple of 32 from 32 to {}", inner, longest));
}

bool give_top(int32_t inner, int32_t outter, TopKMode mode, const api::SortForm& form, uint32_t& most,
              uint32_t& least) {
    if (!is_sortable("GetTopKMaxMinTmpSize", inner, outter, mode, form.uses_radix)) return false;
    give(scratch::top(form, {static_cast<uint64_t>(outter), static_cast<uint64_t>(inner)},
                      mode == TopKMode::TOPK_NSMALL),
         most, least);
    return true;
}

api::HeadShape head_shape(const char* api_name, const ge::Shape& shape, uint32_t kind) {
    const bool has_heads = kind >= api::kHeadsInwardToNd && kind < api::kMatrixOfBlocks;
    const bool swaps = kind >= api::kSwapLastTwo && kind < api::kInterleaveToNz;
    if (!has_heads && !swaps && kind != api::kMatrixOfBlocks && kind != api::kInterleaveToNz) {
        refuse(api_name, fmt::format("transposeTypeIn is {}, and must be 1 to 7, or 13 to 16", kind));
    }
    std::vector<uint32_t> lengths = lengths_of(api_name, shape, has_heads ? 4 : 2, has_heads ? 4 : swaps ? 3 : 2);
    lengths.insert(lengths.begin(), 4 - lengths.size(), 1);
    return {lengths[0], lengths[1], lengths[2], lengths[3]};
}

}  // namespace

void GetReduceSumMaxMinTmpSize(const ge::Shape& srcShape, ge::DataType dataType, ReducePattern pattern,
                               bool /*isSrcInnerPad*/, bool isReuseSource, uint32_t& maxValue, uint32_t& minValue) {
    constexpr const char* kName = "the scratch size of a reduction";
    if (pattern != ReducePattern::AR && pattern != ReducePattern::RA) refuse(kName, "the pattern must be AR or RA");
    give(scratch::pattern_reduction(architecture(), matrix_of(kName, srcShape), element_bytes(kName, dataType),
                                    pattern == ReducePattern::RA, isReuseSource),
         maxValue, minValue);
}

void GetSumMaxMinTmpSize(uint32_t n, uint32_t typeSize, bool isReuseSource, uint32_t& maxSize, uint32_t& minSize) {
    GetMeanMaxMinTmpSize(n, typeSize, typeSize, isReuseSource, maxSize, minSize);
}

void GetMeanMaxMinTmpSize(uint32_t n, uint32_t srcTypeSize, uint32_t accTypeSize, bool /*isReuseSource*/,
                          uint32_t& maxSize, uint32_t& minSize) {
    give(scratch::row_sums(architecture(), n, srcTypeSize, accTypeSize), maxSize, minSize);
}

// A widened row, and its repeats' sums.
void GetMeanTmpBufferFactorSize(uint32_t typeSize, uint32_t& maxLiveNodeCount, uint32_t& extraBuffer) {
    maxLiveNodeCount = typeSize < sizeof(float) ? 3 : 1;
    extraBuffer = 0;
}

void GetReduceXorSumMaxMinTmpSize(const ge::Shape& srcShape, uint32_t /*typeSize*/, bool isReuseSource,
                                  uint32_t& maxValue, uint32_t& minValue) {
    give(scratch::xor_sum(architecture(), count_of(__func__, srcShape), isReuseSource), maxValue, minValue);
}

uint32_t GetConcatTmpSize(const PlatformAscendC&, uint32_t, uint32_t) { return buffer_bytes(0); }

uint32_t GetSortTmpSize(const PlatformAscendC&, uint32_t elemCount, uint32_t /*dataTypeSize*/) {
    return buffer_bytes(scratch::full_sort(elemCount).least);
}

void GetSortMaxMinTmpSize(const ge::Shape& srcShape, ge::DataType valueType, ge::DataType /*indexType*/,
                          bool isReuseSource, const SortConfig& config, uint32_t& maxValue, uint32_t& minValue) {
    give(scratch::sort({config.type == SortType::RADIX_SORT, config.isDescend, isReuseSource},
                       count_of(__func__, srcShape), element_bytes(__func__, valueType)),
         maxValue, minValue);
}

bool GetTopKMaxMinTmpSize(const PlatformAscendC&, int32_t inner, int32_t outter, bool isReuseSource,
                          bool /*isInitIndex*/, TopKMode mode, bool isLargest, uint32_t /*dataTypeSize*/,
                          uint32_t& maxValue, uint32_t& minValue) {
    return give_top(inner, outter, mode, {false, isLargest, isReuseSource}, maxValue, minValue);
}

bool GetTopKMaxMinTmpSize(int32_t inner, int32_t outter, int32_t /*k*/, bool isReuseSource, bool /*isInitIndex*/,
                          TopKMode mode, bool isLargest, ge::DataType /*dataType*/, const TopKConfig& config,
                          uint32_t& maxValue, uint32_t& minValue) {
    return give_top(inner, outter, mode, {config.algo == TopKAlgo::RADIX_SELECT, isLargest, isReuseSource}, maxValue,
                    minValue);
}

// TopK itself takes its shape from TopKInfo.
bool TopKTilingFunc(const PlatformAscendC&, int32_t inner, int32_t outter, int32_t k, uint32_t /*dataTypeSize*/,
                    bool /*isInitIndex*/, TopKMode mode, bool /*isLargest*/, tiling::TopkTiling& topKTiling) {
    if (!is_sortable(__func__, inner, outter, mode, false)) return false;
    if (k < 1 || k > inner) return decline(__func__, fmt::format("k is {}, and must be from 1 to {}", k, inner));
    topKTiling = {};
    topKTiling.allDataSize = static_cast<int32_t>(int64_t{inner} * outter);
    topKTiling.sortRepeat = inner / kRunLength;
    topKTiling.kAlignFourBytes = ascrig::round_up(k, ascrig::kBlockBytes / sizeof(uint32_t));
    topKTiling.kAlignTwoBytes = ascrig::round_up(k, ascrig::kBlockBytes / sizeof(uint16_t));
    return true;
}

void GetAscendQuantMaxMinTmpSize(const ge::Shape& srcShape, uint32_t /*typeSize*/, uint32_t& maxValue,
                                 uint32_t& minValue) {
    give(detour(__func__, srcShape, sizeof(uint16_t)), maxValue, minValue);
}

void GetAscendQuantTmpBufferFactorSize(uint32_t& maxLiveNodeCount, uint32_t& extraBuf) {
    give_factor(sizeof(uint16_t), sizeof(uint16_t), maxLiveNodeCount, extraBuf);
}

void GetAscendDequantMaxMinTmpSize(const ge::Shape& srcShape, uint32_t /*typeSize*/, uint32_t& maxValue,
                                   uint32_t& minValue) {
    give(detour(__func__, srcShape, sizeof(float)), maxValue, minValue);
}

void GetAscendDequantTmpBufferFactorSize(const ge::Shape&, uint32_t& maxLiveNodeCount, uint32_t& extraBuf) {
    give_factor(sizeof(float), sizeof(int32_t), maxLiveNodeCount, extraBuf);
}

void GetAscendAntiQuantMaxMinTmpSize(const ge::Shape& srcShape, const ge::Shape&, bool, ge::DataType,
                                     ge::DataType outputDataType, uint32_t& maxValue, uint32_t& minValue) {
    give(detour(__func__, srcShape, outputDataType == ge::DT_FLOAT16 ? 0 : sizeof(float)), maxValue, minValue);
}

uint32_t GetAscendAntiQuantMaxTmpSize(const ge::Shape& srcShape, const ge::Shape&, bool, ge::DataType,
                                      ge::DataType outputDataType) {
    return buffer_bytes(detour(__func__, srcShape, outputDataType == ge::DT_FLOAT16 ? 0 : sizeof(float)).most);
}

uint32_t GetAscendAntiQuantMinTmpSize(const ge::Shape& srcShape, const ge::Shape&, bool, ge::DataType,
                                      ge::DataType outputDataType) {
    return buffer_bytes(detour(__func__, srcShape, outputDataType == ge::DT_FLOAT16 ? 0 : sizeof(float)).least);
}

void GetAscendAntiQuantTmpBufferFactorSize(const ge::Shape&, const ge::Shape&, bool, ge::DataType,
                                           ge::DataType outputDataType, uint32_t& maxLiveNodeCount,
                                           uint32_t& extraBuf) {
    give_factor(outputDataType == ge::DT_FLOAT16 ? 0 : sizeof(float), sizeof(int8_t), maxLiveNodeCount, extraBuf);
}

void GetAntiQuantizeTmpBufferFactorSize(const ge::Shape& srcShape, const ge::Shape& scaleShape,
                                        ge::DataType inputDataType, ge::DataType outputDataType,
                                        uint32_t& maxLiveNodeCount, uint32_t& extraBuf) {
    GetAscendAntiQuantTmpBufferFactorSize(srcShape, scaleShape, false, inputDataType, outputDataType, maxLiveNodeCount,
                                          extraBuf);
}

// The shape is {firstAxis, srcLastAxis, maskLastAxis}, or that of the source.
void GetDropOutMaxMinTmpSize(const ge::Shape& srcShape, uint32_t /*typeSize*/, bool /*isReuseSource*/,
                             uint32_t& maxValue, uint32_t& minValue) {
    const uint64_t count =
        srcShape.GetDimNum() == 3 ? matrix_of(__func__, srcShape).rows : count_of(__func__, srcShape);
    give(scratch::detour(architecture(), count, sizeof(uint16_t)), maxValue, minValue);
}

uint32_t GetDropOutMaxTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool isReuseSource) {
    uint32_t most = 0;
    uint32_t least = 0;
    GetDropOutMaxMinTmpSize(srcShape, typeSize, isReuseSource, most, least);
    return most;
}

uint32_t GetDropOutMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool isReuseSource) {
    return std::min<uint32_t>(GetDropOutMaxTmpSize(srcShape, typeSize, isReuseSource), ascrig::kRepeatBytes);
}

void GetSelectMaxMinTmpSize(const ge::Shape& src0Shape, const ge::Shape& src1Shape, uint32_t, const ge::Shape&,
                            uint32_t, bool, uint32_t& maxValue, uint32_t& minValue) {
    const uint64_t count = std::max(count_of(__func__, src0Shape), count_of(__func__, src1Shape));
    give(scratch::detour(architecture(), count, sizeof(uint16_t)), maxValue, minValue);
}

uint32_t GetSelectMaxTmpSize(const ge::Shape& src0Shape, const ge::Shape& src1Shape, uint32_t srcTypeSize,
                             const ge::Shape& maskShape, uint32_t maskTypeSize, bool isReuseMask) {
    uint32_t most = 0;
    uint32_t least = 0;
    GetSelectMaxMinTmpSize(src0Shape, src1Shape, srcTypeSize, maskShape, maskTypeSize, isReuseMask, most, least);
    return most;
}

uint32_t GetSelectMinTmpSize(const ge::Shape& src0Shape, const ge::Shape& src1Shape, uint32_t srcTypeSize,
                             const ge::Shape& maskShape, uint32_t maskTypeSize, bool isReuseMask) {
    return std::min<uint32_t>(
        GetSelectMaxTmpSize(src0Shape, src1Shape, srcTypeSize, maskShape, maskTypeSize, isReuseMask),
        ascrig::kRepeatBytes);
}

void GetBroadCastMaxMinTmpSize(const PlatformAscendC&, const ge::Shape& srcShape, const ge::Shape& dstShape,
                               uint32_t typeSize, bool /*isReuseSource*/, uint32_t& maxValue, uint32_t& minValue) {
    const std::vector<uint32_t> source = lengths_of(__func__, srcShape, 1, SIZE_MAX);
    give(scratch::broadcast(architecture(), lengths_of(__func__, dstShape, source.size(), source.size()), source,
                            typeSize),
         maxValue, minValue);
}

void GetPadMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, uint32_t& maxValue, uint32_t& minValue) {
    give(scratch::pad(architecture(), matrix_of(__func__, srcShape).columns * typeSize), maxValue, minValue);
}

void PadTilingFunc(const ge::Shape& srcShape, const ge::Shape& oriSrcShape, uint32_t, uint32_t,
                   tiling::PadTiling& tiling) {
    const std::vector<uint32_t> padded = lengths_of(__func__, srcShape, 2, 2);
    const std::vector<uint32_t> original = lengths_of(__func__, oriSrcShape, 2, 2);
    tiling = {padded[0], padded[1], original[0], original[1]};
}

void GetUnPadMaxMinTmpSize(const PlatformAscendC&, const ge::Shape&, uint32_t, uint32_t& maxValue, uint32_t& minValue) {
    give({}, maxValue, minValue);
}

void UnPadTilingFunc(const ge::Shape& srcShape, uint32_t, uint32_t, tiling::UnPadTiling& tiling) {
    const std::vector<uint32_t> lengths = lengths_of(__func__, srcShape, 2, 2);
    tiling = {lengths[0], lengths[1]};
}

void GetTransposeMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, uint32_t transposeTypeIn,
                               uint32_t& maxValue, uint32_t& minValue) {
    give(scratch::transposition(architecture(), transposeTypeIn, head_shape(__func__, srcShape, transposeTypeIn),
                                typeSize),
         maxValue, minValue);
}

void GetTransposeTilingInfo(const ge::Shape& srcShape, uint32_t /*stackBufferSize*/, uint32_t typeSize,
                            uint32_t transposeTypeIn, tiling::ConfusionTransposeTiling& tiling) {
    const api::HeadShape shape = head_shape(__func__, srcShape, transposeTypeIn);
    tiling = {ascrig::kBlockBytes / element_bytes(__func__, typeSize), shape.rows, shape.columns};
    tiling.param6 = shape.batches;
    tiling.param7 = shape.heads;
}

void GetConfusionTransposeOnlyTilingInfo(const ge::Shape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                                         tiling::ConfusionTransposeTiling& tiling) {
    GetTransposeTilingInfo(srcShape, stackBufferSize, typeSize, api::kMatrixOfBlocks, tiling);
}

bool GetTransDataMaxMinTmpSize(const PlatformAscendC&, const ge::Shape& srcShape, const ge::Shape& dstShape,
                               ge::DataType /*dataType*/, const TransDataConfig& config, uint32_t& maxValue,
                               uint32_t& minValue) {
    const bool starts_plain = config.srcFormat == DataFormat::NCDHW;
    const DataFormat other = starts_plain ? config.dstFormat : config.srcFormat;
    if ((!starts_plain && config.dstFormat != DataFormat::NCDHW) ||
        (other != DataFormat::FRACTAL_Z_3D && other != DataFormat::NDC1HWC0)) {
        return decline(__func__, "TransData converts between NCDHW and FRACTAL_Z_3D or NDC1HWC0");
    }
    const ge::Shape& plain = starts_plain ? srcShape : dstShape;
    if (const std::string fault = fault_of(plain, 5, 5); !fault.empty()) return decline(__func__, fault);
    give(scratch::volume(architecture(),
                         {plain.GetDim(0), plain.GetDim(1), plain.GetDim(2), plain.GetDim(3), plain.GetDim(4)}),
         maxValue, minValue);
    return true;
}

}  // namespace AscendC
