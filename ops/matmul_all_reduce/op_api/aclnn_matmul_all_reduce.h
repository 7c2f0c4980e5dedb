#pragma once

#include "aclnn/acl_meta.h"

#ifdef __cplusplus
extern "C" {
#endif

/// output [m, n] or [b, s, n] = the sum over all ranks of x1 [m, k] or [b, s, k] times x2 [k, n], plus bias [n].
/// x2 may be transposed by its strides, and bias may be null. reduceOp is "sum", commTurn 0 and streamMode 1.
///
/// Returns 161001 for a null argument, 161002 for a type, shape or mode that is not taken, and 561002 if tiling fails,
/// as it does for a commTurn or a number of ranks that is not taken. The reason is on stderr.
__attribute__((visibility("default"))) aclnnStatus aclnnMatmulAllReduceGetWorkspaceSize(
    const aclTensor* x1, const aclTensor* x2, const aclTensor* bias, const char* group, const char* reduceOp,
    int64_t commTurn, int64_t streamMode, const aclTensor* output, uint64_t* workspaceSize, aclOpExecutor** executor);

/// Every rank of the group must call it.
__attribute__((visibility("default"))) aclnnStatus aclnnMatmulAllReduce(void* workspace, uint64_t workspaceSize,
                                                                        aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif
