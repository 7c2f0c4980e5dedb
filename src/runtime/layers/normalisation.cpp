// Of a tiling, only the shape and the size of its rounds are filled in.
#include "tiling/library/normalisation.h"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/layers/host.h"

namespace AscendC {
namespace {

using namespace ascrig::runtime::layers;
namespace api = ascrig::api::layers;
using api::Norm;
using api::NormShape;

constexpr uint32_t kBasicBlockRows = 8;
constexpr uint32_t kBasicBlockColumns = 64;
constexpr uint32_t kLongestRow = 2040;  // of a basic block, and of any DeepNorm
constexpr uint32_t kBlockFloats = ascrig::kBlockBytes / sizeof(float);

// `shape.rows_at_once` is all of its units.
struct Work {
    Norm kind;
    NormShape shape;
    uint32_t element;
    uint32_t batches = 1;

    ScratchNeed need() const { return api::layer_scratch::norm(architecture(), kind, shape, element); }

    uint32_t units_in(uint32_t scratch_bytes) const {
        const uint64_t unit = need().least == 0 ? 0 : api::layer_scratch::norm_unit_bytes(kind, shape, element);
        const uint64_t fitting =
            unit == 0 ? UINT32_MAX
                      : (std::max<uint32_t>(scratch_bytes, ascrig::kBlockBytes) - ascrig::kBlockBytes) / unit;
        return std::max<uint64_t>(std::min<uint64_t>(fitting, shape.rows_at_once), 1);
    }

    template <class Tiling>
    Tiling tiling() const {
        Tiling result;
        result.bLength = batches;
        result.sLength = batches == 0 ? 0 : shape.rows / batches;
        result.hLength = shape.stride;
        result.originalHLength = shape.columns;
        return result;
    }

    // The fields that LayerNormTiling and DeepNormTiling share.
    template <class Tiling>
    Tiling tiling_in_rounds(uint32_t scratch_bytes) const {
        auto result = tiling<Tiling>();
        result.meanVarSize = shape.rows;
        result.inputXSize = shape.rows * shape.stride;
        result.tmpBufSize = scratch_bytes / sizeof(float);
        result.bsCurLength = result.meanVarRoundSize = units_in(scratch_bytes);
        result.bshCurLength = result.inputRoundSize = result.bsCurLength * shape.stride;
        result.loopRound = shape.rows / result.bsCurLength;
        result.meanVarTailSize = shape.rows % result.bsCurLength;
        result.inputTailSize = result.meanVarTailSize * shape.stride;
        result.lastDimValueBack = 1 / static_cast<float>(shape.columns);
        return result;
    }
};

uint32_t whole_blocks(const char* api_name, uint64_t count, uint32_t element) {
    return ascrig::round_up(count, ascrig::kBlockBytes / element_bytes(api_name, element));
}

// {B, S, H}, and perhaps H without its padding.
Work of_tokens(const char* api_name, Norm kind, const ge::Shape& shape, uint32_t element) {
    const std::vector<uint32_t> lengths = lengths_of(api_name, shape, 3, 4);
    const auto rows = static_cast<uint32_t>(api::product_of({lengths[0], lengths[1]}));
    return {kind, {rows, lengths[2], lengths.back(), rows}, element, lengths[0]};
}

Work of_rows(const char* api_name, Norm kind, const ge::Shape& shape, uint32_t element) {
    const std::vector<uint32_t> lengths = lengths_of(api_name, shape, 2, 2);
    return {kind, {lengths[0], whole_blocks(api_name, lengths[1], element), lengths[1], lengths[0]}, element};
}

Work of_groups(const char* api_name, const ge::Shape& shape, uint32_t element, uint32_t groups) {
    const std::vector<uint32_t> lengths = lengths_of(api_name, shape, 4, 4);
    const uint32_t channels = lengths[1];
    if (groups == 0 || channels % groups != 0) {
        refuse(api_name, fmt::format("groupNum is {}, and must divide the {} channels", groups, channels));
    }
    const auto plane = static_cast<uint32_t>(api::product_of({lengths[2], lengths[3]}));
    return {Norm::group,
            {uint64_t{lengths[0]} * channels, whole_blocks(api_name, plane, element), plane, lengths[0] * groups,
             channels / groups, channels},
            element,
            lengths[0]};
}

// For the functions that can decline. On failure `work` says nothing.
bool plan(const char* api_name, Norm kind, const ge::Shape& shape, const ge::Shape& original, uint32_t element,
          bool is_basic_block, Work& work) {
    for (const ge::Shape* each : {&shape, &original}) {
        if (const std::string fault = fault_of(*each, 3, 3); !fault.empty()) return decline(api_name, fault);
    }
    work = of_tokens(api_name, kind, shape, element);
    work.shape.columns = original.GetDim(2);
    if (kind == Norm::batch) {
        const auto features =
            static_cast<uint32_t>(api::product_of({static_cast<uint64_t>(shape.GetDim(1)), work.shape.stride}));
        work.shape = {static_cast<uint64_t>(original.GetDim(0)), features, features, features / kBlockFloats};
    }
    const NormShape& rows = work.shape;
    if (rows.rows == 0 || rows.columns == 0 || rows.columns > rows.stride) {
        return decline(api_name, "the original shape is empty, or larger than the padded one");
    }
    if (whole_blocks(api_name, rows.stride, element) != rows.stride) {
        return decline(api_name, fmt::format("rows of {} elements are not whole 32-byte blocks", rows.stride));
    }
    if ((is_basic_block || kind == Norm::deep) && rows.stride > kLongestRow) {
        return decline(api_name, fmt::format("rows have {} elements, and may have {}", rows.stride, kLongestRow));
    }
    if (is_basic_block && (rows.rows % kBasicBlockRows != 0 || rows.columns % kBasicBlockColumns != 0)) {
        return decline(api_name, "a basic block has a multiple of 8 rows, of a multiple of 64 elements");
    }
    return true;
}

bool give_range(const char* api_name, Norm kind, const ge::Shape& shape, const ge::Shape& original, uint32_t element,
                bool is_basic_block, uint32_t& most, uint32_t& least) {
    Work work{};
    if (!plan(api_name, kind, shape, original, element, is_basic_block, work)) return false;
    give(work.need(), most, least);
    return true;
}

bool fits(const char* api_name, const Work& work, uint32_t scratch_bytes) {
    return scratch_bytes >= work.need().least ||
           decline(api_name,
                   fmt::format("the scratch has {} bytes, and needs at least {}", scratch_bytes, work.need().least));
}

}  // namespace

void GetLayerNormMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool /*isReuseSource*/, uint32_t& maxValue,
                               uint32_t& minValue) {
    give(of_tokens(__func__, Norm::layer, srcShape, typeSize).need(), maxValue, minValue);
}

void GetLayerNormNDTilingInfo(const ge::Shape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                              bool /*isReuseSource*/, tiling::LayerNormTiling& tiling) {
    tiling =
        of_tokens(__func__, Norm::layer, srcShape, typeSize).tiling_in_rounds<tiling::LayerNormTiling>(stackBufferSize);
}

void GetLayerNormNDTillingInfo(const ge::Shape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                               bool isReuseSource, tiling::LayerNormTiling& tiling) {
    GetLayerNormNDTilingInfo(srcShape, stackBufferSize, typeSize, isReuseSource, tiling);
}

void GetLayerNormGradMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool /*isReuseSource*/,
                                   uint32_t& maxValue, uint32_t& minValue) {
    give(of_tokens(__func__, Norm::layer_gradient, srcShape, typeSize).need(), maxValue, minValue);
}

void GetLayerNormGradNDTilingInfo(const ge::Shape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                                  bool /*isReuseSource*/, tiling::LayerNormGradTiling& tiling) {
    const Work work = of_tokens(__func__, Norm::layer_gradient, srcShape, typeSize);
    tiling = work.tiling<tiling::LayerNormGradTiling>();
    tiling.stackBufferSize = stackBufferSize;
    tiling.nohCalSize = work.units_in(stackBufferSize);
}

void GetLayerNormGradBetaNDTilingInfo(const ge::Shape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                                      bool /*isReuseSource*/, tiling::LayerNormGradBetaTiling& tiling) {
    const Work work = of_tokens(__func__, Norm::parameter_gradients, srcShape, typeSize);
    tiling = work.tiling<tiling::LayerNormGradBetaTiling>();
    tiling.stackBufferSize = stackBufferSize;
    tiling.bsLength = work.shape.rows;
    tiling.bshLength = tiling.bsLength * tiling.hLength;
    tiling.bsCurLength = work.units_in(stackBufferSize);
}

void GetLayerNormMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool, bool, bool, uint32_t& maxValue,
                               uint32_t& minValue) {
    give(of_rows(__func__, Norm::layer_with_rstd, srcShape, typeSize).need(), maxValue, minValue);
}

void GetLayerNormNDTilingInfo(const ge::Shape& srcShape, uint32_t stackBufferSize, uint32_t typeSize, bool, bool,
                              tiling::LayerNormSeparateTiling& tiling) {
    const Work work = of_rows(__func__, Norm::layer_with_rstd, srcShape, typeSize);
    tiling = {};
    tiling.aLength = work.shape.rows;
    tiling.rLength = work.shape.columns;
    tiling.aCurLength = work.units_in(stackBufferSize);
}

void GetNormalizeMaxMinTmpSize(const ge::Shape& srcShape, uint32_t /*typeSizeU*/, uint32_t typeSizeT, bool, bool, bool,
                               uint32_t& maxValue, uint32_t& minValue) {
    give(of_rows(__func__, Norm::of_statistics, srcShape, typeSizeT).need(), maxValue, minValue);
}

bool GetRmsNormMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, uint32_t& maxValue, uint32_t& minValue,
                             bool isBasicBlock) {
    return give_range(__func__, Norm::rms, srcShape, srcShape, typeSize, isBasicBlock, maxValue, minValue);
}

bool GetRmsNormTilingInfo(const ge::Shape& srcShape, const ge::Shape& originSrcShape, uint32_t stackBufferByteSize,
                          uint32_t typeSize, tiling::RmsNormTiling& tiling, bool isBasicBlock) {
    Work work{};
    if (!plan(__func__, Norm::rms, srcShape, originSrcShape, typeSize, isBasicBlock, work) ||
        !fits(__func__, work, stackBufferByteSize))
        return false;
    tiling = work.tiling<tiling::RmsNormTiling>();
    tiling.reciprocalOfHLength = 1 / static_cast<float>(tiling.originalHLength);
    tiling.mainBsLength = work.units_in(stackBufferByteSize);
    tiling.mainBsLengthAlign = ascrig::round_up(tiling.mainBsLength, kBlockFloats);
    tiling.mainBshLength = tiling.mainBsLength * tiling.hLength;
    tiling.loopRound = work.shape.rows / tiling.mainBsLength;
    tiling.inputTailPos = tiling.loopRound * tiling.mainBshLength;
    tiling.tailBsLength = work.shape.rows % tiling.mainBsLength;
    tiling.tailBshLength = tiling.tailBsLength * tiling.hLength;
    return true;
}

bool GetDeepNormMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool /*isReuseSource*/, bool isBasicBlock,
                              uint32_t& maxValue, uint32_t& minValue) {
    return give_range(__func__, Norm::deep, srcShape, srcShape, typeSize, isBasicBlock, maxValue, minValue);
}

bool GetDeepNormTilingInfo(const ge::Shape& srcShape, const ge::Shape& originSrcShape, uint32_t stackBufferSize,
                           uint32_t typeSize, bool /*isReuseSource*/, bool isBasicBlock,
                           tiling::DeepNormTiling& tiling) {
    Work work{};
    if (!plan(__func__, Norm::deep, srcShape, originSrcShape, typeSize, isBasicBlock, work) ||
        !fits(__func__, work, stackBufferSize))
        return false;
    tiling = work.tiling_in_rounds<tiling::DeepNormTiling>(stackBufferSize);
    return true;
}

bool GetBatchNormMaxMinTmpSize(const ge::Shape& srcShape, const ge::Shape& originSrcShape, uint32_t typeSize,
                               bool /*isReuseSource*/, uint32_t& maxValue, uint32_t& minValue, bool isBasicBlock) {
    return give_range(__func__, Norm::batch, srcShape, originSrcShape, typeSize, isBasicBlock, maxValue, minValue);
}

bool GetBatchNormNDTilingInfo(const ge::Shape& srcShape, const ge::Shape& originSrcShape, uint32_t stackBufferByteSize,
                              uint32_t typeSize, bool /*isReuseSource*/, tiling::BatchNormTiling& tiling,
                              bool isBasicBlock) {
    Work work{};
    if (!plan(__func__, Norm::batch, srcShape, originSrcShape, typeSize, isBasicBlock, work) ||
        !fits(__func__, work, stackBufferByteSize))
        return false;
    tiling = {};
    tiling.originalBLength = work.shape.rows;
    tiling.meanVarSize = work.shape.columns;
    tiling.shCurLengthBlockNum = work.units_in(stackBufferByteSize);
    tiling.shCurLength = tiling.shCurLengthBlockNum * kBlockFloats;
    return true;
}

void GetGroupNormMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool /*isReuseSource*/, uint32_t groupNum,
                               uint32_t& maxValue, uint32_t& minValue) {
    give(of_groups(__func__, srcShape, typeSize, groupNum).need(), maxValue, minValue);
}

void GetGroupNormNDTilingInfo(const ge::Shape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                              bool /*isReuseSource*/, uint32_t groupNum, tiling::GroupNormTiling& tiling) {
    const Work work = of_groups(__func__, srcShape, typeSize, groupNum);
    const NormShape& shape = work.shape;
    tiling = {work.batches,
              shape.channels,
              shape.columns,
              groupNum,
              shape.rows_in_group,
              shape.stride,
              shape.rows_in_group * shape.stride};
    tiling.inputXSize = shape.rows * shape.stride;
    tiling.meanVarSize = shape.rows_at_once;
    tiling.bsCurLength = work.units_in(stackBufferSize);
}

void GetWelfordUpdateMaxMinTmpSize(const ge::Shape& srcShape, uint32_t, uint32_t, bool isReuseSource,
                                   bool /*isInplace*/, uint32_t& maxValue, uint32_t& minValue) {
    give(api::layer_scratch::detour(architecture(), isReuseSource ? 0 : count_of(__func__, srcShape), sizeof(float)),
         maxValue, minValue);
}

void GetWelfordFinalizeMaxMinTmpSize(const ge::Shape& srcShape, uint32_t /*typeSize*/, bool /*isReuseSource*/,
                                     uint32_t& maxValue, uint32_t& minValue) {
    give(api::layer_scratch::detour(architecture(), count_of(__func__, srcShape), sizeof(float)), maxValue, minValue);
}

}  // namespace AscendC
