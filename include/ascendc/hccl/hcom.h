// What tiling functions ask about a domain, by its name. Many look these up in libhccl.so with dlsym.
#pragma once

#include "hccl_types.h"

#ifdef __cplusplus
extern "C" {
#endif

HcclResult HcomGetRankSize(const char* group, uint32_t* rankSize);
HcclResult HcomGetRankSizeEx(const char* group, uint32_t* rankSize, uint32_t flag);
HcclResult HcomGetRankId(const char* group, uint32_t* rankId);
HcclResult HcomGetCommHandleByGroup(const char* group, HcclComm* commHandle);

#ifdef __cplusplus
}
#endif
