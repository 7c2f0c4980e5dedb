// The aclnn pair of MatmulAllReduce. It checks the arguments, and calls the pair that is generated from the definition.
#include "aclnn_matmul_all_reduce.h"

#include "../op_host/matmul_all_reduce_spec.h"
#include "aclnnInner_matmul_all_reduce.h"
#include "mc2/api/checks.h"

namespace spec = matmul_all_reduce_spec;

aclnnStatus aclnnMatmulAllReduceGetWorkspaceSize(const aclTensor* x1, const aclTensor* x2, const aclTensor* bias,
                                                 const char* group, const char* reduceOp, int64_t commTurn,
                                                 int64_t streamMode, const aclTensor* output, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
    const std::initializer_list<mc2::Required> required = {{"x1", x1},
                                                           {"x2", x2},
                                                           {"group", group},
                                                           {"reduceOp", reduceOp},
                                                           {"output", output},
                                                           {"workspaceSize", workspaceSize},
                                                           {"executor", executor}};
    return mc2::checked("aclnnMatmulAllReduceGetWorkspaceSize", required, [&] {
        mc2::check_stream_mode(streamMode);
        const mc2::Inputs inputs(spec::kCollective, spec::types(), x1, x2, bias);
        inputs.check("output", output, spec::y_shape(inputs.x1_shape(), inputs.product()));
        mc2::require(std::string(reduceOp) == "sum", "reduceOp must be sum");
        char l2_split[] = "auto";
        return aclnnInnerMatmulAllReduceGetWorkspaceSize(
            x1, inputs.x2(), bias, const_cast<char*>(group), const_cast<char*>(reduceOp), /*isTransA=*/false,
            inputs.x2_is_transposed(), commTurn, /*tileCount=*/0, l2_split, output, workspaceSize, executor);
    });
}

aclnnStatus aclnnMatmulAllReduce(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
    return aclnnInnerMatmulAllReduce(workspace, workspaceSize, executor, stream);
}
