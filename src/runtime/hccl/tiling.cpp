#include <fmt/core.h>

#include <cstring>

#include "ascrig/launch.h"
#include "comm/collectives.h"
#include "comm/tiling_records.h"
#include "runtime/ending.h"
#include "tiling/hccl/hccl_tiling.h"

namespace AscendC {
namespace {

using namespace ascrig::hccl_commands;
using ascrig::comm::CollectiveRecord;
using ascrig::comm::InitRecord;

constexpr size_t kLongestText = 127;
constexpr uint32_t kMostQueues = 40;

// The vendor's code for a failure, after saying why.
uint32_t fail_if(bool is_wrong, const std::string& cause) {
    if (is_wrong) ascrig::runtime::print_note("Mc2CcTilingConfig: " + cause);
    return is_wrong ? 1 : 0;
}

uint32_t check_text(const char* parameter, const std::string& text) {
    return fail_if(text.size() > kLongestText,
                   fmt::format("{} has {} bytes, and {} fit", parameter, text.size(), kLongestText));
}

uint32_t check_command(uint32_t command) {
    const bool is_known = command == HCCL_CMD_ALLREDUCE || command == HCCL_CMD_ALLGATHER ||
                          command == HCCL_CMD_REDUCE_SCATTER || command == HCCL_CMD_ALLTOALL ||
                          command == HCCL_CMD_ALLTOALLV || command == HCCL_CMD_BATCH_WRITE ||
                          command == HCCL_CMD_HALF_ALLTOALLV;
    return fail_if(!is_known, fmt::format("opType {} is no collective that a kernel can prepare", command));
}

uint32_t check_reduction(uint32_t reduction) {
    return fail_if(reduction >= ascrig::hccl_enums::HCCL_REDUCE_RESERVED,
                   fmt::format("reduceType {} is no HcclReduceOp", reduction));
}

template <class Field, class Value>
uint32_t set_unless(uint32_t failure, Field& field, const Value& value) {
    if (failure == 0) field = value;
    return failure;
}

}  // namespace

// The engine is the vendor's choice of hardware, and changes no result.
Mc2CcTilingConfig::Mc2CcTilingConfig(const std::string& groupName, uint32_t opType, const std::string& algConfig,
                                     uint32_t reduceType, uint8_t dstDataType, uint8_t srcDataType,
                                     uint8_t /*commEngine*/)
    : group_(groupName),
      algorithm_(algConfig),
      command_(opType),
      reduction_(reduceType),
      result_type_(dstDataType),
      source_type_(srcDataType) {}

uint32_t Mc2CcTilingConfig::GetTiling(::Mc2InitTiling& tiling) {
    const uint32_t queues = std::max<uint32_t>(posters_, 1) * queues_;
    if (fail_if(queues > kMostQueues, fmt::format("there are {} queues in all, and {} fit", queues, kMostQueues)) != 0)
        return 1;
    const InitRecord record{InitRecord::kMark, 0, {}, queues_, posters_, debug_mode_ == 1};
    tiling = {};
    std::memcpy(tiling.reserved, &record, sizeof record);
    init_ = &tiling;
    return 0;
}

uint32_t Mc2CcTilingConfig::GetTiling(::Mc2CcTiling& tiling) {
    if (fail_if(init_ == nullptr, "GetTiling needs its Mc2InitTiling first") != 0 || check_command(command_) != 0 ||
        check_text("groupName", group_) != 0 || check_text("algConfig", algorithm_) != 0) {
        return 1;
    }
    if ((command_ == HCCL_CMD_ALLREDUCE || command_ == HCCL_CMD_REDUCE_SCATTER) && check_reduction(reduction_) != 0)
        return 1;
    InitRecord init{};
    std::memcpy(&init, init_->reserved, sizeof init);
    if (fail_if(init.collectives >= InitRecord::kMostCollectives, "a kernel has at most 8 Mc2CcTiling") != 0) return 1;
    init.offsets[init.collectives++] = reinterpret_cast<uintptr_t>(&tiling) - reinterpret_cast<uintptr_t>(init_);
    std::memcpy(init_->reserved, &init, sizeof init);
    const CollectiveRecord record{CollectiveRecord::kMark, command_,         result_type_, source_type_, step_,
                                  skips_own_piece_ == 1,   input_place_ == 2};
    tiling = {};
    std::memcpy(tiling.reserved, &record, sizeof record);
    return 0;
}

uint32_t Mc2CcTilingConfig::SetOpType(uint32_t opType) { return set_unless(check_command(opType), command_, opType); }

uint32_t Mc2CcTilingConfig::SetGroupName(const std::string& groupName) {
    return set_unless(check_text("groupName", groupName), group_, groupName);
}

uint32_t Mc2CcTilingConfig::SetAlgConfig(const std::string& algConfig) {
    return set_unless(check_text("algConfig", algConfig), algorithm_, algConfig);
}

uint32_t Mc2CcTilingConfig::SetReduceType(uint32_t reduceType, uint8_t dstDataType, uint8_t srcDataType) {
    result_type_ = dstDataType;
    source_type_ = srcDataType;
    return set_unless(check_reduction(reduceType), reduction_, reduceType);
}

uint32_t Mc2CcTilingConfig::SetStepSize(uint8_t stepSize) { return set_unless(0, step_, stepSize); }

uint32_t Mc2CcTilingConfig::SetSkipLocalRankCopy(uint8_t skipLocalRankCopy) {
    return set_unless(fail_if(skipLocalRankCopy > 1, "skipLocalRankCopy is 0 or 1"), skips_own_piece_,
                      skipLocalRankCopy);
}

uint32_t Mc2CcTilingConfig::SetSkipBufferWindowCopy(uint8_t skipBufferWindowCopy) {
    return set_unless(fail_if(skipBufferWindowCopy > 2, "skipBufferWindowCopy is 0, 1 or 2"), input_place_,
                      skipBufferWindowCopy);
}

uint32_t Mc2CcTilingConfig::SetDebugMode(uint8_t debugMode) {
    if (debugMode >= 2 && debugMode <= 4) ascrig::not_modelled("the HCCL server's printing, SetDebugMode(2) to (4),");
    return set_unless(fail_if(debugMode > 4, "debugMode is 0 to 4"), debug_mode_, debugMode);
}

uint32_t Mc2CcTilingConfig::SetQueueNum(uint16_t num) { return set_unless(0, queues_, num); }

uint32_t Mc2CcTilingConfig::SetCommBlockNum(uint16_t num) { return set_unless(0, posters_, num); }

uint32_t Mc2CcTilingConfig::SetCommEngine(uint8_t /*commEngine*/) { return 0; }

}  // namespace AscendC
