// What each collective computes, against plain loops.
#include <algorithm>
#include <future>
#include <random>
#include <thread>

#include "cluster.h"

namespace ascrig::test {
namespace {

using namespace AscendC;
using namespace hccl_commands;

using Ccu = Hccl<HCCL_SERVER_TYPE_CCU>;

// Small whole numbers, whose sums every type holds exactly.
int value_of(uint32_t rank, size_t index) { return static_cast<int>((index * 7 + rank * 13 + index / 251) % 15) - 7; }

struct Shape {
    HcclCMDType command;
    uint64_t count;
    uint64_t stride;
    uint8_t repeat;
    HcclReduceOp reduction;
};

template <class T>
std::vector<T> expected_result(const Shape& shape, uint32_t ranks, uint32_t self, size_t size) {
    std::vector<T> result(size);
    const uint64_t stride = shape.stride != 0 ? shape.stride : shape.count;
    for (uint64_t index = 0; index < shape.count * shape.repeat; ++index) {
        const bool scatters = shape.command == HCCL_CMD_REDUCE_SCATTER || shape.command == HCCL_CMD_ALLTOALL;
        std::vector<int> values(ranks);
        for (uint32_t rank = 0; rank < ranks; ++rank)
            values[rank] = value_of(rank, index + (scatters ? self * stride : 0));
        if (shape.command == HCCL_CMD_ALLGATHER || shape.command == HCCL_CMD_ALLTOALL) {
            for (uint32_t rank = 0; rank < ranks; ++rank) result[index + rank * stride] = static_cast<T>(values[rank]);
        } else if (shape.reduction == HCCL_REDUCE_SUM) {
            result[index] = static_cast<T>(std::accumulate(values.begin(), values.end(), 0));
        } else {
            result[index] = static_cast<T>(shape.reduction == HCCL_REDUCE_MAX ? std::ranges::max(values)
                                                                              : std::ranges::min(values));
        }
    }
    return result;
}

template <class T>
void check_collective(uint32_t ranks, const Shape& shape, HcclDataType type) {
    Cluster cluster({.ranks = ranks});
    cluster.describe({shape.command});
    const size_t size = ranks * std::max(shape.stride, shape.count * shape.repeat);
    const auto send = cluster.buffers<T>(size, value_of);
    const auto receive = cluster.zeros<T>(size);
    const Outcome outcome = cluster.run_all(3, [&](uint32_t rank) {
        Hccl hccl;
        cluster.start(hccl);
        EXPECT_EQ(hccl.GetRankId(), rank);
        EXPECT_EQ(hccl.GetRankDim(), ranks);
        const auto [command, count, stride, repeat, reduction] = shape;
        uint8_t* const from = gm(send[rank]);
        uint8_t* const to = gm(receive[rank]);
        const HcclHandle handle = command == HCCL_CMD_ALLGATHER  ? hccl.AllGather(from, to, count, type, stride, repeat)
                                  : command == HCCL_CMD_ALLTOALL ? hccl.AlltoAll(from, to, count, type, stride, repeat)
                                  : command == HCCL_CMD_ALLREDUCE
                                      ? hccl.AllReduce(from, to, count, type, reduction, repeat)
                                      : hccl.ReduceScatter(from, to, count, type, reduction, stride, repeat);
        for (int round = 0; round < repeat; ++round) {
            hccl.Commit(handle);
            EXPECT_EQ(hccl.Wait(handle), 0);
        }
        SyncAll();
        hccl.Finalize();
    });
    ASSERT_EQ(outcome.text(), "");
    for (uint32_t rank = 0; rank < ranks; ++rank) {
        const std::vector<T> expected = expected_result<T>(shape, ranks, rank, size);
        EXPECT_EQ(std::memcmp(expected.data(), receive[rank], size * sizeof(T)), 0) << "on rank " << rank;
    }
}

TEST(Collectives, MatchPlainLoopsOnSeededShapes) {
    std::mt19937 random(5);
    const auto below = [&](uint32_t end) { return static_cast<uint32_t>(random() % end); };
    for (int trial = 0; trial < 72; ++trial) {
        constexpr HcclCMDType kCommands[] = {HCCL_CMD_ALLGATHER, HCCL_CMD_REDUCE_SCATTER, HCCL_CMD_ALLREDUCE,
                                             HCCL_CMD_ALLTOALL};
        constexpr HcclReduceOp kReductions[] = {HCCL_REDUCE_SUM, HCCL_REDUCE_MAX, HCCL_REDUCE_MIN};
        // Some are longer than a ring, and than a reduction's chunk.
        const bool is_long = trial < 4;
        const uint32_t ranks = is_long ? 2 : 1 + below(8);
        const uint64_t count = is_long ? 150001 : 1 + below(below(2) == 0 ? 9 : 700);
        const auto repeat = static_cast<uint8_t>(is_long ? 1 : 1 + below(3));
        const uint64_t stride = repeat == 1 && below(2) == 0 ? 0 : count * repeat + below(50);
        const Shape shape{kCommands[trial % 4], count, stride, repeat, kReductions[below(3)]};
        SCOPED_TRACE(trial);
        switch (trial / 4 % 6) {
            case 0: check_collective<float>(ranks, shape, HCCL_DATA_TYPE_FP32); break;
            case 1: check_collective<half>(ranks, shape, HCCL_DATA_TYPE_FP16); break;
            case 2: check_collective<bfloat16_t>(ranks, shape, HCCL_DATA_TYPE_BFP16); break;
            case 3: check_collective<int8_t>(ranks, shape, HCCL_DATA_TYPE_INT8); break;
            case 4: check_collective<int16_t>(ranks, shape, HCCL_DATA_TYPE_INT16); break;
            default: check_collective<int32_t>(ranks, shape, HCCL_DATA_TYPE_INT32);
        }
    }
}

// In half, 2048 + 1 + 1 stays 2048 if each sum is rounded.
TEST(Collectives, AllReduceWorksInPlaceAndRoundsOnce) {
    Cluster cluster({.ranks = 3});
    cluster.describe({HCCL_CMD_ALLREDUCE});
    const auto values = cluster.buffers<half>(5, [](uint32_t rank, size_t) { return rank == 0 ? 2048 : 1; });
    const Outcome outcome = cluster.run_all(1, [&](uint32_t rank) {
        Hccl hccl;
        cluster.start(hccl);
        hccl.AllReduce<true>(gm(values[rank]), gm(values[rank]), 5, HCCL_DATA_TYPE_FP16, HCCL_REDUCE_SUM);
        hccl.Finalize();
    });
    EXPECT_EQ(outcome.text(), "");
    for (half* result : values) EXPECT_THAT(std::vector<float>(result, result + 5), testing::Each(2050.0F));
}

TEST(Collectives, QueryOrdersWhatItHasCounted) {
    Cluster cluster;
    cluster.describe({HCCL_CMD_ALLGATHER});
    const auto send = cluster.buffers<int32_t>(16, [](uint32_t rank, size_t index) { return rank * 100 + index; });
    const auto receive = cluster.zeros<int32_t>(32);
    const Outcome outcome = cluster.run_all(2, [&](uint32_t rank) {
        Hccl hccl;
        cluster.start(hccl);
        const HcclHandle handle = hccl.AllGather(gm(send[rank]), gm(receive[rank]), 8, HCCL_DATA_TYPE_INT32, 16, 2);
        EXPECT_EQ(hccl.Query(handle), 0);
        for (int round = 0; round < 2; ++round) {
            SyncAll();
            hccl.Commit(handle);
            while (hccl.Query(handle) <= round) continue;
            EXPECT_EQ(load(receive[rank] + 16 + 8 * round), 100 + 8 * round);
        }
        SyncAll();
        hccl.Finalize();
    });
    EXPECT_EQ(outcome.text(), "");
}

constexpr HcclServerConfig kSecondVectorCore{CoreType::ON_AIV, 1};

TEST(Collectives, AConfigNamesThePosterAndV1ReadsItsTilingFromGm) {
    Cluster cluster;
    cluster.describe({HCCL_CMD_ALLREDUCE});
    const Tiling* tiling = cluster.upload(std::vector{cluster.tiling});
    const auto values = cluster.buffers<int32_t>(8, [](uint32_t rank, size_t) { return rank + 1; });
    const auto kernel = [&](uint32_t rank) {
        for (const bool has_tiling : {true, false}) {
            Hccl<HCCL_SERVER_TYPE_AICPU, kSecondVectorCore> hccl;
            hccl.Init(GetHcclContext<0>(), has_tiling ? &tiling->init : nullptr);
            if (has_tiling) hccl.SetCcTiling(tiling->collectives);
            // Only the poster's buffers count.
            uint8_t* buffer = g_coreType == AIV && GetBlockIdx() == 1 ? gm(values[rank]) : nullptr;
            hccl.Wait(hccl.AllReduce<true>(buffer, buffer, 8, HCCL_DATA_TYPE_INT32, HCCL_REDUCE_SUM));
            SyncAll<false>();
            hccl.Finalize();
        }
    };
    EXPECT_EQ(cluster.run_all(2, kernel, KernelKind::mix_1_2).text(), "");
    EXPECT_EQ(values[1][7], 6);
}

TEST(Collectives, ASecondDomainFollowsTheFirst) {
    const auto twins = [](Cluster& cluster, bool mended) {
        cluster.describe({HCCL_CMD_ALLREDUCE, HCCL_CMD_ALLGATHER});
        const auto values = cluster.buffers<int32_t>(2048, [](uint32_t rank, size_t) { return rank + 1; });
        const auto all = cluster.zeros<int32_t>(4096);
        Outcome outcome = cluster.run_all(1, [&](uint32_t rank) {
            Hccl first;
            Hccl second;
            cluster.start(first);
            cluster.start(second, GetHcclContext<1>());
            uint8_t* own = gm(values[rank]);
            const HcclHandle sum =
                first.AllReduce<true>(own, own, 2048, HCCL_DATA_TYPE_INT32, HCCL_REDUCE_SUM);  // @sum
            if (mended) second.InterHcclGroupSync(0, sum);
            second.AllGather<true>(own, gm(all[rank]), 2048, HCCL_DATA_TYPE_INT32, 0);  // @gather
            first.Finalize();
            second.Finalize();
        });
        EXPECT_TRUE(!mended || std::count(all[0], all[0] + 4096, 3) == 4096);
        return outcome;
    };
    Cluster on_two_threads({.chip = &ascend_910_93(), .domains = 2});
    EXPECT_EQ(twins(on_two_threads, true).text(), "");
    // On two threads, ThreadSanitizer would see the faulty twin's race too.
    expect_rank_twins({.chip = &ascend_910_93(), .domains = 2, .threads = 1}, twins,
                      {{report::Rule::collective_race, {"sum", "gather"}, {}}});
}

// Rank p sends p + q + 1 elements to rank q in each round.
template <class Client>
void check_all_to_all_v(const chip::Chip& chip, uint8_t step) {
    constexpr uint32_t kRanks = 4;
    constexpr uint64_t kSlot = 16;
    Cluster cluster({.ranks = kRanks, .chip = &chip});
    cluster.describe({HCCL_CMD_ALLTOALLV}, [&](Mc2CcTilingConfig& config) { config.SetStepSize(step); });
    const auto send =
        cluster.buffers<int32_t>(kRanks * kSlot, [](uint32_t rank, size_t index) { return 1000 * rank + index + 1; });
    const auto receive = cluster.zeros<int32_t>(kRanks * kSlot);
    const Outcome outcome = cluster.run_all(1, [&](uint32_t rank) {
        Client hccl;
        cluster.start(hccl);
        const uint64_t counts[] = {rank + 1, rank + 2, rank + 3, rank + 4};
        const uint64_t offsets[] = {0, kSlot, 2 * kSlot, 3 * kSlot};
        const HcclHandle handle =
            hccl.template AlltoAllV<true>(gm(send[rank]), counts, offsets, HCCL_DATA_TYPE_INT32, gm(receive[rank]),
                                          counts, offsets, HCCL_DATA_TYPE_INT32, 2);
        uint16_t slice = 0;
        for (uint32_t done = 0; step != 0 && hccl.Iterate(handle, &slice, 1) != 0; ++done) {
            EXPECT_EQ(slice, (rank + 2 * kRanks - done) % kRanks);
            const uint64_t offset = done / kRanks * counts[slice];
            EXPECT_EQ(ReadGmByPassDCache(receive[rank] + slice * kSlot + offset),
                      1000 * slice + rank * kSlot + offset + 1);
        }
        hccl.Finalize();
    });
    EXPECT_EQ(outcome.text(), "");
    for (uint32_t to = 0; to < kRanks; ++to) {
        for (uint32_t index = 0; index < kRanks * kSlot; ++index) {
            const uint32_t from = index / kSlot;
            EXPECT_EQ(receive[to][index],
                      index % kSlot < 2 * (from + to + 1) ? 1000 * from + to * kSlot + index % kSlot + 1 : 0);
        }
    }
}

TEST(Collectives, AlltoAllVMovesUnequalPieces) {
    check_all_to_all_v<Hccl<>>(ascend_910_93(), 0);
    check_all_to_all_v<Hccl<>>(ascend_910_93(), 1);
    check_all_to_all_v<Ccu>(ascend_950(), 0);
}

TEST(Collectives, The950WidensBytesAndWritesIntoWindows) {
    Cluster cluster({.chip = &ascend_950()});
    cluster.describe({HCCL_CMD_REDUCE_SCATTER, HCCL_CMD_HALF_ALLTOALLV}, [](Mc2CcTilingConfig& config) {
        config.SetReduceType(HCCL_REDUCE_SUM, HCCL_DATA_TYPE_FP16, HCCL_DATA_TYPE_INT8);
    });
    const auto bytes = cluster.buffers<int8_t>(8, [](uint32_t rank, size_t index) { return 100 + 10 * rank + index; });
    const auto sums = cluster.zeros<half>(4);
    uint64_t* sizes = cluster.upload(std::vector<uint64_t>{1, 1, 3, 3});
    uint64_t* offsets = cluster.upload(std::vector<uint64_t>{0, 4, 1, 5});
    const Outcome outcome = cluster.run_all(1, [&](uint32_t rank) {
        Ccu hccl;
        cluster.start(hccl);
        hccl.ReduceScatter<true>(gm(bytes[rank]), gm(sums[rank]), 4, HCCL_DATA_TYPE_INT8, HCCL_REDUCE_SUM, 0);
        hccl.AlltoAllvWrite<true>(gm(bytes[rank]), gm(offsets), gm(sizes), 4 * rank, 4);
        hccl.Finalize();
    });
    EXPECT_EQ(outcome.text(), "");
    EXPECT_THAT(std::vector<float>(sums[1], sums[1] + 4), testing::ElementsAre(218, 220, 222, 224));
    const int8_t* window = cluster.window<int8_t>(1);
    EXPECT_THAT(std::vector(window, window + 9), testing::ElementsAre(104, 105, 106, 107, 114, 115, 116, 117, 0));
}

TEST(Collectives, The91093WritesBatchesFromSeveralCores) {
    Cluster cluster({.chip = &ascend_910_93()});
    cluster.describe({HCCL_CMD_BATCH_WRITE}, [](Mc2CcTilingConfig& config) {
        config.SetCommBlockNum(2);
        config.SetQueueNum(2);
    });
    const auto source = cluster.buffers<int32_t>(16, [](uint32_t rank, size_t index) { return 100 * rank + index; });
    const auto items = cluster.zeros<uint64_t>(16);
    const Outcome outcome = cluster.run_all(2, [&](uint32_t rank) {
        Hccl hccl;
        cluster.start(hccl);
        uint64_t* item = items[rank] + 8 * GetBlockIdx();
        item[3] = uint64_t{32} << 32;
        item[4] = reinterpret_cast<uint64_t>(source[rank] + 8 * GetBlockIdx());
        item[5] = reinterpret_cast<uint64_t>(hccl.GetWindowsInAddr(1 - rank) + 32 * GetBlockIdx());
        hccl.BatchWrite<true>(item, 1, hccl.GetQueueNum() - 1);
        hccl.Finalize<false>();
    });
    EXPECT_EQ(outcome.text(), "");
    EXPECT_EQ(std::vector(cluster.window<int32_t>(0), cluster.window<int32_t>(0) + 16), ramp<int32_t>(16, 100));
}

// The offsets are those of the structs that published kernels declare for themselves.
TEST(Collectives, ContextsAreLaidOutAsKernelsCastThem) {
    for (const chip::Chip* chip : {&ascend_910b(), &ascend_910_93()}) {
        Cluster cluster({.ranks = 3, .chip = chip});
        const Outcome outcome = cluster.run_all(1, [&](uint32_t rank) {
            const auto* words = reinterpret_cast<const uint64_t*>(GetHcclContext<0>());
            EXPECT_EQ(words[2], uint64_t{3} << 32 | rank);
            EXPECT_EQ(words[3], 1U << 20);
            const uint64_t last_window = chip == &ascend_910b()
                                             ? words[4 + 2]
                                             : reinterpret_cast<const uint64_t*>(words[2984 / 8 + 2 * 2 + 1])[1];
            EXPECT_EQ(reinterpret_cast<int32_t*>(last_window), cluster.window<int32_t>(2));
        });
        EXPECT_EQ(outcome.text(), "");
    }
}

TEST(Collectives, ATimedWaitRunsOutUnlessARanksKernelRuns) {
    using namespace std::chrono_literals;
    Cluster cluster;
    machine::Machine& machine = cluster.machine();
    const auto stream = machine.create_stream(0);
    std::promise<void> gate;
    machine.call(*stream, [&] { gate.get_future().wait(); });
    EXPECT_EQ(machine.synchronize(*stream, 1ms), machine::StreamStatus::busy);
    gate.set_value();
    machine.synchronize(*stream);

    cluster.launch_on(0, 1, [](uint32_t) { std::this_thread::sleep_for(50ms); });
    EXPECT_EQ(machine.synchronize_device(0, 1ms), machine::StreamStatus::done);
}

TEST(TilingConfig, RefusesWhatTheDocumentsRuleOut) {
    Mc2CcTilingConfig config("group", HCCL_CMD_ALLREDUCE, "");
    struct {
        Mc2InitTiling init;
        Mc2CcTiling collectives[9];
    } tiling;
    EXPECT_NE(config.GetTiling(tiling.collectives[0]), 0U);
    EXPECT_EQ(config.GetTiling(tiling.init), 0U);
    for (int index = 0; index < 9; ++index) EXPECT_EQ(config.GetTiling(tiling.collectives[index]) == 0, index < 8);
    EXPECT_EQ(config.SetGroupName(std::string(127, 'g')), 0U);
    EXPECT_NE(config.SetGroupName(std::string(128, 'g')), 0U);
    EXPECT_NE(config.SetOpType(HCCL_CMD_SEND), 0U);
    EXPECT_NE(config.SetSkipLocalRankCopy(2), 0U);
}

}  // namespace
}  // namespace ascrig::test
