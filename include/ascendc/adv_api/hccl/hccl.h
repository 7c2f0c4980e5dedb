// Collectives from inside a kernel. Each core has its own object; one of them, the poster, talks to the rank's server.
#pragma once

#include "ascrig/api/hccl.h"
#include "context.h"
#include "hccl/hccl_commands.h"
#include "hccl/hccl_enums.h"
#include "kernel_tiling/kernel_tiling.h"

namespace AscendC {

using ascrig::hccl_commands::HcclCMDType;  // NOLINT(misc-unused-using-decls)
using namespace ascrig::hccl_enums;

using HcclHandle = int8_t;
inline constexpr HcclHandle INVALID_HANDLE_ID = -1;
inline constexpr int32_t HCCL_FAILED = -1;
inline constexpr uint32_t HCCL_GROUP_ID_0 = 0;

enum HcclServerType { HCCL_SERVER_TYPE_AICPU = 0, HCCL_SERVER_TYPE_CCU, HCCL_SERVER_TYPE_END };
enum class CoreType : uint8_t { DEFAULT, ON_AIV, ON_AIC };
enum class ScopeType : uint8_t { ALL, QUEUE, BLOCK, INVALID_TYPE };
enum class MC2_BUFFER_LOCATION {
    MC2_BUFFER_TYPE_DEFAULT = 0,
    MC2_BUFFER_TYPE_OUTPUT,
    MC2_BUFFER_TYPE_WINDOW_IN,
    MC2_BUFFER_TYPE_WINDOW_OUT,
    MC2_BUFFER_TYPE_WORKSPACE,
    MC2_BUFFER_TYPE_INPUT,
    MC2_BUFFER_TYPE_COMMOUT,
    MC2_BUFFER_TYPE_END
};

/// Which core is the poster.
struct HcclServerConfig {
    CoreType type;
    int64_t blockId;
};
inline constexpr HcclServerConfig DEFAULT_CFG{CoreType::DEFAULT, 0};

template <uint32_t index>
uint8_t* GetHcclContext() {
    return ascrig::api::hccl::context(index);
}

template <uint32_t index>
void SetHcclContext(uint8_t* context) {
    ascrig::api::hccl::set_context(index, context);
}

template <HcclServerType serverType = HCCL_SERVER_TYPE_AICPU, const auto& config = DEFAULT_CFG>
class Hccl {
public:
    void InitV2(uint8_t* context, const void* initTiling) { init(context, initTiling, true); }
    int32_t SetCcTilingV2(uint64_t offset) { return ascrig::api::hccl::set_tiling_at(id_, offset); }
    void Init(uint8_t* context, const void* initTiling = nullptr) { init(context, initTiling, false); }
    int32_t SetCcTiling(const void* ccOpTilingData) { return ascrig::api::hccl::set_tiling(id_, ccOpTilingData); }

    template <bool commit = false>
    HcclHandle AllGather(uint8_t* sendBuf, uint8_t* recvBuf, uint64_t sendCount, HcclDataType dataType,
                         uint64_t strideCount, uint8_t repeat = 1) {
        return prepare({Op::all_gather, commit, repeat, sendBuf, recvBuf, sendCount, dataType, 0, strideCount});
    }
    template <bool commit = false>
    HcclHandle ReduceScatter(uint8_t* sendBuf, uint8_t* recvBuf, uint64_t recvCount, HcclDataType dataType,
                             HcclReduceOp op, uint64_t strideCount, uint8_t repeat = 1) {
        return prepare({Op::reduce_scatter, commit, repeat, sendBuf, recvBuf, recvCount, dataType, op, strideCount});
    }
    template <bool commit = false>
    HcclHandle AllReduce(uint8_t* sendBuf, uint8_t* recvBuf, uint64_t count, HcclDataType dataType, HcclReduceOp op,
                         uint8_t repeat = 1) {
        return prepare({Op::all_reduce, commit, repeat, sendBuf, recvBuf, count, dataType, op, 0});
    }
    template <bool commit = false>
    HcclHandle AlltoAll(uint8_t* sendBuf, uint8_t* recvBuf, uint64_t dataCount, HcclDataType dataType,
                        uint64_t strideCount = 0, uint8_t repeat = 1) {
        return prepare({Op::all_to_all, commit, repeat, sendBuf, recvBuf, dataCount, dataType, 0, strideCount});
    }
    template <bool commit = false>
    HcclHandle AlltoAllV(uint8_t* sendBuf, const void* sendCounts, const void* sdispls, HcclDataType sendType,
                         uint8_t* recvBuf, const void* recvCounts, const void* rdispls, HcclDataType recvType,
                         uint8_t repeat = 1) {
        return prepare({Op::all_to_all_v, commit, repeat, sendBuf, recvBuf, 0, sendType, 0, 0, recvType, sendCounts,
                        sdispls, recvCounts, rdispls});
    }
    template <bool commit = false>
    HcclHandle AlltoAllvWrite(uint8_t* usrIn, uint8_t* sendOffsets, uint8_t* sendSizes, uint64_t remoteWinOffset,
                              uint64_t localDataSize) {
        return prepare({Op::all_to_all_write, commit, 1, usrIn, nullptr, localDataSize, HCCL_DATA_TYPE_UINT8, 0,
                        remoteWinOffset, 0, sendSizes, sendOffsets});
    }
    /// The server starts on it at once, whatever `commit` says.
    template <bool commit = false>
    HcclHandle BatchWrite(void* batchWriteInfo, uint32_t itemNum, uint16_t queueID = 0) {
        return prepare({Op::batch_write, true, 1, batchWriteInfo, nullptr, itemNum, HCCL_DATA_TYPE_UINT8, 0, queueID});
    }

    void Commit(HcclHandle handleId) { ascrig::api::hccl::commit(id_, handleId); }
    int32_t Wait(HcclHandle handleId) { return ascrig::api::hccl::wait(id_, handleId); }
    int32_t Query(HcclHandle handleId) { return ascrig::api::hccl::query(id_, handleId); }
    template <bool sync = true>
    int32_t Iterate(HcclHandle handleId, uint16_t* seqSlices, uint16_t seqSliceLen) {
        return ascrig::api::hccl::iterate(id_, handleId, sync, seqSlices, seqSliceLen);
    }
    void InterHcclGroupSync(int8_t srcGroupID, HcclHandle srcHandleID) {
        ascrig::api::hccl::follow_other_domain(id_, srcGroupID, srcHandleID);
    }
    template <ScopeType type = ScopeType::ALL>
    void QueueBarrier(uint16_t queueID) {
        ascrig::api::hccl::queue_barrier(id_, static_cast<uint8_t>(type), queueID);
    }
    template <bool sync = true>
    void Finalize() {
        ascrig::api::hccl::finalize(id_, sync);
    }

    uint32_t GetRankId() const { return ascrig::api::hccl::rank(id_); }
    uint32_t GetRankDim() const { return ascrig::api::hccl::rank_count(id_); }
    uint16_t GetQueueNum() const { return ascrig::api::hccl::queue_count(id_); }
    uint8_t* GetWindowsInAddr(uint32_t rankId) const { return ascrig::api::hccl::window(id_, rankId, false); }
    uint8_t* GetWindowsOutAddr(uint32_t rankId) const { return ascrig::api::hccl::window(id_, rankId, true); }

private:
    using Op = ascrig::Op;

    void init(uint8_t* context, const void* tiling, bool is_v2) {
        static_assert(serverType != HCCL_SERVER_TYPE_END, "HCCL_SERVER_TYPE_END is no server");
        id_ = ascrig::api::hccl::init(
            id_, {serverType == HCCL_SERVER_TYPE_CCU, static_cast<ascrig::api::hccl::Poster>(config.type),
                  config.blockId, context, tiling, is_v2});
    }
    HcclHandle prepare(const ascrig::api::hccl::Request& request) { return ascrig::api::hccl::prepare(id_, request); }

    ascrig::api::hccl::ClientId id_ = 0;
};

}  // namespace AscendC
