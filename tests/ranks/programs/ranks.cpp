// One program for every transport. Usage: ranks_program threads|joined-threads|process RANKS RANK FOLDER SCENARIO
// ODD_RANK Each rank reads FOLDER/input, and writes its results to FOLDER/output<rank>. The root info goes through
// FOLDER/root.
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

#include "ascrig/launch.h"
#include "hccl/hccl.h"
#include "hccl/hcom.h"
#include "hcom/hcom_topo_info.h"
#include "kernel_operator.h"
#include "tiling/hccl/hccl_tiling.h"

using namespace AscendC;

namespace {

struct Job {
    uint32_t ranks;
    std::filesystem::path folder;
    std::string scenario;
    uint32_t odd_rank;
} job;

struct Tiling {
    Mc2InitTiling init;
    Mc2CcTiling collectives[4];
};

void check(bool is_fine) {
    if (!is_fine) std::exit(1);
}

// x has a piece of `count` halves for each rank. z gets an AllGather, an AlltoAll, an AllReduce and a ReduceScatter of
// it.
void run_collectives(uint8_t* context, Tiling tiling, uint8_t* x, uint8_t* z, uint64_t count) {
    Hccl hccl;
    hccl.InitV2(context, &tiling);
    for (size_t index = 0; index < 4; ++index) hccl.SetCcTilingV2(sizeof tiling.init + index * sizeof(Mc2CcTiling));
    const bool is_odd = hccl.GetRankId() == job.odd_rank;
    const uint64_t whole = hccl.GetRankDim() * count * sizeof(half);
    hccl.Wait(hccl.AllGather<true>(x, z, count, HCCL_DATA_TYPE_FP16, 0));
    if (is_odd && job.scenario == "dies") raise(SIGKILL);
    if (is_odd && job.scenario == "faults") Trap();
    hccl.AlltoAll<true>(x, z + whole, count - (is_odd && job.scenario == "disagrees" ? 1 : 0), HCCL_DATA_TYPE_FP16);
    hccl.AllReduce<true>(x, z + 2 * whole, whole / sizeof(half), HCCL_DATA_TYPE_FP16, HCCL_REDUCE_SUM);
    hccl.ReduceScatter<true>(x, z + 3 * whole, count, HCCL_DATA_TYPE_FP16, HCCL_REDUCE_SUM, 0);
    hccl.Finalize();
}

// Each rank puts its number into the next one's window, and z gets what the one before has put.
void pass_on(uint8_t* context, uint8_t* z) {
    Hccl hccl;
    hccl.Init(context);
    const uint32_t rank = hccl.GetRankId();
    GlobalTensor<int32_t> next;
    GlobalTensor<int32_t> own;
    GlobalTensor<int32_t> result;
    next.SetGlobalBuffer(reinterpret_cast<int32_t*>(hccl.GetWindowsInAddr((rank + 1) % job.ranks)));
    own.SetGlobalBuffer(reinterpret_cast<int32_t*>(hccl.GetWindowsInAddr(rank)));
    result.SetGlobalBuffer(reinterpret_cast<int32_t*>(z));
    const LocalTensor<int32_t> word(TPosition::VECCALC, 0, 8);
    Duplicate(word, static_cast<int32_t>(rank + 1), 8);
    PipeBarrier<PIPE_ALL>();
    if (job.scenario != "hangs") DataCopy(next, word, 8);
    do {
        PipeBarrier<PIPE_ALL>();
        DataCopy(word, own, 8);
        PipeBarrier<PIPE_ALL>();
    } while (word.GetValue(0) == 0);
    DataCopy(result, word, 8);
}

Tiling make_tiling(const char* group) {
    Tiling tiling;
    Mc2CcTilingConfig config(group, HCCL_CMD_ALLGATHER, "");
    config.GetTiling(tiling.init);
    Mc2CcTiling* next = tiling.collectives;
    for (const HcclCMDType command :
         {HCCL_CMD_ALLGATHER, HCCL_CMD_ALLTOALL, HCCL_CMD_ALLREDUCE, HCCL_CMD_REDUCE_SCATTER}) {
        config.SetOpType(command);
        config.GetTiling(*next++);
    }
    return tiling;
}

void launch(HcclComm comm, uint8_t* x, uint8_t* z, uint64_t count) {
    char group[COMM_NAME_MAX_LENGTH];
    uint32_t ranks = 0;
    void* found = nullptr;
    check(HcclGetCommName(comm, group) == HCCL_SUCCESS && HcomGetRankSizeEx(group, &ranks, 0) == HCCL_SUCCESS &&
          ranks == job.ranks);
    ge::HcomTopoInfo::TopoInfo links{};
    check(ge::HcomTopoInfo::Instance().TryGetGroupTopoInfo(group, links) && links.rank_size == job.ranks &&
          links.topo_level_descs[0].comm_sets == 1);
    if (job.scenario == "asks for no group") check(!ge::HcomTopoInfo::Instance().TryGetGroupTopoInfo("none", links));
    Tiling tiling = make_tiling(group);
    check(HcclAllocComResourceByTiling(comm, nullptr, &tiling, &found) == HCCL_SUCCESS);
    auto* context = static_cast<uint8_t*>(found);
    const uint64_t whole = ranks * count * sizeof(half);
    if (job.scenario == "host") {
        HcclAllGather(x, z, count, HCCL_DATA_TYPE_FP16, comm, nullptr);
        HcclAlltoAll(x, count, HCCL_DATA_TYPE_FP16, z + whole, count, HCCL_DATA_TYPE_FP16, comm, nullptr);
        HcclBarrier(comm, nullptr);
        HcclAllReduce(x, z + 2 * whole, ranks * count, HCCL_DATA_TYPE_FP16, HCCL_REDUCE_SUM, comm, nullptr);
        HcclReduceScatter(x, z + 3 * whole, count, HCCL_DATA_TYPE_FP16, HCCL_REDUCE_SUM, comm, nullptr);
    } else if (job.scenario == "windows" || job.scenario == "hangs") {
        ascrig::launch_kernel(1, 0, nullptr, ascrig::bind_kernel([=] { pass_on(context, z); }));
    } else {
        for (int turn = 0; turn < 2; ++turn) {
            ascrig::launch_kernel(1, 0, nullptr,
                                  ascrig::bind_kernel([=] { run_collectives(context, tiling, x, z, count); }));
        }
    }
}

void work(uint32_t rank, HcclComm comm) {
    if (rank == job.odd_rank && job.scenario == "leaves") return check(HcclCommDestroy(comm) == HCCL_SUCCESS);
    if (rank == job.odd_rank && job.scenario == "idles") {
        const auto has_ended = [](uint32_t other) {
            return other == job.odd_rank || exists(job.folder / ("ended" + std::to_string(other)));
        };
        for (uint32_t other = 0; other < job.ranks; other += has_ended(other) ? 1 : 0) usleep(10000);
        return;
    }
    const uint64_t bytes = file_size(job.folder / "input") / job.ranks;
    std::vector<char> host(3 * bytes + bytes / job.ranks);
    std::ifstream(job.folder / "input").seekg(rank * bytes).read(host.data(), bytes);
    void* x = nullptr;
    void* z = nullptr;
    aclrtMalloc(&x, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMalloc(&z, host.size(), ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(x, bytes, host.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE);
    launch(comm, static_cast<uint8_t*>(x), static_cast<uint8_t*>(z), bytes / job.ranks / sizeof(half));
    // A limit that suits a device must not cut the run short.
    if (aclrtSynchronizeStreamWithTimeout(nullptr, 1) == ACL_SUCCESS) {
        aclrtMemcpy(host.data(), host.size(), z, host.size(), ACL_MEMCPY_DEVICE_TO_HOST);
        std::ofstream(job.folder / ("output" + std::to_string(rank))).write(host.data(), host.size());
    }
    std::ofstream(job.folder / ("ended" + std::to_string(rank))) << "";
    check(HcclCommDestroy(comm) == HCCL_SUCCESS);
}

void join_and_work(uint32_t rank) {
    HcclRootInfo root;
    if (rank == 0) {
        check(HcclGetRootInfo(&root) == HCCL_SUCCESS);
        std::ofstream(job.folder / "draft").write(root.internal, sizeof root);
        rename(job.folder / "draft", job.folder / "root");
    }
    while (!std::ifstream(job.folder / "root").read(root.internal, sizeof root)) usleep(1000);
    if (rank == job.odd_rank && job.scenario == "stays away") return;
    if (rank == job.odd_rank && job.scenario == "wants more") setenv("HCCL_BUFFSIZE", "300", 1);
    HcclComm comm = nullptr;
    aclrtSetDevice(static_cast<int32_t>(rank % 8));
    check(HcclCommInitRootInfo(job.ranks, &root, rank, &comm) == HCCL_SUCCESS);
    work(rank, comm);
}

}  // namespace

int main(int /*count*/, char** words) {
    const std::string mode = words[1];
    job = {static_cast<uint32_t>(std::stoul(words[2])), words[4], words[5],
           static_cast<uint32_t>(std::stoul(words[6]))};
    aclInit(nullptr);
    if (mode == "process") {
        const char* launched = std::getenv("OMPI_COMM_WORLD_RANK");
        join_and_work(std::stoul(launched != nullptr ? launched : words[3]));
        return 0;
    }
    std::vector<int32_t> devices(job.ranks);
    for (uint32_t rank = 0; rank < job.ranks; ++rank) devices[rank] = static_cast<int32_t>(job.ranks - 1 - rank);
    std::vector<HcclComm> comms(job.ranks);
    if (mode == "threads") check(HcclCommInitAll(job.ranks, devices.data(), comms.data()) == HCCL_SUCCESS);
    std::vector<std::jthread> threads;
    threads.reserve(job.ranks);
    for (uint32_t rank = 0; rank < job.ranks; ++rank) {
        threads.emplace_back([&, rank] {
            if (mode != "threads") return join_and_work(rank);
            aclrtSetDevice(devices[rank]);
            work(rank, comms[rank]);
        });
    }
}
