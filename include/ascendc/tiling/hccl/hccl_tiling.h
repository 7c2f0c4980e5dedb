// How a tiling function describes its kernel's collectives.
#pragma once

#include <cstdint>
#include <string>

#include "hccl/hccl_commands.h"
#include "kernel_tiling/kernel_tiling.h"

namespace AscendC {

using ascrig::hccl_commands::HcclCMDType;  // NOLINT(misc-unused-using-decls)

/// Each method returns 0, or else says on stderr what is wrong.
class Mc2CcTilingConfig {
public:
    Mc2CcTilingConfig(const std::string& groupName, uint32_t opType, const std::string& algConfig,
                      uint32_t reduceType = 0, uint8_t dstDataType = 0, uint8_t srcDataType = 0,
                      uint8_t commEngine = 0);

    /// The first comes first. Each of the second, up to eight, is noted in it by its offset.
    uint32_t GetTiling(::Mc2InitTiling& tiling);
    uint32_t GetTiling(::Mc2CcTiling& tiling);

    uint32_t SetOpType(uint32_t opType);
    uint32_t SetGroupName(const std::string& groupName);
    uint32_t SetAlgConfig(const std::string& algConfig);
    uint32_t SetReduceType(uint32_t reduceType, uint8_t dstDataType = 0, uint8_t srcDataType = 0);
    uint32_t SetStepSize(uint8_t stepSize);
    uint32_t SetSkipLocalRankCopy(uint8_t skipLocalRankCopy);
    uint32_t SetSkipBufferWindowCopy(uint8_t skipBufferWindowCopy);
    uint32_t SetDebugMode(uint8_t debugMode);
    uint32_t SetQueueNum(uint16_t num);
    uint32_t SetCommBlockNum(uint16_t num);
    uint32_t SetCommEngine(uint8_t commEngine);

private:
    std::string group_;
    std::string algorithm_;
    uint32_t command_;
    uint32_t reduction_;
    uint8_t result_type_;
    uint8_t source_type_;
    uint8_t step_ = 0;
    uint8_t skips_own_piece_ = 0;
    uint8_t input_place_ = 0;
    uint8_t debug_mode_ = 0;
    uint16_t queues_ = 0;
    uint16_t posters_ = 0;
    ::Mc2InitTiling* init_ = nullptr;
};

}  // namespace AscendC
