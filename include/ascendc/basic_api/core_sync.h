// Flags and barriers between cores.
#pragma once

#include <cstdint>

#include "ascrig/api/core_group.h"
#include "ascrig/api/sync.h"
#include "basic_api/pipe_sync.h"
#include "basic_api/tensors.h"

namespace AscendC {

template <uint8_t modeId, pipe_t pipe>
void CrossCoreSetFlag(uint16_t flagId) {
    ascrig::api::set_cross_core_flag(modeId, detail::pipe_of(pipe), flagId);
}

template <uint8_t modeId = 0, pipe_t pipe = PIPE_S>
void CrossCoreWaitFlag(uint16_t flagId) {
    ascrig::api::wait_cross_core_flag(modeId, detail::pipe_of(pipe), flagId);
}

struct SyncAllConfig {
    pipe_t triggerPipe;
    pipe_t waitPipe;
};
inline constexpr SyncAllConfig DEFAULT_SYNC_ALL_CONFIG = {PIPE_ALL, PIPE_ALL};

template <bool isAIVOnly = true, const SyncAllConfig& config = DEFAULT_SYNC_ALL_CONFIG>
void SyncAll() {
    const SyncAllConfig& used = isAIVOnly ? config : DEFAULT_SYNC_ALL_CONFIG;
    ascrig::api::sync_all(isAIVOnly, detail::pipe_of(used.triggerPipe), detail::pipe_of(used.waitPipe));
}

// In these, isAIVOnly tells the device's code how many vector cores a block has. The library knows that already.

template <bool isAIVOnly = true>
void SyncAll(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace, int32_t usedCores = 0) {
    ascrig::api::sync_all_in_software({gmWorkspace.ref(), ubWorkspace.ref()}, usedCores);
}

template <bool isAIVOnly = true>
void IBSet(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace, int32_t blockIdx,
           int32_t eventID) {
    ascrig::api::set_block_flag({gmWorkspace.ref(), ubWorkspace.ref()}, blockIdx, eventID);
}

template <bool isAIVOnly = true>
void IBWait(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace, int32_t blockIdx,
            int32_t eventID) {
    ascrig::api::wait_block_flag({gmWorkspace.ref(), ubWorkspace.ref()}, blockIdx, eventID);
}

inline void InitDetermineComputeWorkspace(GlobalTensor<int32_t>& gmWorkspace, LocalTensor<int32_t>& ubWorkspace) {
    ascrig::api::init_block_order({gmWorkspace.ref(), ubWorkspace.ref()});
}
inline void WaitPreBlock(GlobalTensor<int32_t>& gmWorkspace, LocalTensor<int32_t>& ubWorkspace) {
    ascrig::api::wait_previous_block({gmWorkspace.ref(), ubWorkspace.ref()});
}
inline void NotifyNextBlock(GlobalTensor<int32_t>& gmWorkspace, LocalTensor<int32_t>& ubWorkspace) {
    ascrig::api::notify_next_block({gmWorkspace.ref(), ubWorkspace.ref()});
}

enum class PipeMode : uint8_t { SCALAR_MODE = 0, MTE3_MODE, MAX };

// Some vector cores wait until some others have all arrived.
template <PipeMode pipeMode>
class GroupBarrier {
    static_assert(pipeMode == PipeMode::MTE3_MODE, "GroupBarrier takes MTE3_MODE alone");

public:
    GroupBarrier(GM_ADDR groupWorkspace, uint32_t arriveSizeIn, uint32_t waitSizeIn)
        : group_{groupWorkspace, arriveSizeIn, waitSizeIn} {}

    void Arrive(uint32_t arriveIndex) { ascrig::api::arrive_at_group(group_, arriveIndex); }
    void Wait(uint32_t waitIndex) { ascrig::api::wait_for_group(group_, waitIndex); }
    uint64_t GetWorkspaceLen() const { return group_.workspace_bytes(); }

private:
    ascrig::api::CoreGroup group_;
};

// Hints: outside a SuperKernel, launches of one stream do not overlap.
template <pipe_t AIV_PIPE = PIPE_MTE3, pipe_t AIC_PIPE = PIPE_FIX, bool FORCE = false>
void SetNextTaskStart() {}
template <bool FORCE = false>
void WaitPreTaskEnd() {}

// The flags are kept by the machine, not at this address.
inline void SetSyncBaseAddr(uint64_t /*address*/) {}

}  // namespace AscendC
