// HCCL's host API: communication domains, and collectives on a stream. Kernels have theirs in adv_api/hccl/hccl.h.
#pragma once

#include "acl/acl.h"
#include "hccl_types.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Rank i of the new domain is devices[i].
HcclResult HcclCommInitAll(uint32_t ndev, int32_t* devices, HcclComm* comms);

/// One process calls the first and hands the result to all ranks, each of which then calls the second.
HcclResult HcclGetRootInfo(HcclRootInfo* rootInfo);
HcclResult HcclCommInitRootInfo(uint32_t nRanks, const HcclRootInfo* rootInfo, uint32_t rank, HcclComm* comm);

/// Waits for the rank's device.
HcclResult HcclCommDestroy(HcclComm comm);

/// `commName` has room for COMM_NAME_MAX_LENGTH bytes. It is the `group` attribute of an operator.
HcclResult HcclGetCommName(HcclComm comm, char* commName);
HcclResult HcclGetRankId(HcclComm comm, uint32_t* rank);
HcclResult HcclGetRankSize(HcclComm comm, uint32_t* rankSize);
const char* HcclGetErrorString(HcclResult code);

/// The context for a kernel that is launched with <<<>>>, and so has none from GetHcclContext.
HcclResult HcclAllocComResourceByTiling(HcclComm comm, void* stream, void* mc2Tiling, void** commContext);

HcclResult HcclAllGather(void* sendBuf, void* recvBuf, uint64_t sendCount, HcclDataType dataType, HcclComm comm,
                         aclrtStream stream);
HcclResult HcclAllReduce(void* sendBuf, void* recvBuf, uint64_t count, HcclDataType dataType, HcclReduceOp op,
                         HcclComm comm, aclrtStream stream);
HcclResult HcclReduceScatter(void* sendBuf, void* recvBuf, uint64_t recvCount, HcclDataType dataType, HcclReduceOp op,
                             HcclComm comm, aclrtStream stream);
HcclResult HcclAlltoAll(const void* sendBuf, uint64_t sendCount, HcclDataType sendType, const void* recvBuf,
                        uint64_t recvCount, HcclDataType recvType, HcclComm comm, aclrtStream stream);
HcclResult HcclBarrier(HcclComm comm, aclrtStream stream);

#ifdef __cplusplus
}
#endif
