#pragma once

#include "aclnn/acl_meta.h"

#ifdef __cplusplus
extern "C" {
#endif

/// output [m * ranks, n] = AllGather(x1 [m, k]) x2 [k, n] + bias [n]. x2 may be transposed by its strides.
/// bias may be null. gatherOut [m * ranks, k] gets the gathered x1, unless it is null or empty.
/// gatherIndex and commTurn are 0, and streamMode is 1.
///
/// Returns 161001 for a null argument, 161002 for a type, shape or mode that is not taken, and 561002 if tiling fails,
/// as it does for a commTurn or a number of ranks that is not taken. The reason is on stderr.
__attribute__((visibility("default"))) aclnnStatus aclnnAllGatherMatmulGetWorkspaceSize(
    const aclTensor* x1, const aclTensor* x2, const aclTensor* bias, const char* group, int64_t gatherIndex,
    int64_t commTurn, int64_t streamMode, const aclTensor* output, const aclTensor* gatherOut, uint64_t* workspaceSize,
    aclOpExecutor** executor);

/// Every rank of the group must call it.
__attribute__((visibility("default"))) aclnnStatus aclnnAllGatherMatmul(void* workspace, uint64_t workspaceSize,
                                                                        aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif
