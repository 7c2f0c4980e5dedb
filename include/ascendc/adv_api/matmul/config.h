// MatmulConfig, the functions that make one, and tilings that are fixed when the kernel is compiled.
#pragma once

#include <cstdint>

#include "basic_api/core_info.h"
#include "basic_api/number_types.h"

namespace AscendC {

enum class BatchMode { NONE, BATCH_LESS_THAN_L1, BATCH_LARGE_THAN_L1, SINGLE_LARGE_THAN_L1 };
enum class BatchOutMode { SINGLE_BATCH, MULTI_BATCH, DYNAMIC };
enum class IterateOrder { ORDER_M, ORDER_N, UNDEF };
enum class ScheduleType { INNER_PRODUCT, OUTER_PRODUCT };
enum class MatmulConfigMode { CONFIG_NORM, CONFIG_MDL, CONFIG_SPECIALMDL, CONFIG_IBSHARE };
enum IterateMode : uint8_t {
    ITERATE_MODE_NORMAL = 1,
    ITERATE_MODE_ALL = 2,
    ITERATE_MODE_BATCH = 4,
    ITERATE_MODE_N_BATCH = 8,
    ITERATE_MODE_DEFAULT = 0xff,
};

struct MatmulConfig {
    bool doNorm = false;
    bool doBasicBlock = false;
    bool doMultiDataLoad = false;
    uint32_t basicM = 0;
    uint32_t basicN = 0;
    uint32_t basicK = 0;
    bool intrinsicsCheck = false;
    bool isNBatch = false;
    bool enVecND2NZ = false;
    bool doSpecialBasicBlock = false;
    uint32_t doMTE2Preload = 0;
    uint32_t singleCoreM = 0;
    uint32_t singleCoreN = 0;
    uint32_t singleCoreK = 0;
    uint32_t stepM = 0;
    uint32_t stepN = 0;
    uint32_t baseMN = 0;
    uint32_t singleCoreMN = 0;
    bool enUnitFlag = true;
    bool isPerTensor = false;
    bool hasAntiQuantOffset = false;
    bool doIBShareNorm = false;
    bool doSpecialMDL = false;
    bool enableInit = true;
    BatchMode batchMode = BatchMode::NONE;
    bool enableEnd = true;
    bool enableGetTensorC = true;
    bool enableSetOrgShape = true;
    bool enableSetBias = true;
    bool enableSetTail = true;
    bool enableQuantVector = true;
    bool enableSetDefineData = true;
    uint8_t iterateMode = ITERATE_MODE_DEFAULT;
    bool enableReuse = true;
    bool enableUBReuse = true;
    bool enableL1CacheUB = false;
    bool intraBlockPartSum = false;
    IterateOrder iterateOrder = IterateOrder::UNDEF;
    ScheduleType scheduleType = ScheduleType::INNER_PRODUCT;
    bool enableDoubleCache = false;
    bool isBiasBatch = true;
    bool enableStaticPadZeros = false;
    bool isPartialOutput = false;
    bool enableMixDualMaster = false;
    bool isA2B2Shared = false;
    bool isEnableChannelSplit = false;
    bool enableKdimReorderLoad = false;
    bool isCO1Shared = false;
    uint32_t sharedCO1BufferSize = 64 * 1024;
    BatchOutMode bmmOutMode = BatchOutMode::SINGLE_BATCH;
    bool enableL1BankConflictOptimise = false;
    bool enableRelu = false;
};

struct MatmulShapeParams {
    uint32_t singleCoreM = 0;
    uint32_t singleCoreN = 0;
    uint32_t singleCoreK = 0;
    uint32_t basicM = 0;
    uint32_t basicN = 0;
    uint32_t basicK = 0;
};

struct MatmulQuantParams {
    bool isPerTensor = false;
    bool hasAntiQuantOffset = false;
};

struct MatmulBatchParams {
    bool isNBatch = false;
    BatchMode batchMode = BatchMode::BATCH_LESS_THAN_L1;
    bool isBiasBatch = true;
    BatchOutMode bmmOutMode = BatchOutMode::SINGLE_BATCH;
};

struct MatmulFuncParams {
    bool intrinsicsLimit = false;
    bool enVecND2NZ = false;
    bool enableDoubleCache = false;
    bool enableL1CacheUB = false;
    uint32_t doMTE2Preload = 0;
    IterateOrder iterateOrder = IterateOrder::UNDEF;
    ScheduleType scheduleType = ScheduleType::INNER_PRODUCT;
    bool enableReuse = true;
    bool enableUBReuse = true;
    bool isPartialOutput = false;
    bool isA2B2Shared = false;
    bool isEnableChannelSplit = false;
    bool enableKdimReorderLoad = false;
    bool enableL1BankConflictOptimise = false;
};

namespace detail {

constexpr MatmulConfig matmul_config(bool MatmulConfig::*kind, bool intrinsicsLimit, bool batchLoop, bool isVecND2NZ) {
    MatmulConfig config;
    config.*kind = true;
    config.intrinsicsCheck = intrinsicsLimit;
    config.isNBatch = batchLoop;
    config.enVecND2NZ = isVecND2NZ;
    return config;
}

constexpr void amend(MatmulConfig& config, const MatmulShapeParams& params) {
    config.singleCoreM = params.singleCoreM;
    config.singleCoreN = params.singleCoreN;
    config.singleCoreK = params.singleCoreK;
    config.basicM = params.basicM;
    config.basicN = params.basicN;
    config.basicK = params.basicK;
}

constexpr void amend(MatmulConfig& config, const MatmulQuantParams& params) {
    config.isPerTensor = params.isPerTensor;
    config.hasAntiQuantOffset = params.hasAntiQuantOffset;
}

constexpr void amend(MatmulConfig& config, const MatmulBatchParams& params) {
    config.isNBatch = params.isNBatch;
    config.batchMode = params.batchMode;
    config.isBiasBatch = params.isBiasBatch;
    config.bmmOutMode = params.bmmOutMode;
}

constexpr void amend(MatmulConfig& config, const MatmulFuncParams& params) {
    config.intrinsicsCheck = params.intrinsicsLimit;
    config.enVecND2NZ = params.enVecND2NZ;
    config.enableDoubleCache = params.enableDoubleCache;
    config.enableL1CacheUB = params.enableL1CacheUB;
    config.doMTE2Preload = params.doMTE2Preload;
    config.iterateOrder = params.iterateOrder;
    config.scheduleType = params.scheduleType;
    config.enableReuse = params.enableReuse;
    config.enableUBReuse = params.enableUBReuse;
    config.isPartialOutput = params.isPartialOutput;
    config.isA2B2Shared = params.isA2B2Shared;
    config.isEnableChannelSplit = params.isEnableChannelSplit;
    config.enableKdimReorderLoad = params.enableKdimReorderLoad;
    config.enableL1BankConflictOptimise = params.enableL1BankConflictOptimise;
}

}  // namespace detail

constexpr MatmulConfig GetNormalConfig(bool intrinsicsLimit = false, bool batchLoop = false, bool isVecND2NZ = false,
                                       BatchMode bmmMode = BatchMode::BATCH_LESS_THAN_L1, bool isMsgReuse = true,
                                       IterateOrder iterateOrder = IterateOrder::UNDEF,
                                       ScheduleType scheduleType = ScheduleType::INNER_PRODUCT, bool enUnitFlag = true,
                                       bool enableMixDualMaster = false,
                                       BatchOutMode bmmOutMode = BatchOutMode::SINGLE_BATCH) {
    MatmulConfig config = detail::matmul_config(&MatmulConfig::doNorm, intrinsicsLimit, batchLoop, isVecND2NZ);
    config.batchMode = bmmMode;
    config.enableReuse = isMsgReuse;
    config.iterateOrder = iterateOrder;
    config.scheduleType = scheduleType;
    config.enUnitFlag = enUnitFlag;
    config.enableMixDualMaster = enableMixDualMaster;
    config.bmmOutMode = bmmOutMode;
    return config;
}

constexpr MatmulConfig GetMDLConfig(bool intrinsicsLimit = false, bool batchLoop = false, uint32_t doMTE2Preload = 0,
                                    bool isVecND2NZ = false, bool isPerTensor = false, bool hasAntiQuantOffset = false,
                                    bool enUnitFlag = false, bool isMsgReuse = true, bool enableUBReuse = true,
                                    bool enableL1CacheUB = false, bool enableMixDualMaster = false,
                                    bool enableKdimReorderLoad = false) {
    MatmulConfig config = detail::matmul_config(&MatmulConfig::doMultiDataLoad, intrinsicsLimit, batchLoop, isVecND2NZ);
    detail::amend(config, MatmulQuantParams{isPerTensor, hasAntiQuantOffset});
    config.doMTE2Preload = doMTE2Preload;
    config.enUnitFlag = enUnitFlag;
    config.enableReuse = isMsgReuse;
    config.enableUBReuse = enableUBReuse;
    config.enableL1CacheUB = enableL1CacheUB;
    config.enableMixDualMaster = enableMixDualMaster;
    config.enableKdimReorderLoad = enableKdimReorderLoad;
    return config;
}

constexpr MatmulConfig GetSpecialMDLConfig(bool intrinsicsLimit = false, bool batchLoop = false,
                                           uint32_t doMTE2Preload = 0, bool isVecND2NZ = false,
                                           bool isPerTensor = false, bool hasAntiQuantOffset = false) {
    MatmulConfig config =
        GetMDLConfig(intrinsicsLimit, batchLoop, doMTE2Preload, isVecND2NZ, isPerTensor, hasAntiQuantOffset);
    config.doMultiDataLoad = false;
    config.doSpecialMDL = true;
    return config;
}

constexpr MatmulConfig GetBasicConfig(uint32_t basicM, uint32_t basicN, uint32_t basicK, bool intrinsicsLimit = false,
                                      bool batchLoop = false, BatchMode bmmMode = BatchMode::BATCH_LESS_THAN_L1) {
    MatmulConfig config = detail::matmul_config(&MatmulConfig::doBasicBlock, intrinsicsLimit, batchLoop, false);
    detail::amend(config, MatmulShapeParams{0, 0, 0, basicM, basicN, basicK});
    config.batchMode = bmmMode;
    config.enUnitFlag = false;
    return config;
}

constexpr MatmulConfig GetIBShareNormConfig(bool intrinsicsLimit = false, bool batchLoop = false,
                                            bool isVecND2NZ = false, BatchMode bmmMode = BatchMode::BATCH_LESS_THAN_L1,
                                            bool isDoubleCache = false, bool enUnitFlag = true) {
    MatmulConfig config = detail::matmul_config(&MatmulConfig::doIBShareNorm, intrinsicsLimit, batchLoop, isVecND2NZ);
    config.batchMode = bmmMode;
    config.enableDoubleCache = isDoubleCache;
    config.enUnitFlag = enUnitFlag;
    return config;
}

}  // namespace AscendC

// No members of AscendC, since kernels define their own of these names there.
namespace ascrig::matmul_presets {
inline constexpr AscendC::MatmulConfig CFG_NORM = AscendC::GetNormalConfig();
inline constexpr AscendC::MatmulConfig CFG_MDL = AscendC::GetMDLConfig();
inline constexpr AscendC::MatmulConfig CFG_IBSHARE_NORM = AscendC::GetIBShareNormConfig();
inline constexpr AscendC::MatmulConfig MM_CFG_BB = AscendC::GetBasicConfig(128, 128, 128);
}  // namespace ascrig::matmul_presets

namespace AscendC {

using namespace ascrig::matmul_presets;

template <MatmulConfigMode configMode, class... ArgTypes>
constexpr MatmulConfig GetMMConfig(ArgTypes&&... args) {
    constexpr MatmulConfig kModes[] = {CFG_NORM, CFG_MDL, GetSpecialMDLConfig(), CFG_IBSHARE_NORM};
    MatmulConfig config = kModes[static_cast<int>(configMode)];
    (detail::amend(config, args), ...);
    return config;
}

// A field that is -1 comes from the tiling that Init is given.
struct MatmulApiStaticTiling {
#define ASCRIG_CUBE_TILING_FIELD(name) int32_t name = -1;
#include "kernel_tiling/cube_tiling_fields.def"
#undef ASCRIG_CUBE_TILING_FIELD
    MatmulConfig cfg = CFG_NORM;
};

constexpr MatmulConfig ToMatmulConfig(const MatmulConfig& config) { return config; }
constexpr MatmulConfig ToMatmulConfig(const MatmulApiStaticTiling& tiling) { return tiling.cfg; }

namespace Impl {
inline constexpr int32_t L1_SIZE = TOTAL_L1_SIZE;
inline constexpr int32_t QUEUE_DEPTH = 1;
}  // namespace Impl

// With all six sizes of the config, the steps along K are the longest whose double buffers fit half of L1 each.
template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE>
constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulConfig& mmCFG, int32_t l1Size = Impl::L1_SIZE) {
    MatmulApiStaticTiling tiling;
    tiling.cfg = mmCFG;
    if (mmCFG.basicM == 0 || mmCFG.basicN == 0 || mmCFG.basicK == 0) return tiling;
    tiling.baseM = static_cast<int32_t>(mmCFG.basicM);
    tiling.baseN = static_cast<int32_t>(mmCFG.basicN);
    tiling.baseK = static_cast<int32_t>(mmCFG.basicK);
    const uint32_t a_bytes = mmCFG.basicM * mmCFG.basicK * ascrig::kElementBits<typename A_TYPE::T> / 8;
    const uint32_t b_bytes = mmCFG.basicN * mmCFG.basicK * ascrig::kElementBits<typename B_TYPE::T> / 8;
    tiling.dbL0A = 2 * a_bytes <= TOTAL_L0A_SIZE ? 2 : 1;
    tiling.dbL0B = 2 * b_bytes <= TOTAL_L0B_SIZE ? 2 : 1;
    tiling.dbL0C = 2 * mmCFG.basicM * mmCFG.basicN * sizeof(float) <= TOTAL_L0C_SIZE ? 2 : 1;
    if (mmCFG.singleCoreM == 0 || mmCFG.singleCoreN == 0 || mmCFG.singleCoreK == 0) return tiling;

    tiling.singleCoreM = static_cast<int32_t>(mmCFG.singleCoreM);
    tiling.singleCoreN = static_cast<int32_t>(mmCFG.singleCoreN);
    tiling.singleCoreK = static_cast<int32_t>(mmCFG.singleCoreK);
    tiling.isBias = mmCFG.enableSetBias ? 1 : 0;
    const uint32_t bias_bytes = tiling.isBias * mmCFG.basicN * sizeof(typename BIAS_TYPE::T);
    const auto step_k = [&](uint32_t block_bytes) {
        const uint32_t fitting = (l1Size - bias_bytes) / 4 / block_bytes;
        const uint32_t all = (mmCFG.singleCoreK + mmCFG.basicK - 1) / mmCFG.basicK;
        return static_cast<int32_t>(fitting == 0 ? 1 : fitting < all ? fitting : all);
    };
    tiling.stepM = tiling.stepN = 1;
    tiling.stepKa = tiling.stepKb = step_k(a_bytes > b_bytes ? a_bytes : b_bytes);
    tiling.depthA1 = tiling.depthB1 = 2 * tiling.stepKa;
    return tiling;
}

}  // namespace AscendC

// The vendor has these outside any namespace.
using AscendC::BatchMode, AscendC::BatchOutMode, AscendC::IterateMode, AscendC::IterateOrder, AscendC::ScheduleType;
using AscendC::CFG_IBSHARE_NORM, AscendC::CFG_MDL, AscendC::CFG_NORM, AscendC::MM_CFG_BB;
using AscendC::GetBasicConfig, AscendC::GetIBShareNormConfig, AscendC::GetMDLConfig, AscendC::GetMMConfig;
using AscendC::GetNormalConfig, AscendC::GetSpecialMDLConfig;
using AscendC::ITERATE_MODE_ALL, AscendC::ITERATE_MODE_BATCH, AscendC::ITERATE_MODE_DEFAULT;
using AscendC::ITERATE_MODE_N_BATCH, AscendC::ITERATE_MODE_NORMAL;
using AscendC::MatmulApiStaticTiling, AscendC::MatmulConfig, AscendC::MatmulConfigMode;
using AscendC::MatmulBatchParams, AscendC::MatmulFuncParams, AscendC::MatmulQuantParams, AscendC::MatmulShapeParams;
