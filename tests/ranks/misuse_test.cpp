// Each way to misuse in-kernel HCCL, numbered as in docs/ranks.md: a faulty kernel and its corrected twin.
#include "cluster.h"
#include "lib/matmul_intf.h"

namespace ascrig::test {
namespace {

using namespace AscendC;
using namespace hccl_commands;
using report::Rule;
using report::Severity;

constexpr uint32_t kCount = 1024;

// One core's view of a test: two ranks, each with two buffers that hold four rounds or pieces.
struct Scene {
    Cluster& cluster;
    uint32_t rank;
    bool mended;
    float* send;
    float* receive;
    Hccl<> hccl{};

    ASCRIG_AT_CALLER void start() { cluster.start(hccl); }
    template <bool kCommit = true>
    ASCRIG_AT_CALLER HcclHandle sum(uint8_t repeat = 1, uint64_t count = kCount) {
        return hccl.AllReduce<kCommit>(gm(send), gm(receive), count, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM, repeat);
    }
    ASCRIG_AT_CALLER HcclHandle gather(uint64_t stride = 0, uint8_t repeat = 1, uint64_t count = kCount) {
        return hccl.AllGather<true>(gm(send), gm(receive), count, HCCL_DATA_TYPE_FP32, stride, repeat);
    }
    ASCRIG_AT_CALLER void end() {
        SyncAll();
        hccl.Finalize();
    }
};

struct Stage {
    uint32_t blocks = 1;
    KernelKind kind = KernelKind::mix_0_1;
    ClusterOptions options{};
    std::function<void(Cluster&, bool mended)> prepare{};
};

void expect_misuse(const std::vector<Expected>& expected, const std::function<void(Scene&)>& body,
                   const Stage& stage = {}) {
    const auto twins = [&](Cluster& cluster, bool mended) {
        cluster.describe({HCCL_CMD_ALLREDUCE, HCCL_CMD_ALLGATHER});
        if (stage.prepare) stage.prepare(cluster, mended);
        const auto send = cluster.zeros<float>(4 * kCount);
        std::vector<float*> receive(cluster.ranks);
        for (float*& buffer : receive) buffer = cluster.allocate<float>(4 * kCount);
        const auto kernel = [&](uint32_t rank) {
            Scene scene{cluster, rank, mended, send[rank], receive[rank]};
            body(scene);
        };
        return cluster.run_all(stage.blocks, kernel, stage.kind);
    };
    expect_rank_twins(stage.options, twins, expected);
}

std::vector<Expected> misuse(std::vector<std::string> marks, std::string words, Severity severity = Severity::error) {
    return {{Rule::hccl_misuse, std::move(marks), {std::move(words)}, severity}};
}

// https://github.com/vllm-project/vllm-ascend/pull/5335
TEST(Misuse, R01UseBeforeInit) {
    expect_misuse(misuse({"sum"}, "never initialised"), [](Scene& s) {
        if (s.mended) s.start();
        s.sum();  // @sum
        s.end();
    });
}

TEST(Misuse, R01UseAfterFinalizeAndInitTwice) {
    expect_misuse(misuse({"sum", "end"}, "after Finalize"), [](Scene& s) {
        s.start();
        s.end();                 // @end
        if (!s.mended) s.sum();  // @sum
    });
    expect_misuse(misuse({"second", "first"}, "initialised twice"), [](Scene& s) {
        s.start();  // @first
        if (s.mended) s.end();
        s.start();  // @second
        s.end();
    });
    expect_misuse(misuse({"second", "first"}, "two Hccl objects"),
                  [](Scene& s) {
                      Hccl other;
                      s.start();                                                                     // @first
                      s.cluster.start(other, s.mended ? GetHcclContext<1>() : GetHcclContext<0>());  // @second
                  },
                  {.options = {.domains = 2}});
}

TEST(Misuse, R02BadTiling) {
    expect_misuse(misuse({"init"}, "in GM"), [](Scene& s) {
        std::memcpy(s.receive, &s.cluster.tiling, sizeof(Tiling));
        s.hccl.InitV2(GetHcclContext<0>(), s.mended ? static_cast<void*>(&s.cluster.tiling) : s.receive);  // @init
    });
    expect_misuse(misuse({"init"}, "first member"), [](Scene& s) {
        s.hccl.InitV2(GetHcclContext<0>(), gm(&s.cluster.tiling) + (s.mended ? 0 : 64));  // @init
    });
    expect_misuse(misuse({"set"}, "offset 60"), [](Scene& s) {
        s.start();
        s.hccl.SetCcTilingV2(s.mended ? 64 : 60);  // @set
    });
    expect_misuse(misuse({"set", "init"}, "needs InitV2"), [](Scene& s) {
        s.mended ? s.start() : s.hccl.Init(GetHcclContext<0>());  // @init
        s.hccl.SetCcTilingV2(64);                                 // @set
    });
}

TEST(Misuse, R03NoTilingOfTheOpType) {
    expect_misuse(misuse({"gather"}, "no Mc2CcTiling"),
                  [](Scene& s) {
                      s.start();
                      s.gather();  // @gather
                      s.end();
                  },
                  {.prepare = [](Cluster& cluster, bool mended) {
                      cluster.describe({mended ? HCCL_CMD_ALLGATHER : HCCL_CMD_ALLREDUCE});
                  }});
}

TEST(Misuse, R04BadArguments) {
    for (const std::string words :
         {"null buffer", "count of 0", "does not take int64_t", "only HCCL_REDUCE_SUM", "no HcclDataType"}) {
        expect_misuse(misuse({"sum"}, words), [&](Scene& s) {
            const auto has = [&](const char* fault) { return !s.mended && words.find(fault) != std::string::npos; };
            const HcclDataType type = has("int64")          ? HCCL_DATA_TYPE_INT64
                                      : has("HcclDataType") ? HCCL_DATA_TYPE_INT128
                                                            : HCCL_DATA_TYPE_FP32;
            const HcclReduceOp reduction = has("SUM") ? HCCL_REDUCE_PROD : HCCL_REDUCE_SUM;
            uint8_t* send = has("null") ? nullptr : gm(s.send);
            s.start();
            s.hccl.AllReduce<true>(send, gm(s.receive), has("count") ? 0 : 8, type, reduction);  // @sum
            s.end();
        });
    }
}

TEST(Misuse, R05TheSixtyFourthPrepare) {
    expect_misuse(misuse({"sum"}, "number 64"),
                  [](Scene& s) {
                      s.start();
                      EXPECT_EQ(s.hccl.Wait(s.sum(0)), -1);
                      for (int index = 0; index < (s.mended ? 63 : 64); ++index) EXPECT_EQ(s.sum(1, 8), index);  // @sum
                      s.end();
                  },
                  {.options = {.ranks = 1}});
}

TEST(Misuse, R06BothKindsOfCorePost) {
    expect_misuse(misuse({"sum", "sum"}, "both post"),
                  [](Scene& s) {
                      if (s.mended && g_coreType == AIC) return;
                      s.start();
                      s.sum<false>();  // @sum
                      if (!s.mended) SyncAll<false>();
                      s.hccl.Commit(0);
                      s.end();
                  },
                  {.kind = KernelKind::mix_1_1});
}

TEST(Misuse, R07AnotherKindOfCoreOrABadHandle) {
    expect_misuse(misuse({"wait"}, "no prepare on this core"),
                  [](Scene& s) {
                      s.start();
                      if (g_coreType == AIC) s.sum();
                      if (g_coreType == AIC || !s.mended) s.hccl.Wait(0);  // @wait
                      if (g_coreType == AIC) s.hccl.Finalize();
                  },
                  {.kind = KernelKind::mix_1_1});
    expect_misuse(misuse({"end", "sum"}, "another kind of core"),
                  [](Scene& s) {
                      s.start();
                      if (g_coreType == AIC) s.hccl.Wait(s.sum());  // @sum
                      SyncAll<false>();
                      if (g_coreType == AIC || !s.mended) s.hccl.Finalize();  // @end
                  },
                  {.kind = KernelKind::mix_1_1});
}

TEST(Misuse, R08ThePosterSkipsAPrepareOrFinalize) {
    expect_misuse({{Rule::deadlock, {"wait"}, {"never commits", "AIV 1 of ranks 0-1"}}},
                  [](Scene& s) {
                      s.start();
                      if (GetBlockIdx() == 1 || s.mended) s.hccl.Wait(s.sum());  // @wait
                      if (s.mended) s.end();
                  },
                  {.blocks = 2});
    expect_misuse(misuse({"init"}, "has not called Finalize"), [](Scene& s) {
        s.start();  // @init
        s.hccl.Wait(s.sum());
        if (s.mended) s.end();
    });
}

TEST(Misuse, R09AndR10TooFewOrTooManyCommits) {
    const auto commit = [](int faulty_count) {
        return [=](Scene& s) {
            s.start();
            const HcclHandle handle = s.sum<false>(2);                                                  // @sum
            for (int round = 0; round < (s.mended ? 2 : faulty_count); ++round) s.hccl.Commit(handle);  // @commit
            s.end();                                                                                    // @end
        };
    };
    expect_misuse(misuse({"end", "sum"}, "1 of the 2 rounds"), commit(1), {.options = {.ranks = 1}});
    expect_misuse(misuse({"commit", "sum"}, "ignored"), commit(3));
}

TEST(Misuse, R11AWaitBeyondTheCoresCommits) {
    const auto without_commit = [](bool is_idle) {
        return [=](Scene& s) {
            s.start();
            const HcclHandle handle = s.sum<false>();
            const bool skips = !s.mended && GetBlockIdx() == (is_idle ? 1 : 0);
            if (!skips) s.hccl.Commit(handle);
            EXPECT_EQ(s.hccl.Wait(handle), skips ? -1 : 0);  // @wait
            if (skips) s.hccl.Commit(handle);
            s.end();
        };
    };
    expect_misuse(misuse({"wait"}, "returns at once"), without_commit(false), {.blocks = 2});
    expect_misuse(misuse({"wait"}, "returns at once", Severity::warning), without_commit(true), {.blocks = 2});
}

TEST(Misuse, R12TooFewWaitsOrOutOfOrder) {
    expect_misuse(misuse({"wait", "sum"}, "1 of the 2 rounds", Severity::warning), [](Scene& s) {
        s.start();
        const HcclHandle handle = s.sum(2);                                            // @sum
        for (int round = 0; round < (s.mended ? 2 : 1); ++round) s.hccl.Wait(handle);  // @wait
        s.end();
    });
    expect_misuse(misuse({"wait"}, "order of the prepares"), [](Scene& s) {
        s.start();
        s.sum();
        s.gather();
        s.hccl.Wait(s.mended ? 0 : 1);
        s.hccl.Wait(s.mended ? 1 : 0);  // @wait
        s.end();
    });
}

TEST(Misuse, R13AWaitThatFinalizeDoesNotFollow) {
    expect_misuse(misuse({"end", "wait"}, "may clear the count", Severity::warning),
                  [](Scene& s) {
                      s.start();
                      s.hccl.Wait(s.sum());  // @wait
                      if (s.mended) SyncAll();
                      s.hccl.Finalize();  // @end
                  },
                  {.blocks = 2});
    expect_misuse(misuse({"wait", "end"}, "the device hangs"),
                  [](Scene& s) {
                      s.start();
                      const HcclHandle handle = s.sum();
                      const bool is_first = GetBlockIdx() == (s.mended ? 1 : 0);
                      if (!is_first) SyncAll();
                      if (GetBlockIdx() == 1) s.hccl.Wait(handle);  // @wait
                      if (GetBlockIdx() == 0) s.hccl.Finalize();    // @end
                      if (is_first) SyncAll();
                  },
                  {.blocks = 2});
}

// On one thread the server runs after both cores, so the sum is right either way.
TEST(Misuse, R14AnAllReduceCommitsWithNoBarrierAndIsRight) {
    expect_misuse({{Rule::collective_race,
                    {"store", "sum"},
                    {"AIV 1 of rank", "AllReduce on the HCCL server", "before the poster's Commit"}}},
                  [](Scene& s) {
                      s.start();
                      const HcclHandle handle = s.sum<false>();  // @sum
                      if (GetBlockIdx() == 1) {
                          store(s.send, 1.0F + s.rank, kCount);  // @store
                      } else {
                          load(s.send + kCount);
                      }
                      if (s.mended) SyncAll();
                      // Time enough for the other core, which orders nothing.
                      while (GetBlockIdx() == 0 && s.send[kCount - 1] == 0) s.hccl.Query(handle);
                      s.hccl.Commit(handle);
                      s.hccl.Wait(handle);
                      EXPECT_EQ(load(s.receive + kCount - 8), 3.0F);
                      s.end();
                  },
                  {.blocks = 2, .options = {.threads = 1}});
}

TEST(Misuse, R14ThePostersOwnPipeHasNotFinished) {
    expect_misuse({{Rule::collective_race, {"store", "sum"}, {"AIV 0 of rank"}}}, [](Scene& s) {
        s.start();
        store(s.receive, 1.0F, kCount);
        DataCopy(global(s.send), local<float>(0, kCount), kCount);  // @store
        if (s.mended) sync<HardEvent::MTE3_S>();
        s.sum();  // @sum
        s.hccl.Finalize();
    });
}

TEST(Misuse, R15BuffersAreTouchedBeforeTheWaitOfTheirRound) {
    expect_misuse({{Rule::collective_race, {"sum", "load"}, {"only after a Wait"}}}, [](Scene& s) {
        s.start();
        const HcclHandle handle = s.sum(2);  // @sum
        s.hccl.Wait(handle);
        DataCopy(local<float>(0, kCount), global(s.receive)[s.mended ? 0 : kCount], kCount);  // @load
        s.hccl.Wait(handle);
        s.end();
    });
    expect_misuse({{Rule::collective_race, {"store", "sum"}, {"only after Wait"}}}, [](Scene& s) {
        s.start();
        const HcclHandle handle = s.sum();  // @sum
        if (s.mended) s.hccl.Wait(handle);
        store(s.send, 1.0F);  // @store
        s.end();
    });
}

TEST(Misuse, R16RanksDiffer) {
    struct Difference {
        api::hccl::Request request;
        std::string words;
    };
    const auto sum = [](uint64_t count, HcclDataType type, uint8_t repeat, Op op = Op::all_reduce) {
        return api::hccl::Request{op, true, repeat, nullptr, nullptr, count, type, HCCL_REDUCE_SUM, 0};
    };
    const Difference differences[] = {{sum(8, HCCL_DATA_TYPE_FP32, 1), "AllReduce of 8 float"},
                                      {sum(16, HCCL_DATA_TYPE_INT32, 1), "AllReduce of 16 int32_t"},
                                      {sum(16, HCCL_DATA_TYPE_FP32, 2), "AllReduce of 16 float, sum, in 2 rounds"},
                                      {sum(16, HCCL_DATA_TYPE_FP32, 1, Op::all_gather), "AllGather of 16 float"}};
    for (const Difference& difference : differences) {
        const std::vector<std::string> words{"ranks 0-1, 3: AllReduce of 16 float, sum\n",
                                             "rank 2: " + difference.words, "server of ranks 0-3"};
        expect_misuse({{Rule::rank_mismatch, {"prepare"}, words}},
                      [&](Scene& s) {
                          api::hccl::Request request =
                              s.rank == 2 && !s.mended ? difference.request : sum(16, HCCL_DATA_TYPE_FP32, 1);
                          request.send = s.send;
                          request.receive = s.receive;
                          s.start();
                          api::hccl::prepare(1, request);  // @prepare
                          s.end();
                      },
                      {.options = {.ranks = 4}});
    }
}

TEST(Misuse, R16ARankSkipsACollectiveFaultsOrNeverLaunches) {
    expect_misuse({{Rule::rank_mismatch, {"second"}, {"rank 1 has finished", "server of ranks 0, 2"}}},
                  [](Scene& s) {
                      s.start();
                      s.sum();
                      if (s.rank != 1 || s.mended) s.gather();  // @second
                      s.end();
                  },
                  {.options = {.ranks = 3}});
    expect_misuse({{Rule::out_of_bounds, {"fault"}, {"AIV 0 of rank 1"}},
                   {Rule::rank_lost, {"sum"}, {"rank 1 has stopped", "out-of-bounds at cluster.h", "ranks 0, 2"}}},
                  [](Scene& s) {
                      s.start();
                      if (s.rank == 1 && !s.mended) load(s.send + 4 * kCount);  // @fault
                      s.sum();                                                  // @sum
                      s.end();
                  },
                  {.options = {.ranks = 3}});
    expect_rank_twins({.ranks = 3},
                      [](Cluster& cluster, bool mended) {
                          cluster.describe({HCCL_CMD_ALLREDUCE});
                          const auto values = cluster.zeros<float>(kCount);
                          const auto kernel = [&](uint32_t rank) {
                              Scene s{cluster, rank, mended, values[rank], values[rank]};
                              s.start();
                              s.hccl.Wait(s.sum());  // @wait
                              s.end();
                          };
                          for (uint32_t rank = 0; rank < (mended ? 3 : 2); ++rank) cluster.launch_on(rank, 1, kernel);
                          return cluster.finish();
                      },
                      {{Rule::deadlock,
                        {"wait", "wait"},
                        {"rank 1: AIV 0 at misuse_test.cpp", "waits in AllReduce for rank 2",
                         "rank 2: is running no kernel", "of ranks 0-1"}}});
}

TEST(Misuse, R17PiecesOverlapOrLeaveTheirBuffer) {
    expect_misuse(misuse({"gather"}, "pieces that overlap"), [](Scene& s) {
        s.start();
        s.gather(s.mended ? 2 * kCount : kCount, 2);  // @gather
        s.end();
    });
    expect_misuse({{Rule::out_of_bounds, {"gather"}, {"AllGather writes", "ends 4 bytes past the end"}}}, [](Scene& s) {
        s.start();
        s.gather(3 * kCount + (s.mended ? 0 : 1));  // @gather
        s.end();
    });
    expect_misuse({{Rule::operand_overlap, {"gather"}, {"overlaps"}}}, [](Scene& s) {
        s.start();
        store(s.receive, 1.0F, 3 * kCount);
        s.send = s.receive + s.rank * kCount + (s.mended ? 0 : 8);
        s.gather();  // @gather
        s.end();
    });
}

TEST(Misuse, R18TheTypeIsNotTheBuffers) {
    expect_misuse(misuse({"sum", "store"}, "has written its sendBuf as half", Severity::warning), [](Scene& s) {
        s.start();
        store(reinterpret_cast<half*>(s.send), half(1), kCount);  // @store
        const HcclDataType type = s.mended ? HCCL_DATA_TYPE_FP16 : HCCL_DATA_TYPE_BFP16;
        s.hccl.AllReduce<true>(gm(s.send), gm(s.receive), kCount, type, HCCL_REDUCE_SUM);  // @sum
        s.end();
    });
    const auto describe = [](Cluster& cluster, bool mended) {
        const HcclDataType result = mended ? HCCL_DATA_TYPE_FP32 : HCCL_DATA_TYPE_FP16;
        cluster.describe({HCCL_CMD_ALLREDUCE},
                         [&](Mc2CcTilingConfig& config) { config.SetReduceType(0, result, HCCL_DATA_TYPE_FP32); });
    };
    expect_misuse(misuse({"sum"}, "nothing is converted"),
                  [](Scene& s) {
                      s.start();
                      s.sum();  // @sum
                      s.end();
                  },
                  {.prepare = describe});
}

TEST(Misuse, R19TheChipLacksTheCallOrTheServer) {
    expect_misuse({{Rule::chip_lacks_api, {"call"}, {"910b does not have GetQueueNum"}}}, [](Scene& s) {
        s.start();
        s.mended ? s.hccl.GetRankDim() : s.hccl.GetQueueNum();  // @call
    });
    expect_misuse({{Rule::chip_lacks_api, {"init"}, {"950 does not have HCCL_SERVER_TYPE_AICPU"}}},
                  [](Scene& s) {
                      Hccl<HCCL_SERVER_TYPE_CCU> ccu;
                      s.mended ? s.cluster.start(ccu) : s.start();  // @init
                  },
                  {.options = {.chip = &ascend_950()}});
}

// Rank 0 sends to rank 2, which polls the item's last block and then reads it all.
void write_batch(Scene& s, const std::string& fault) {
    const auto has = [&](const char* words) { return !s.mended && fault.find(words) != std::string::npos; };
    s.start();
    auto* arrived = reinterpret_cast<int32_t*>(s.hccl.GetWindowsInAddr(2));
    if (s.rank == 2) {
        while (s.mended && load(arrived + 2040) != 7) continue;
        EXPECT_TRUE(!s.mended || load(arrived, 2048) == 7);
    }
    if (s.rank != 0) return;
    auto* source = reinterpret_cast<int32_t*>(has("localBuf") ? gm(s.send) : s.hccl.GetWindowsOutAddr(0));
    store(source, 7, 2048);
    const uint64_t receiver = has("that sends it") ? 0 : has("same server") ? 1 : 2;
    const uint64_t fields[] = {reinterpret_cast<uint64_t>(source),
                               reinterpret_cast<uint64_t>(has("remoteBuf") ? source : arrived), 2048,
                               receiver << 32 | HCCL_DATA_TYPE_INT32};
    auto item = global(reinterpret_cast<uint64_t*>(s.receive));
    for (int index = 0; index < 4; ++index) item.SetValue(index, fields[index]);  // @item
    if (!has("data cache")) DataCacheCleanAndInvalid<uint64_t, CacheLine::SINGLE_CACHE_LINE>(item);
    s.hccl.Wait(s.hccl.BatchWrite<true>(gm(s.receive), 1, has("queueID") ? 1 : 0));  // @batch
    s.hccl.Finalize();
}

TEST(Misuse, R20BatchWriteOnThe910B) {
    const Stage stage{.options = {.ranks = 4, .ranks_per_server = 2},
                      .prepare = [](Cluster& cluster, bool) { cluster.describe({HCCL_CMD_BATCH_WRITE}); }};
    for (const std::string fault : {"that sends it", "same server", "queueID", "localBuf", "remoteBuf"}) {
        expect_misuse(
            misuse({"batch"}, fault), [&](Scene& s) { write_batch(s, fault); }, stage);
    }
    expect_misuse(
        {{Rule::stale_cache, {"item", "batch"}, {"data cache"}}}, [](Scene& s) { write_batch(s, "data cache"); },
        stage);
}

TEST(Misuse, R21AnIdleCoreSkipsABarrier) {
    expect_misuse({{Rule::deadlock, {"barrier"}, {"waits for 3 cores, and only 2 came"}}},
                  [](Scene& s) {
                      s.start();
                      const HcclHandle handle = s.sum<false>();
                      if (GetBlockIdx() == 2 && !s.mended) return;
                      CrossCoreSetFlag<0, PIPE_FIX>(3);
                      CrossCoreWaitFlag(3);  // @barrier
                      s.hccl.Commit(handle);
                      s.hccl.Finalize();
                  },
                  {.blocks = 3, .kind = KernelKind::mix_1_0});
}

using Floats = MatmulType<TPosition::GM, CubeFormat::ND, float>;

TCubeTiling smallest_product() {
    TCubeTiling t;
    t.M = t.N = t.Ka = t.Kb = t.singleCoreM = t.singleCoreN = t.singleCoreK = t.baseM = t.baseN = t.baseK = 16;
    t.depthA1 = t.depthB1 = t.stepM = t.stepN = t.stepKa = t.stepKb = t.dbL0A = t.dbL0B = t.dbL0C = 1;
    return t;
}

TEST(Misuse, R22AFlagIdOfMatmuls) {
    uint8_t* workspace = nullptr;
    expect_misuse({{Rule::flag_misuse, {"set"}, {"one of Matmul's own"}}},
                  [&](Scene& s) {
                      const TCubeTiling tiling = smallest_product();
                      TPipe pipe;
                      Matmul<Floats, Floats, Floats> mm;
                      REGIST_MATMUL_OBJ(&pipe, workspace, mm, &tiling);
                      CrossCoreSetFlag<0, PIPE_MTE3>(s.mended ? 2 : 1);  // @set
                      CrossCoreWaitFlag(s.mended ? 2 : 1);
                  },
                  {.kind = KernelKind::mix_1_2, .options = {.ranks = 1}, .prepare = [&](Cluster& cluster, bool) {
                       workspace = cluster.allocate<uint8_t>(RESERVED_WORKSPACE);
                   }});
}

TEST(Misuse, R23NoContext) {
    expect_misuse(misuse({"get"}, "only the domains 0 and 1"), [](Scene& s) {
        s.mended ? GetHcclContext<0>() : GetHcclContext<2>();  // @get
    });
    expect_misuse(misuse({"get"}, "HcclGroup"),
                  [](Scene&) {
                      GetHcclContext<0>();  // @get
                  },
                  {.prepare = [](Cluster& cluster, bool mended) { cluster.gives_contexts = mended; }});
}

TEST(Misuse, R24AndR25MatmulsCalls) {
    const auto multiply = [](bool sets_workspace) {
        return [=](Scene& s) {
            const TCubeTiling tiling = smallest_product();
            TPipe pipe;
            MatmulImpl<Floats, Floats, Floats> mm;
            mm.Init(&tiling, &pipe);
            if (sets_workspace && !s.mended) mm.SetLocalWorkspace({});  // @workspace
            mm.SetTensorA(global(s.send));
            mm.SetTensorB(global(s.send));
            if (sets_workspace || s.mended) mm.Iterate();
            mm.GetTensorC(global(s.receive));  // @result
        };
    };
    const Stage on_cube{.kind = KernelKind::cube};
    expect_misuse({{Rule::chip_lacks_api, {"workspace"}, {"SetLocalWorkspace"}, Severity::warning}}, multiply(true),
                  on_cube);
    expect_misuse({{Rule::matmul_misuse, {"result"}, {"GetTensorC"}}}, multiply(false), on_cube);
}

TEST(Misuse, R26TheSkippedOwnPieceIsRead) {
    const auto describe = [](Cluster& cluster, bool mended) {
        cluster.describe({HCCL_CMD_ALLGATHER},
                         [&](Mc2CcTilingConfig& config) { config.SetSkipLocalRankCopy(mended ? 0 : 1); });
    };
    expect_misuse({{Rule::unwritten, {"load", "load"}, {"nothing wrote"}}},
                  [](Scene& s) {
                      s.start();
                      s.hccl.Wait(s.gather());
                      load(s.receive + s.rank * kCount);  // @load
                      s.end();
                  },
                  {.prepare = describe});
}

}  // namespace
}  // namespace ascrig::test
