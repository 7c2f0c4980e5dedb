// The aclnn pair of AllGatherMatmul. It checks the arguments, and calls the pair that is generated from the definition.
#include "aclnn_all_gather_matmul.h"

#include "../op_host/all_gather_matmul_spec.h"
#include "aclnnInner_all_gather_matmul.h"
#include "mc2/api/checks.h"

namespace spec = all_gather_matmul_spec;

aclnnStatus aclnnAllGatherMatmulGetWorkspaceSize(const aclTensor* x1, const aclTensor* x2, const aclTensor* bias,
                                                 const char* group, int64_t gatherIndex, int64_t commTurn,
                                                 int64_t streamMode, const aclTensor* output,
                                                 const aclTensor* gatherOut, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
    const std::initializer_list<mc2::Required> required = {{"x1", x1},
                                                           {"x2", x2},
                                                           {"group", group},
                                                           {"output", output},
                                                           {"workspaceSize", workspaceSize},
                                                           {"executor", executor}};
    return mc2::checked("aclnnAllGatherMatmulGetWorkspaceSize", required, [&] {
        mc2::check_stream_mode(streamMode);
        const mc2::Inputs inputs(spec::kCollective, spec::types(), x1, x2, bias);
        const bool keeps_gather = gatherOut != nullptr && !mc2::View("gatherOut", gatherOut).is_empty();
        if (const int64_t ranks = mc2::ranks_in(group)) {
            inputs.check("output", output, spec::y_shape(inputs.product(), ranks));
            if (keeps_gather) inputs.check("gatherOut", gatherOut, spec::gather_shape(inputs.product(), ranks));
        }
        const mc2::OwnedTensor nothing = mc2::dense_tensor({0}, inputs.type(), nullptr);
        char l2_split[] = "auto";
        return aclnnInnerAllGatherMatmulGetWorkspaceSize(
            x1, inputs.x2(), bias, const_cast<char*>(group), /*isTransA=*/false, inputs.x2_is_transposed(), gatherIndex,
            commTurn, /*rankSize=*/0, keeps_gather, /*tileCount=*/0, l2_split, output,
            keeps_gather ? gatherOut : nothing.get(), workspaceSize, executor);
    });
}

aclnnStatus aclnnAllGatherMatmul(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
    return aclnnInnerAllGatherMatmul(workspace, workspaceSize, executor, stream);
}
