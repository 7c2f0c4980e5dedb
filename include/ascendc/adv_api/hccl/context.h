// What GetHcclContext points to, as published kernels cast it. Whatever is reserved here holds zeros.
#pragma once

#include <cstdint>

namespace AscendC {

inline constexpr uint32_t HCCL_MAX_RANK_NUM = 32;

// Kernels keep a pointer to these, for ranks that are reached through the network. Here it is null.
struct MemDetails {
    uint64_t size;
    uint64_t addr;
    uint32_t key;
};
struct IbVerbsData {
    MemDetails remoteInput;
    MemDetails remoteOutput;
    MemDetails localInput;
    MemDetails localOutput;
    uint8_t res[24];
};

/// On the 910B and the 950.
struct HcclCombineOpParam {
    uint64_t workSpace;
    uint64_t workSpaceSize;
    uint32_t rankId;
    uint32_t rankNum;
    uint64_t winSize;
    uint64_t windowsIn[HCCL_MAX_RANK_NUM];
    uint64_t windowsOut[HCCL_MAX_RANK_NUM];
    uint8_t res[8328];
    uint8_t multiFlag;
    IbVerbsData* data;
};

/// On the 910_93.
namespace HcclContextDef {

struct HcclRankRelationResV2 {
    uint32_t remoteUsrRankId;
    uint32_t remoteWorldRank;
    uint64_t windowsIn;
    uint64_t windowsOut;
    uint64_t windowsExp;
    uint64_t reserved[4];
};

struct RemoteResPtr {
    uint64_t nextHostPtr;
    uint64_t nextDevicePtr;  // to that rank's HcclRankRelationResV2
};

struct HcclOpResParam {
    uint64_t workSpace;
    uint64_t workSpaceSize;
    uint32_t localUsrRankId;
    uint32_t rankSize;
    uint64_t winSize;
    uint64_t localWindowsIn;
    uint64_t localWindowsOut;
    char hcomId[128];
    uint64_t winExpSize;
    uint64_t localWindowsExp;
    uint8_t reserved[2788];
    uint32_t remoteResNum;
    RemoteResPtr remoteRes[HCCL_MAX_RANK_NUM];
};

}  // namespace HcclContextDef
}  // namespace AscendC
