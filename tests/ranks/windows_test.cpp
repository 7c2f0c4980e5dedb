// Ranks that talk through their windows. Where a test cites a public fix, its kernel is our own with the same fault.
#include "cluster.h"

namespace ascrig::test {
namespace {

using namespace AscendC;
using report::Rule;
using report::Severity;

constexpr uint32_t kPayload = 2048;  // elements, after the flags
constexpr uint32_t kFlags = 128;

TEST(Windows, AFlagPublishesWhatItsWriterHasWaitedFor) {
    expect_rank_twins(
        {},
        [](Cluster& cluster, bool mended) {
            return cluster.run_all(1, [&](uint32_t rank) {
                int32_t* window = cluster.window<int32_t>(1);
                if (rank == 0) {
                    if (!mended) store(window, 1);
                    store(window + kFlags, 5, kPayload);  // @send
                    if (mended) store(window, 1);
                } else {
                    await_value(window, 1);
                    const int32_t first = load(window + kFlags, kPayload);  // @read
                    EXPECT_TRUE(!mended || first == 5);
                }
            });
        },
        {{Rule::rank_race, {"send", "read"}, {"AIV 0 of rank 0", "AIV 0 of rank 1", "rank 1's input window"}}});
}

TEST(Windows, ACollectiveOrdersRanks) {
    expect_rank_twins(
        {},
        [](Cluster& cluster, bool mended) {
            cluster.describe({hccl_commands::HCCL_CMD_ALLREDUCE});
            const auto token = cluster.zeros<int32_t>(1);
            return cluster.run_all(1, [&](uint32_t rank) {
                Hccl hccl;
                cluster.start(hccl);
                store(reinterpret_cast<int32_t*>(hccl.GetWindowsOutAddr(1 - rank)), 5, kPayload);  // @send
                const HcclHandle barrier =
                    hccl.AllReduce<true>(gm(token[rank]), gm(token[rank]), 1, HCCL_DATA_TYPE_INT32, HCCL_REDUCE_SUM);
                if (mended) hccl.Wait(barrier);
                load(reinterpret_cast<int32_t*>(hccl.GetWindowsOutAddr(rank)), kPayload);  // @read
                hccl.Finalize();
            });
        },
        {{Rule::rank_race, {"send", "read"}, {"output window"}}});
}

// With two halves in turn, a rank that has heard from its peer's launch n may reuse what that read in launch n - 1.
TEST(Windows, OrderLastsFromLaunchToLaunch) {
    expect_rank_twins({.ranks = 3},
                      [](Cluster& cluster, bool mended) {
                          for (int32_t launch = 1; launch <= 40; ++launch) {
                              cluster.launch_all(2, [&cluster, launch, mended](uint32_t rank) {
                                  const uint32_t peer = (rank + 1 + GetBlockIdx()) % 3;
                                  const uint32_t half = launch % 2;
                                  const auto flag = [&](uint32_t to, uint32_t from) {
                                      return cluster.window<int32_t>(to) + (half * 3 + from) * 16;
                                  };
                                  const auto slot = [&](uint32_t to, uint32_t from) {
                                      return cluster.window<int32_t>(to) + kFlags +
                                             ((mended ? half : 0) * 3 + from) * kPayload;
                                  };
                                  store(slot(peer, rank), launch, kPayload);  // @send
                                  store(flag(peer, rank), launch);
                                  await_value(flag(rank, peer), launch);
                                  const int32_t first = load(slot(rank, peer), kPayload);  // @read
                                  EXPECT_TRUE(!mended || first == launch);
                              });
                          }
                          return cluster.finish();
                      },
                      {{Rule::rank_race, {"send", "read"}, {}}});
}

TEST(Windows, ARankAtWorkHearsOfTheStreamsThatTheHostWaitedFor) {
    expect_rank_twins({},
                      [](Cluster& cluster, bool mended) {
                          int32_t* window = cluster.window<int32_t>(1);
                          cluster.launch_on(1, 1, [&](uint32_t /*rank*/) {
                              await_value(window, 1);
                              store(window + kFlags, 6, kPayload);  // @overwrite
                          });
                          // It is no rank's launch, so only the host's wait tells of its end.
                          const auto stream = cluster.machine().create_stream(2);
                          cluster.launch(*stream, 1, [&] { store(window + kFlags, 5, kPayload); });  // @send
                          if (mended) cluster.machine().synchronize(*stream);
                          for (int turn = 0; turn < 20; ++turn) {
                              cluster.launch_on(0, 1, [](uint32_t /*rank*/) {});
                              cluster.renew_stream(0);
                          }
                          cluster.launch_on(0, 1, [&](uint32_t /*rank*/) { store(window, 1); });
                          return cluster.finish();
                      },
                      {{Rule::stream_race, {"overwrite", "send", "send"}, {}}});
}

// https://github.com/vllm-project/vllm-ascend/pull/6156
TEST(Windows, FlagsInsideMessagesCoverOnlyWholeBlocks) {
    constexpr uint32_t kBlock = 128;
    constexpr uint32_t kBlocks = 12;
    expect_rank_twins(
        {.chip = &ascend_910_93()},
        [](Cluster& cluster, bool mended) {
            return cluster.run_all(1, [&](uint32_t rank) {
                int32_t* message = cluster.window<int32_t>(1) + (mended ? kBlock : kBlock + 64);
                if (rank == 0) return store(message, 1, kBlocks * kBlock);  // @send
                for (uint32_t block = kBlocks; block > 0; --block) await_value(message + block * kBlock - 8, 1);
                const int32_t first = load(message, kBlocks * kBlock);  // @read
                EXPECT_TRUE(!mended || first == 1);
            });
        },
        {{Rule::rank_race, {"send", "read"}, {"byte 768 of rank 1's input window", "aligned 512 bytes"}}});
}

// https://github.com/sgl-project/sgl-kernel-npu/pull/720
TEST(Windows, TheReceiverClearsAnotherWordThanItPolls) {
    for (const bool waits_between : {true, false}) {
        expect_rank_twins({.chip = &ascend_950()},
                          [&](Cluster& cluster, bool mended) {
                              for (int32_t launch = 1; launch <= 2; ++launch) {
                                  cluster.launch_all(1, [&cluster, mended, launch](uint32_t rank) {
                                      int32_t* window = cluster.window<int32_t>(1);
                                      int32_t* receipt = cluster.window<int32_t>(0) + 16 * launch;
                                      if (rank == 0) {
                                          store(window + kFlags, launch, kPayload);  // @send
                                          store(window, 1);                          // @post
                                          return await_value(receipt, launch);
                                      }
                                      await_value(window, 1);           // @poll
                                      load(window + kFlags, kPayload);  // @read
                                      store(window + (mended ? 0 : 8), 0);
                                      store(receipt, launch);
                                  });
                                  if (waits_between) cluster.finish();
                              }
                              return cluster.finish();
                          },
                          {{Rule::rank_race, {"send", "read"}, {}},
                           {Rule::stale_flag, {"post", "poll"}, {"as an earlier launch left it"}, Severity::warning}});
    }
}

// https://github.com/sgl-project/sgl-kernel-npu/pull/355
TEST(Windows, PostsAndWaitsDoNotPair) {
    expect_rank_twins({},
                      [](Cluster& cluster, bool mended) {
                          return cluster.run_all(2, [&](uint32_t rank) {
                              for (int32_t round = 1; round <= 3; ++round) {
                                  const auto status = [&](uint32_t of) {
                                      return cluster.window<int32_t>(of) + 16 * (GetBlockIdx() + 2 * (round % 2));
                                  };
                                  store(status(1 - rank), round);
                                  if (mended || round > 2)
                                      await_value(status(rank), mended ? round : round + 1);  // @poll
                              }
                          });
                      },
                      {{Rule::deadlock,
                        {"poll"},
                        {"\nrank 0: AIV 0-1 at ", "\nrank 1: AIV 0-1 at ",
                         "polls GM at offset 128 of rank 0's input window", "last written by AIV 0 of rank 1 at "}}});
}

// https://github.com/vllm-project/vllm-ascend/pull/6130
TEST(Windows, AKernelNeedsMoreThanTheWindow) {
    const auto run = [](uint64_t megabytes) {
        Cluster cluster({.window_megabytes = megabytes});
        return cluster.run_all(1, [&](uint32_t rank) {
            if (rank == 0) store(cluster.window<int32_t>(1) + (700 << 18), 1);  // @store
        });
    };
    EXPECT_EQ(run(701).text(), "");
    expect_findings(run(200), {{Rule::out_of_bounds, {"store"}, {"rank 1's input window", "HCCL_BUFFSIZE=701"}}});
}

// https://github.com/sgl-project/sgl-kernel-npu/pull/719
TEST(Windows, AnOffsetWrapsInThirtyTwoBits) {
    expect_rank_twins(
        {.chip = &ascend_950(), .window_megabytes = 5000},
        [](Cluster& cluster, bool mended) {
            return cluster.run_all(1, [&](uint32_t rank) {
                const uint64_t offset = (uint64_t{1} << 32) + 512;
                const auto flag = [&](uint64_t at) {
                    return reinterpret_cast<int32_t*>(cluster.window<uint8_t>(1) + at);
                };
                if (rank == 0) return store(flag(offset), 1);
                await_value(flag(mended ? offset : static_cast<uint32_t>(offset)), 1);  // @poll
            });
        },
        {{Rule::deadlock,
          {"poll"},
          {"offset 512 of rank 1's input window", "no core is seen to have written", "rank 0: is running no kernel"}}});
}

}  // namespace
}  // namespace ascrig::test
