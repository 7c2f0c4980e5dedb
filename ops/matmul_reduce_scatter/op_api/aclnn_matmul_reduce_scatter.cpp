// The aclnn pair of MatmulReduceScatter. It checks the arguments, and calls the pair that is generated from the
// definition.
#include "aclnn_matmul_reduce_scatter.h"

#include "../op_host/matmul_reduce_scatter_spec.h"
#include "aclnnInner_matmul_reduce_scatter.h"
#include "mc2/api/checks.h"

namespace spec = matmul_reduce_scatter_spec;

aclnnStatus aclnnMatmulReduceScatterGetWorkspaceSize(const aclTensor* x1, const aclTensor* x2, const aclTensor* bias,
                                                     const char* group, const char* reduceOp, int64_t commTurn,
                                                     int64_t streamMode, const aclTensor* output,
                                                     uint64_t* workspaceSize, aclOpExecutor** executor) {
    const std::initializer_list<mc2::Required> required = {{"x1", x1},
                                                           {"x2", x2},
                                                           {"group", group},
                                                           {"reduceOp", reduceOp},
                                                           {"output", output},
                                                           {"workspaceSize", workspaceSize},
                                                           {"executor", executor}};
    return mc2::checked("aclnnMatmulReduceScatterGetWorkspaceSize", required, [&] {
        mc2::check_stream_mode(streamMode);
        const mc2::Inputs inputs(spec::kCollective, spec::types(), x1, x2, bias);
        if (const int64_t ranks = mc2::ranks_in(group)) {
            inputs.check("output", output, spec::y_shape(inputs.product(), ranks));
        }
        char l2_split[] = "auto";
        return aclnnInnerMatmulReduceScatterGetWorkspaceSize(
            x1, inputs.x2(), bias, const_cast<char*>(group), const_cast<char*>(reduceOp), /*isTransA=*/false,
            inputs.x2_is_transposed(), commTurn, /*rankSize=*/0, /*tileCount=*/0, l2_split, output, workspaceSize,
            executor);
    });
}

aclnnStatus aclnnMatmulReduceScatter(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                     aclrtStream stream) {
    return aclnnInnerMatmulReduceScatter(workspace, workspaceSize, executor, stream);
}
