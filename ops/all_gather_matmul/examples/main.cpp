// Calls AllGatherMatmul with a thread to a rank, and checks every rank's result. The argument is the number of ranks.
#include "aclnn_all_gather_matmul.h"
#include "mc2/example/ranks.h"

using namespace mc2::example;

constexpr int64_t kM = 48, kK = 256, kN = 80;

static int64_t work(const Rank& rank) {
    const auto own = [&](int64_t index) { return pattern(rank.id, index); };
    const Tensor x1({kM, kK}, own), x2({kK, kN}, own), bias({kN}, own);
    const Tensor y({kM * rank.count, kN}), gathered({kM * rank.count, kK});

    uint64_t workspace_bytes = 0;
    aclOpExecutor* executor = nullptr;
    check(aclnnAllGatherMatmulGetWorkspaceSize(x1.get(), x2.get(), bias.get(), rank.group, /*gatherIndex=*/0,
                                               /*commTurn=*/0, /*streamMode=*/1, y.get(), gathered.get(),
                                               &workspace_bytes, &executor),
          "aclnnAllGatherMatmulGetWorkspaceSize");
    rank.execute(aclnnAllGatherMatmul, workspace_bytes, executor);

    const auto gathered_at = [&](int64_t i) { return pattern(i / (kM * kK), i % (kM * kK)); };
    const auto y_at = [&](int64_t i) { return product_at(i / kN / kM, rank.id, i / kN % kM, i % kN, kK, kN); };
    return gathered.count_wrong(gathered_at) + y.count_wrong(y_at);
}

int main(int argc, char** argv) {
    const int64_t ranks = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 2;
    const int status = run_ranks(ranks, work);
    if (status == EXIT_SUCCESS) std::puts("AllGatherMatmul is right on every rank");
    return status;
}
