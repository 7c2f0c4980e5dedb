// The built-in MatmulReduceScatter, which is the project in ops/matmul_reduce_scatter.
#pragma once

#include "aclnn/acl_meta.h"
#include "ascrig/built_in_call.h"

static inline aclnnStatus aclnnMatmulReduceScatterGetWorkspaceSize(const aclTensor* x1, const aclTensor* x2,
                                                                   const aclTensor* bias, const char* group,
                                                                   const char* reduceOp, int64_t commTurn,
                                                                   int64_t streamMode, const aclTensor* output,
                                                                   uint64_t* workspaceSize, aclOpExecutor** executor) {
    return ASCRIG_BUILT_IN("matmul_reduce_scatter", aclnnMatmulReduceScatterGetWorkspaceSize)(
        x1, x2, bias, group, reduceOp, commTurn, streamMode, output, workspaceSize, executor);
}

static inline aclnnStatus aclnnMatmulReduceScatter(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                                   aclrtStream stream) {
    return ASCRIG_BUILT_IN("matmul_reduce_scatter", aclnnMatmulReduceScatter)(workspace, workspaceSize, executor,
                                                                              stream);
}
