#include "cluster.h"

namespace ascrig::test {

Cluster::Cluster(const ClusterOptions& options)
    : Rig(*options.chip, {.observe = true, .auto_sync = false, .threads = options.threads}), ranks(options.ranks) {
    for (unsigned domain_index = 0; domain_index < options.domains; ++domain_index) {
        const auto segment = comm::Segment::open(comm::Segment::create());
        for (uint32_t rank = 0; rank < ranks; ++rank)
            segment->enter(rank, {ranks, options.window_megabytes << 20, "a chip"});
        segment->await_all(std::chrono::seconds(1));
        const auto domain = std::make_shared<comm::Domain>(machine(), *segment,
                                                           comm::Membership{"group", ranks, options.ranks_per_server});
        for (uint32_t rank = 0; rank < ranks; ++rank)
            members_.push_back(comm::Member::join(domain, rank, rank, segment->make_transport(rank)));
    }
    for (uint32_t rank = 0; rank < ranks; ++rank) streams_.push_back(machine().create_stream(rank));
}

Cluster::~Cluster() {
    machine().synchronize_all();
    for (const auto& member : members_) member->leave();
}

void Cluster::describe(std::initializer_list<HcclCMDType> commands, const Configure& configure) {
    AscendC::Mc2CcTilingConfig config("group", *commands.begin(), "");
    if (configure) configure(config);
    EXPECT_EQ(config.GetTiling(tiling.init), 0U);
    described_ = 0;
    for (const HcclCMDType command : commands) {
        config.SetOpType(command);
        EXPECT_EQ(config.GetTiling(tiling.collectives[described_++]), 0U);
    }
}

void Cluster::launch_on(uint32_t rank, uint32_t blocks, const Kernel& kernel, KernelKind kind) {
    machine::LaunchRequest request;
    request.kernel = bind_kernel([kernel, rank] { kernel(rank); });
    request.blocks = blocks;
    request.fallback.kind = kind;
    for (size_t domain = 0; gives_contexts && domain < members_.size() / ranks; ++domain) {
        request.hccl_contexts[domain] = const_cast<void*>(members_[domain * ranks + rank]->context());
    }
    machine().launch(*streams_[rank], request);
}

void Cluster::launch_all(uint32_t blocks, const Kernel& kernel, KernelKind kind) {
    for (uint32_t rank = 0; rank < ranks; ++rank) launch_on(rank, blocks, kernel, kind);
}

Outcome Cluster::finish() {
    machine().synchronize_all();
    return outcome();
}

void Cluster::renew_stream(uint32_t rank) {
    machine().synchronize(*streams_[rank]);
    streams_[rank] = machine().create_stream(rank);
}

Outcome Cluster::run_all(uint32_t blocks, const Kernel& kernel, KernelKind kind) {
    launch_all(blocks, kernel, kind);
    return finish();
}

void expect_rank_twins(const ClusterOptions& options, const RankTwins& twins, const std::vector<Expected>& expected) {
    Cluster mended(options);
    EXPECT_EQ(twins(mended, true).text(), "");
    Cluster faulty(options);
    expect_findings(twins(faulty, false), expected);
}

}  // namespace ascrig::test
