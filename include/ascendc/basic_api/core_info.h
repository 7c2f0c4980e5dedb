// Who the running core is, and the sizes of the chip that the source is compiled for.
#pragma once

#include <cstdint>

#include "ascrig/api/core_access.h"
#include "ascrig/api/workspace.h"
#include "ascrig/launch.h"
#include "basic_api/language.h"

namespace AscendC {

inline constexpr int32_t MIX = 0;
inline constexpr int32_t AIC = 1;
inline constexpr int32_t AIV = 2;

inline int64_t GetBlockNum() { return ascrig::api::core_identity().blocks; }
inline int64_t GetSubBlockIdx() { return ascrig::api::core_identity().sub_block; }
inline int64_t GetSubBlockIdxImpl() { return GetSubBlockIdx(); }  // internal, but the vendor's operators call it
inline int64_t GetSubBlockNum() { return ascrig::api::core_identity().sub_blocks; }
inline int64_t GetTaskRatio() { return GetSubBlockNum(); }
inline int64_t GetTaskRation() { return GetSubBlockNum(); }
inline int64_t GetBlockIdx() {
    const ascrig::api::CoreIdentity& core = ascrig::api::core_identity();
    return int64_t{core.block} * core.sub_blocks + core.sub_block;
}

// The host's clock at the chip's rate: it says nothing of a device's speed.
inline int64_t GetSystemCycle() { return ascrig::api::system_cycle(); }
[[gnu::noinline]] inline int64_t GetProgramCounter() { return reinterpret_cast<int64_t>(__builtin_return_address(0)); }
inline void InitSocState() { ascrig::api::reset_core_state(); }

constexpr int16_t GetDataBlockSizeInBytes() { return ascrig::kBlockBytes; }
constexpr uint32_t GetVecLen() { return ascrig::kRepeatBytes; }

#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510
constexpr uint32_t TOTAL_UB_SIZE = 248 * 1024;
constexpr uint32_t TOTAL_VEC_LOCAL_SIZE = TOTAL_UB_SIZE;
constexpr uint32_t TOTAL_L0C_SIZE = 256 * 1024;
static inline void GetArchVersion(uint32_t& coreVersion) { coreVersion = 0x3510; }
#else
constexpr uint32_t TOTAL_UB_SIZE = 192 * 1024;
constexpr uint32_t TOTAL_VEC_LOCAL_SIZE = 184 * 1024;
constexpr uint32_t TOTAL_L0C_SIZE = 128 * 1024;
static inline void GetArchVersion(uint32_t& coreVersion) { coreVersion = 0x2201; }
#endif
constexpr uint32_t TOTAL_L1_SIZE = 512 * 1024;
constexpr uint32_t TOTAL_L0A_SIZE = 64 * 1024;
constexpr uint32_t TOTAL_L0B_SIZE = 64 * 1024;
static constexpr uint32_t GetUBSizeInBytes() { return TOTAL_UB_SIZE; }
static inline uint32_t GetRuntimeUBSize() { return TOTAL_UB_SIZE; }

// A workspace starts with the part that the library keeps for itself.
inline constexpr uint64_t RESERVED_WORKSPACE = ascrig::api::kReservedWorkspaceBytes;

inline void SetSysWorkspace(GM_ADDR workspace) {
    // A kernel that was handed the user's part often passes that on.
    GM_ADDR& whole = ascrig::api::system_workspace();
    if (whole == nullptr || workspace != ascrig::api::user_workspace(whole)) whole = workspace;
}
inline void SetSysWorkspaceForce(GM_ADDR workspace) { ascrig::api::system_workspace() = workspace; }
inline void SetSysWorkSpace(GM_ADDR workspace) { SetSysWorkspace(workspace); }
inline GM_ADDR GetSysWorkSpacePtr() { return ascrig::api::system_workspace(); }
inline GM_ADDR GetUserWorkspace(GM_ADDR workspace) { return ascrig::api::user_workspace(workspace); }

// It tells the vendor's checker of memory that is no argument. This checker knows every allocation.
inline void OOMCheckAddrRange(const void* /*address*/, uint64_t /*bytes*/) {}

namespace detail {

// Reads like a variable. It is no macro, because kernels give their own variables the same names.
template <int64_t (*read)()>
struct CoreVariable {
    operator int64_t() const { return read(); }
};

inline int64_t group_index() { return ascrig::api::core_identity().block; }
// What g_coreType becomes in the compilation for one side. With AIC or AIV itself, clang would warn of self-comparison.
inline constexpr int32_t kCubeSide = AIC;
inline constexpr int32_t kVectorSide = AIV;

inline int64_t core_type() { return ascrig::api::core_identity().kind == ascrig::CoreKind::cube ? AIC : AIV; }

}  // namespace detail

enum class EngineType : int32_t { AIC = 1, AIV = 2 };

template <EngineType engine, auto funPtr, class... Args>
void Async(Args... args) {
    if (detail::core_type() == static_cast<int32_t>(engine)) funPtr(args...);
}

}  // namespace AscendC

using AscendC::GetSysWorkSpacePtr;

inline constexpr AscendC::detail::CoreVariable<AscendC::detail::group_index> block_idx{};
inline constexpr AscendC::detail::CoreVariable<AscendC::GetBlockNum> block_num{};
inline constexpr AscendC::detail::CoreVariable<AscendC::detail::core_type> g_coreType{};

inline int64_t get_block_idx() { return block_idx; }
inline int64_t get_block_num() { return block_num; }
inline int64_t get_subblockid() { return AscendC::GetSubBlockIdx(); }
inline int64_t get_subblockdim() { return AscendC::GetSubBlockNum(); }

#define ASCEND_IS_AIC (::AscendC::detail::core_type() == ::AscendC::AIC)
#define ASCEND_IS_AIV (::AscendC::detail::core_type() == ::AscendC::AIV)
#define ASCEND_IS_NOT_AIC ASCEND_IS_AIV
#define ASCEND_IS_NOT_AIV ASCEND_IS_AIC
