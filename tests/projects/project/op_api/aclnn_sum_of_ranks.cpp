// Both ways in which a project writes aclnn functions of its own: over the generated pair, and over an executor.
#include "aclnn_sum_of_ranks.h"

#include "aclnnInner_sum_of_ranks.h"
#include "aclnn_kernels/cast.h"
#include "aclnn_kernels/common/op_error_check.h"
#include "opdev/make_op_executor.h"

extern "C" void NnopbaseSetHcclServerType(void* executor, uint32_t type);

aclnnStatus aclnnSumOfRanksGetWorkspaceSize(const aclTensor* x, const char* group, bool on_ccu, const aclTensor* y,
                                            uint64_t* workspaceSize, aclOpExecutor** executor) {
    OP_CHECK_NULL(x, return ACLNN_ERR_PARAM_NULLPTR);
    OP_CHECK_WRONG_DIMENSION(x, 1, return ACLNN_ERR_PARAM_INVALID);
    OP_CHECK_SHAPE_NOT_EQUAL(y, x, return ACLNN_ERR_PARAM_INVALID);
    CHECK_RET_CODE(aclnnInnerSumOfRanksGetWorkspaceSize(x, const_cast<char*>(group), y, workspaceSize, executor),
                   "refused");
    NnopbaseSetHcclServerType(*executor, on_ccu ? 2 : 0);
    return ACLNN_SUCCESS;
}

aclnnStatus aclnnSumOfRanks(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
    return aclnnInnerSumOfRanks(workspace, workspaceSize, executor, stream);
}

namespace l0op {

OP_TYPE_REGISTER(Affine);

static const aclTensor* Affine(const aclTensor* x, float scale, aclOpExecutor* executor) {
    L0_DFX(Affine, x);
    aclTensor* y = executor->AllocTensor(x->GetDataType(), op::Format::FORMAT_ND, op::Format::FORMAT_ND);
    CHECK_RET(INFER_SHAPE(Affine, OP_INPUT(x, nullptr), OP_OUTPUT(y), OP_ATTR(scale)) == ACLNN_SUCCESS, nullptr);
    CHECK_RET(ADD_TO_LAUNCHER_LIST_AICORE(Affine, OP_INPUT(x), OP_OUTPUT(y), OP_ATTR(scale)) == ACLNN_SUCCESS, nullptr);
    return y;
}

}  // namespace l0op

aclnnStatus aclnnTwiceGetWorkspaceSize(const aclTensor* x, const aclTensor* y, uint64_t* workspaceSize,
                                       aclOpExecutor** executor) {
    L2_DFX_PHASE_1(aclnnTwice, DFX_IN(x), DFX_OUT(y));
    auto made = CREATE_EXECUTOR();
    const aclTensor* value = l0op::Cast(l0op::Contiguous(x, made.get()), op::DataType::DT_FLOAT, made.get());
    value = l0op::Affine(l0op::Affine(value, 3, made.get()), 3, made.get());
    CHECK_RET(l0op::ViewCopy(l0op::Cast(value, y->GetDataType(), made.get()), y, made.get()), ACLNN_ERR_INNER_NULLPTR);
    *workspaceSize = made->GetWorkspaceSize();
    made.ReleaseTo(executor);
    return ACLNN_SUCCESS;
}

aclnnStatus aclnnTwice(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
    return CommonOpExecutorRun(workspace, workspaceSize, executor, stream);
}
