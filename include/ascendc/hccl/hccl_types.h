// The types of HCCL's host API.
#pragma once

#include <stdint.h>

#include "hccl_commands.h"
#include "hccl_enums.h"

#ifdef __cplusplus
using namespace ascrig::hccl_commands;
using namespace ascrig::hccl_enums;
#endif

#define HCCL_ROOT_INFO_BYTES 4108U
#define COMM_NAME_MAX_LENGTH 128U

// NOLINTBEGIN(modernize-use-using): C programs include this too.
typedef void* HcclComm;

typedef struct HcclRootInfoDef {
    char internal[HCCL_ROOT_INFO_BYTES];
} HcclRootInfo;
// NOLINTEND(modernize-use-using)
