// Calls MatmulReduceScatter with a thread to a rank, and checks every rank's result. The argument is the number of
// ranks.
#include "aclnn_matmul_reduce_scatter.h"
#include "mc2/example/ranks.h"

using namespace mc2::example;

constexpr int64_t kM = 96, kK = 256, kN = 80;

static int64_t work(const Rank& rank) {
    const auto own = [&](int64_t index) { return pattern(rank.id, index); };
    const Tensor x1({kM, kK}, own), x2({kK, kN}, own), bias({kN}, own);
    const Tensor y({kM / rank.count, kN});

    uint64_t workspace_bytes = 0;
    aclOpExecutor* executor = nullptr;
    check(aclnnMatmulReduceScatterGetWorkspaceSize(x1.get(), x2.get(), bias.get(), rank.group, "sum", /*commTurn=*/0,
                                                   /*streamMode=*/1, y.get(), &workspace_bytes, &executor),
          "aclnnMatmulReduceScatterGetWorkspaceSize");
    rank.execute(aclnnMatmulReduceScatter, workspace_bytes, executor);

    const int64_t first_row = kM / rank.count * rank.id;
    return y.count_wrong([&](int64_t i) {
        float sum = 0;
        for (int64_t peer = 0; peer < rank.count; ++peer)
            sum += product_at(peer, peer, first_row + i / kN, i % kN, kK, kN);
        return sum;
    });
}

int main(int argc, char** argv) {
    const int64_t ranks = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 2;
    const int status = run_ranks(ranks, work);
    if (status == EXIT_SUCCESS) std::puts("MatmulReduceScatter is right on every rank");
    return status;
}
