// The built-in AllGatherMatmul, which is the project in ops/all_gather_matmul.
#pragma once

#include "aclnn/acl_meta.h"
#include "ascrig/built_in_call.h"

static inline aclnnStatus aclnnAllGatherMatmulGetWorkspaceSize(const aclTensor* x1, const aclTensor* x2,
                                                               const aclTensor* bias, const char* group,
                                                               int64_t gatherIndex, int64_t commTurn,
                                                               int64_t streamMode, const aclTensor* output,
                                                               const aclTensor* gatherOut, uint64_t* workspaceSize,
                                                               aclOpExecutor** executor) {
    return ASCRIG_BUILT_IN("all_gather_matmul", aclnnAllGatherMatmulGetWorkspaceSize)(
        x1, x2, bias, group, gatherIndex, commTurn, streamMode, output, gatherOut, workspaceSize, executor);
}

static inline aclnnStatus aclnnAllGatherMatmul(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                               aclrtStream stream) {
    return ASCRIG_BUILT_IN("all_gather_matmul", aclnnAllGatherMatmul)(workspace, workspaceSize, executor, stream);
}
