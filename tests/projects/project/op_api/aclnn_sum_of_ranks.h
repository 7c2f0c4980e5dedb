#pragma once

#include "aclnn/aclnn_base.h"
#include "aclnn/aclnn_util.h"

extern "C" {

ACLNN_API aclnnStatus aclnnSumOfRanksGetWorkspaceSize(const aclTensor* x, const char* group, bool on_ccu,
                                                      const aclTensor* y, uint64_t* workspaceSize,
                                                      aclOpExecutor** executor);
ACLNN_API aclnnStatus aclnnSumOfRanks(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                      aclrtStream stream);

// y = 3 * (3 * x) for an x of any type, by two launches of Affine.
ACLNN_API aclnnStatus aclnnTwiceGetWorkspaceSize(const aclTensor* x, const aclTensor* y, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor);
ACLNN_API aclnnStatus aclnnTwice(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);
}
