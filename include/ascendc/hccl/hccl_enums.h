// The enumerations that HCCL's host API has at global scope and its kernel API in AscendC. They are one set of types,
// so that a source may use both.
#pragma once

// NOLINTBEGIN(modernize-use-using): C programs include this too.
#ifdef __cplusplus
namespace ascrig::hccl_enums {
#endif

typedef enum {
    HCCL_SUCCESS = 0,
    HCCL_E_PARA,
    HCCL_E_PTR,
    HCCL_E_MEMORY,
    HCCL_E_INTERNAL,
    HCCL_E_NOT_SUPPORT,
    HCCL_E_NOT_FOUND,
    HCCL_E_UNAVAIL,
    HCCL_E_SYSCALL,
    HCCL_E_TIMEOUT,
    HCCL_E_OPEN_FILE_FAILURE,
    HCCL_E_TCP_CONNECT,
    HCCL_E_ROCE_CONNECT,
    HCCL_E_TCP_TRANSFER,
    HCCL_E_ROCE_TRANSFER,
    HCCL_E_RUNTIME,
    HCCL_E_DRV,
    HCCL_E_PROFILING,
    HCCL_E_CCE,
    HCCL_E_NETWORK,
    HCCL_E_RESERVED = 255
} HcclResult;

typedef enum {
    HCCL_DATA_TYPE_INT8 = 0,
    HCCL_DATA_TYPE_INT16,
    HCCL_DATA_TYPE_INT32,
    HCCL_DATA_TYPE_FP16,
    HCCL_DATA_TYPE_FP32,
    HCCL_DATA_TYPE_INT64,
    HCCL_DATA_TYPE_UINT64,
    HCCL_DATA_TYPE_UINT8,
    HCCL_DATA_TYPE_UINT16,
    HCCL_DATA_TYPE_UINT32,
    HCCL_DATA_TYPE_FP64,
    HCCL_DATA_TYPE_BFP16,
    HCCL_DATA_TYPE_INT128,
    HCCL_DATA_TYPE_HIF8 = 14,
    HCCL_DATA_TYPE_FP8E4M3,
    HCCL_DATA_TYPE_FP8E5M2,
    HCCL_DATA_TYPE_FP8E8M0,
    HCCL_DATA_TYPE_RESERVED
} HcclDataType;

typedef enum {
    HCCL_REDUCE_SUM = 0,
    HCCL_REDUCE_PROD,
    HCCL_REDUCE_MAX,
    HCCL_REDUCE_MIN,
    HCCL_REDUCE_RESERVED
} HcclReduceOp;

#ifdef __cplusplus
}  // namespace ascrig::hccl_enums
#endif
// NOLINTEND(modernize-use-using)
