// Order between cores, streams and the host: barriers, flags, polling and the scalar cache.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <thread>

#include "support/kernels.h"
#include "support/rig.h"

namespace ascrig::test {
namespace {

using namespace AscendC;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr uint32_t kCores = 4;
constexpr uint32_t kSlot = 16;  // a cache line of int32_t

struct Memories {
    int32_t* data;
    int32_t* flags;
    int32_t* out;
};
using Kernel = std::function<void(const Memories&)>;

void store(int32_t* to, int32_t value, uint32_t tile = 0) {
    const auto tensor = local<int32_t>(tile * 64, kSlot);
    sync<HardEvent::MTE3_V>();
    Duplicate(tensor, value, kSlot);
    sync<HardEvent::V_MTE3>();
    DataCopy(global(to), tensor, kSlot);
}

int32_t load(int32_t* from) {
    const auto tensor = local<int32_t>(1024, kSlot);
    DataCopy(tensor, global(from), kSlot);
    return tensor.GetValue(0);
}

void flush(int32_t* address) {
    DataCacheCleanAndInvalid<int32_t, CacheLine::SINGLE_CACHE_LINE, DcciDst::CACHELINE_OUT>(global(address));
}

// The findings must be the same, word for word, however many threads there are.
Outcome run_everywhere(const Kernel& kernel, const std::vector<int32_t>& expected_out = {},
                       const chip::Chip& chip = ascend_910b(), uint32_t blocks = kCores) {
    Outcome first;
    for (const unsigned threads : {1, 2, 8}) {
        Rig rig(chip, {.observe = true, .threads = threads});
        const std::vector<int32_t> zeros(64 * kSlot);
        const Memories memories{rig.upload(zeros), rig.upload(zeros), rig.upload(zeros)};
        const Outcome outcome = rig.run(
            blocks, [&] { kernel(memories); }, KernelKind::mix_0_1);
        for (size_t core = 0; core < expected_out.size(); ++core)
            EXPECT_EQ(memories.out[core * kSlot], expected_out[core]);
        if (threads == 1) first = outcome;
        EXPECT_EQ(outcome.text(), first.text()) << threads << " threads";
    }
    return first;
}

// Each core stores a value, meets the others, and fetches its neighbour's.
Outcome exchange(const Kernel& meet, bool is_right = true, const chip::Chip& chip = ascend_910b()) {
    const auto kernel = [&](const Memories& gm) {
        const int64_t core = GetBlockIdx();
        store(gm.data + core * kSlot, 10 + core);  // @store
        meet(gm);
        const int32_t value = load(gm.data + (core + 1) % kCores * kSlot);  // @load
        store(gm.out + core * kSlot, value, 1);
    };
    return run_everywhere(kernel, is_right ? std::vector{11, 12, 13, 10} : std::vector<int32_t>{}, chip);
}

int32_t* own_flag(const Memories& gm) { return gm.flags + GetBlockIdx() * kSlot; }
int32_t* next_flag(const Memories& gm) { return gm.flags + (GetBlockIdx() + 1) % kCores * kSlot; }

TEST(CoreRaces, AnExchangeWithNoSyncIsOneFindingOnBothLines) {
    const Outcome outcome = exchange([](const Memories&) {}, false);
    ASSERT_EQ(outcome.rules(), "core-race");
    EXPECT_THAT(marks_of(outcome.findings[0]), ElementsAre("store", "load"));
    EXPECT_EQ(outcome.findings[0].cores, "AIV 0-3");
}

TEST(CoreRaces, EveryBarrierOrdersAnExchange) {
    EXPECT_EQ(exchange([](const Memories&) { SyncAll(); }).text(), "");
    EXPECT_EQ(exchange([](const Memories& gm) { SyncAll(global(gm.flags), local<int32_t>(2048, 8 * kCores)); }).text(),
              "");
    EXPECT_EQ(exchange([](const Memories& gm) {
                  IBSet(global(gm.flags), local<int32_t>(2048, 8), GetBlockIdx(), 1);
                  IBWait(global(gm.flags), local<int32_t>(2048, 8), (GetBlockIdx() + 1) % kCores, 1);
              }).text(),
              "");
    EXPECT_EQ(exchange([](const Memories&) {
                  CrossCoreSetFlag<0, PIPE_MTE3>(3);
                  CrossCoreWaitFlag(3);
              }).text(),
              "");
}

TEST(CoreRaces, AFlagPublishesOnlyItsPipeAndOnThe950HoldsOnlyOne) {
    EXPECT_EQ(exchange(
                  [](const Memories&) {
                      CrossCoreSetFlag<0, PIPE_V>(3);
                      CrossCoreWaitFlag(3);
                  },
                  false)
                  .rules(),
              "core-race");
    const auto holding = [](auto pipe) {
        return [](const Memories&) {
            CrossCoreSetFlag<0, PIPE_MTE3>(3);
            CrossCoreWaitFlag<0, decltype(pipe)::value>(3);
        };
    };
    EXPECT_EQ(exchange(holding(std::integral_constant<pipe_t, PIPE_MTE2>{}), true, ascend_950()).text(), "");
    EXPECT_EQ(exchange(holding(std::integral_constant<pipe_t, PIPE_V>{}), false, ascend_950()).rules(), "core-race");
}

TEST(CoreRaces, BlocksTakeTurnsInOrder) {
    const Outcome outcome = run_everywhere(
        [](const Memories& gm) {
            auto workspace = global(gm.flags);
            auto scratch = local<int32_t>(2048, 8 * (kCores + 1));
            InitDetermineComputeWorkspace(workspace, scratch);
            for (int round = 0; round < 2; ++round) {
                WaitPreBlock(workspace, scratch);
                store(gm.out, load(gm.out) * 10 + GetBlockIdx() + 1);
                NotifyNextBlock(workspace, scratch);
            }
        },
        {12341234});
    EXPECT_EQ(outcome.text(), "");
}

TEST(CoreRaces, CoresThatStoreTheSameValuesGetAWarning) {
    const auto severity = [](int32_t step) {
        const Outcome outcome = run_everywhere([=](const Memories& gm) { store(gm.out, GetBlockIdx() / 3 * step); });
        EXPECT_EQ(outcome.rules(), "core-race");
        return outcome.findings.at(0).severity;
    };
    EXPECT_EQ(severity(0), report::Severity::warning);
    EXPECT_EQ(severity(1), report::Severity::error);
}

TEST(CoreRaces, AtomicStoresDoNotRaceEachOther) {
    const auto kernel = [](const Memories& gm) {
        SetAtomicAdd<int32_t>();
        for (int round = 0; round < 3; ++round) store(gm.out, 1);
        SetAtomicNone();
    };
    EXPECT_EQ(run_everywhere(kernel, {12}).text(), "");
}

TEST(Polling, EachWayOfPollingMakesAnEdge) {
    EXPECT_EQ(exchange([](const Memories& gm) {
                  PipeBarrier<PIPE_MTE3>();
                  store(own_flag(gm), 1, 2);
                  while (load(next_flag(gm)) == 0) {
                  }
              }).text(),
              "");
    EXPECT_EQ(exchange([](const Memories& gm) {
                  sync<HardEvent::MTE3_S>();
                  global(own_flag(gm)).SetValue(0, 1);
                  flush(own_flag(gm));
                  do {
                      flush(next_flag(gm));
                  } while (global(next_flag(gm)).GetValue(0) == 0);
              }).text(),
              "");
    EXPECT_EQ(exchange([](const Memories& gm) {
                  sync<HardEvent::MTE3_S>();
                  WriteGmByPassDCache(own_flag(gm), 1);
                  while (ReadGmByPassDCache(next_flag(gm)) == 0) {
                  }
              }).text(),
              "");
    EXPECT_EQ(exchange([](const Memories& gm) {
                  sync<HardEvent::MTE3_S>();
                  __atomic_store_n(own_flag(gm), 1, __ATOMIC_RELAXED);
                  flush(own_flag(gm));
                  do {
                      flush(next_flag(gm));
                  } while (__atomic_load_n(next_flag(gm), __ATOMIC_RELAXED) == 0);
              }).text(),
              "");
    const auto count_up = [](const Memories& gm) {
        sync<HardEvent::MTE3_S>();
        AtomicAdd(gm.flags, 1);
        while (AtomicAdd(gm.flags, 0) < static_cast<int32_t>(kCores)) {
        }
    };
    EXPECT_EQ(exchange(count_up, true, ascend_950()).text(), "");
}

TEST(Polling, TheLastCoreToArriveNeedsNoSecondLook) {
    const auto counter = [](const Memories& gm) {
        PipeBarrier<PIPE_ALL>();
        SetAtomicAdd<int32_t>();
        store(gm.flags, 1, 2);
        SetAtomicNone();
        PipeBarrier<PIPE_ALL>();
        while (load(gm.flags) < static_cast<int32_t>(kCores)) {
        }
    };
    EXPECT_EQ(exchange(counter).text(), "");
    const auto slots = [](const Memories& gm) {
        PipeBarrier<PIPE_ALL>();
        store(own_flag(gm), 1, 2);
        PipeBarrier<PIPE_ALL>();
        const auto seen = local<int32_t>(2048, 8 * kCores);
        for (int32_t arrived = 0; arrived != kCores;) {
            DataCopy(seen, global(gm.flags), DataCopyParams{kCores, 1, 1, 0});
            arrived = 0;
            for (uint32_t core = 0; core < kCores; ++core) arrived += seen.GetValue(core * 8);
        }
    };
    EXPECT_EQ(exchange(slots).text(), "");
}

TEST(Polling, OneReadOfASumIsNoPoll) {
    const auto kernel = [](const Memories& gm) {
        SetAtomicAdd<int32_t>();
        store(gm.data, 1);
        SetAtomicNone();
        PipeBarrier<PIPE_ALL>();
        if (GetBlockIdx() == kCores - 1) load(gm.data);
    };
    EXPECT_EQ(run_everywhere(kernel).rules(), "core-race");
}

TEST(CrossFlags, TwoWaitsOnOneFlagAreServedInProgramOrder) {
    const auto kernel = [](const Memories&) {
        CrossCoreSetFlag<0, PIPE_MTE3>(1);
        CrossCoreWaitFlag<0, PIPE_MTE3>(1);
        CrossCoreSetFlag<0, PIPE_MTE3>(1);
        CrossCoreWaitFlag<0, PIPE_MTE2>(1);
    };
    EXPECT_EQ(run_everywhere(kernel, {}, ascend_950()).text(), "");
}

TEST(CrossFlags, AStalledPipeKnowsOnlyWhatWasKnownWhenItsWorkWasIssued) {
    const auto kernel = [](const Memories& gm) {
        const auto tile = local<int32_t>(0, kSlot);
        CrossCoreSetFlag<0, PIPE_MTE3>(1);
        CrossCoreWaitFlag<0, PIPE_V>(1);
        DataCopy(tile, global(gm.data), kSlot);
        if (GetBlockIdx() == 0) Adds(local<int32_t>(64, kSlot), tile, 1, kSlot);
        sync<HardEvent::MTE2_S>();
    };
    EXPECT_EQ(run_everywhere(kernel, {}, ascend_950()).rules(), "pipe-race");
}

TEST(Polling, AFlagThatCanOvertakeItsDataIsARace) {
    const Outcome outcome = exchange([](const Memories& gm) {
        WriteGmByPassDCache(own_flag(gm), 1);
        while (ReadGmByPassDCache(next_flag(gm)) == 0) {
        }
    });
    ASSERT_EQ(outcome.rules(), "core-race");
    EXPECT_THAT(marks_of(outcome.findings[0]), ElementsAre("store", "load"));
}

TEST(Polling, ManyRoundsGoThroughOneFlagEachWay) {
    const auto kernel = [](const Memories& gm) {
        const bool produces = GetBlockIdx() == 0;
        int32_t sum = 0;
        for (int32_t round = 1; round <= 300; ++round) {
            while (ReadGmByPassDCache(gm.flags + (produces ? kSlot : 0)) < round - (produces ? 1 : 0)) {
            }
            if (produces) store(gm.data, round);
            if (!produces) sum += load(gm.data);
            PipeBarrier<PIPE_ALL>();
            WriteGmByPassDCache(own_flag(gm), round);
        }
        if (!produces) store(gm.out, sum);
    };
    EXPECT_EQ(run_everywhere(kernel, {300 * 301 / 2}, ascend_910b(), 2).text(), "");
}

TEST(ScalarCache, APollWithNoFlushMayNeverSeeItsFlag) {
    const Outcome outcome = exchange([](const Memories& gm) {
        sync<HardEvent::MTE3_S>();
        WriteGmByPassDCache(own_flag(gm), 1);             // @write
        while (global(next_flag(gm)).GetValue(0) == 0) {  // @read
        }
    });
    ASSERT_EQ(outcome.rules(), "stale-cache");
    EXPECT_THAT(marks_of(outcome.findings[0]), ElementsAre("read", "write"));
}

TEST(ScalarCache, AStoreMustBeFlushedBeforeTheSyncAndALineDroppedAfterIt) {
    const auto kernel = [](bool flushes_store, bool drops_line) {
        return [=](const Memories& gm) {
            const auto theirs = global(next_flag(gm));
            theirs.GetValue(1);
            SyncAll();
            global(own_flag(gm)).SetValue(0, 7);
            if (flushes_store) flush(own_flag(gm));
            SyncAll();
            if (drops_line) flush(next_flag(gm));
            EXPECT_EQ(theirs.GetValue(0), 7);
            SyncAll();  // it orders the flush at the kernel's end after the read, which mends nothing
        };
    };
    EXPECT_EQ(run_everywhere(kernel(true, true)).text(), "");
    EXPECT_THAT(run_everywhere(kernel(false, true)).text(), HasSubstr("leaves byte 0"));
    EXPECT_THAT(run_everywhere(kernel(true, false)).text(), HasSubstr("took the line before the last write"));
}

TEST(ScalarCache, ACoresOwnDmaGoesRoundIt) {
    const auto alone = [](const Kernel& kernel) { return run_everywhere(kernel, {}, ascend_910b(), 1).rules(); };
    EXPECT_EQ(alone([](const Memories& gm) {
                  global(gm.data).SetValue(0, 1);
                  load(gm.data);
              }),
              "stale-cache");
    EXPECT_EQ(alone([](const Memories& gm) {
                  global(gm.data).GetValue(0);
                  store(gm.data, 1);
                  global(gm.data).GetValue(0);
              }),
              "stale-cache");
    EXPECT_EQ(alone([](const Memories& gm) {
                  store(gm.data, 1);
                  global(gm.data).GetValue(0);
              }),
              "");
}

TEST(ScalarCache, TwoCoresMayNotStoreToOneLine) {
    const auto stores = [](uint32_t spacing) {
        return run_everywhere([=](const Memories& gm) { global(gm.out).SetValue(GetBlockIdx() * spacing, 1); }).rules();
    };
    EXPECT_EQ(stores(kSlot - 1), "shared-cache-line");
    EXPECT_EQ(stores(kSlot), "");
    EXPECT_EQ(stores(0), "core-race");
}

TEST(CrossFlags, ACounterOverflowsUnlessTheSenderIsHeldBack) {
    const auto batches_of = [](int size) {
        return run_everywhere([=](const Memories&) {
            for (int batch = 0; batch < 3; ++batch) {
                for (int index = 0; index < size; ++index) CrossCoreSetFlag<0, PIPE_MTE3>(2);
                for (int index = 0; index < size; ++index) CrossCoreWaitFlag(2);
            }
        });
    };
    EXPECT_EQ(batches_of(15).text(), "");
    EXPECT_EQ(batches_of(16).rules(), "flag-overflow");
}

TEST(Deadlocks, SayWhoCameAndWhoCannot) {
    const Outcome early = run_everywhere([](const Memories&) {
        if (GetBlockIdx() != 2) SyncAll();  // @barrier
    });
    ASSERT_EQ(early.rules(), "deadlock");
    EXPECT_THAT(marks_of(early.findings[0]), ElementsAre("barrier"));
    EXPECT_THAT(early.findings[0].message, HasSubstr("waits for 4 cores, and only 3 came: AIV 0-1, 3"));
    EXPECT_THAT(run_everywhere([](const Memories&) { SyncAll(); }, {}, ascend_910b(), 49).text(),
                HasSubstr("only 48 fit"));
    EXPECT_EQ(run_everywhere([](const Memories&) { SyncAll<false>(); }).rules(), "deadlock");
}

TEST(Deadlocks, APollThatNoCoreCanEndIsReported) {
    Rig rig(ascend_910b(), {.check = false, .threads = 2});
    auto* flag = rig.upload(std::vector<int32_t>(kSlot));
    const Outcome outcome = rig.run(3, [&] {
        while (load(flag) == 0) {  // @poll
        }
    });
    ASSERT_EQ(outcome.rules(), "deadlock");
    EXPECT_THAT(marks_of(outcome.findings[0]), ElementsAre("poll"));
}

TEST(Deadlocks, CoresThatWaitForAStoppedOneAreNoFindingOfTheirOwn) {
    EXPECT_EQ(run_everywhere([](const Memories& gm) {
                  if (GetBlockIdx() == 1) global(gm.out).GetValue(1 << 20);
                  SyncAll();
              }).rules(),
              "out-of-bounds");
}

struct TwoStreams {
    Rig rig{ascend_910b(), {.observe = true, .threads = 2}};
    machine::Machine& machine = rig.machine();
    std::shared_ptr<machine::Stream> other = machine.create_stream(0);
    int32_t* data = rig.upload(std::vector<int32_t>(kSlot));

    TwoStreams() {
        rig.launch(rig.stream(), 1, [this] { store(data, 1); });  // @store
    }
    Outcome end() {
        machine.synchronize_all();
        return rig.outcome();
    }
};

TEST(TaskRaces, TwoStreamsNeedAnEvent) {
    for (const bool has_event : {false, true}) {
        TwoStreams scene;
        const auto event = scene.machine.create_event();
        scene.machine.record(scene.rig.stream(), *event);
        if (has_event) scene.machine.wait(*scene.other, *event);
        scene.rig.launch(*scene.other, 1, [&] { load(scene.data); });
        EXPECT_EQ(scene.end().rules(), has_event ? "" : "stream-race");
    }
}

TEST(TaskRaces, AStreamThatLagsIsNotForgottenForManyThatEnded) {
    TwoStreams scene;
    int32_t* rows = scene.rig.upload(std::vector<int32_t>(size_t{2} * kSlot));
    scene.rig.launch(scene.rig.stream(), 1, [&] { store(rows, 1); });
    for (int turn = 0; turn < 600; ++turn) {
        const auto stream = scene.machine.create_stream(0);
        scene.rig.launch(*stream, 1, [&] { store(rows + kSlot, turn); });
        scene.machine.synchronize(*stream);
    }
    scene.rig.launch(*scene.other, 1, [&] { load(rows); });
    EXPECT_EQ(scene.end().rules(), "stream-race");
}

TEST(TaskRaces, TheHostMustWaitBeforeItCopiesOrFrees) {
    int32_t value = 0;
    TwoStreams copies;
    copies.machine.synchronize(*copies.other);
    copies.machine.copy(&value, copies.data, sizeof value);  // @copy
    const Outcome outcome = copies.end();
    ASSERT_EQ(outcome.rules(), "host-race");
    EXPECT_THAT(marks_of(outcome.findings[0]), ElementsAre("store", "copy", "store"));

    TwoStreams frees;
    frees.machine.release(frees.data);
    EXPECT_EQ(frees.end().rules(), "use-after-free");

    TwoStreams waits;
    waits.machine.copy(&value, waits.data, sizeof value, &waits.rig.stream());
    waits.machine.synchronize(waits.rig.stream());
    waits.machine.release(waits.data);
    EXPECT_EQ(waits.end().text(), "");
    EXPECT_EQ(value, 1);
}

// Each wait lets the checker forget what was freed. ThreadSanitizer is the surest judge of this.
TEST(TaskRaces, OneHostThreadMayFreeWhileAnotherWaits) {
    Rig rig(ascend_910b(), {.observe = true});
    {
        const std::jthread waiter([&](const std::stop_token& stop) {
            while (!stop.stop_requested()) rig.machine().synchronize(rig.stream());
        });
        for (int turn = 0; turn < 500; ++turn) EXPECT_TRUE(rig.machine().release(rig.upload<int32_t>({turn})));
    }
    EXPECT_EQ(rig.outcome().text(), "");
}

}  // namespace
}  // namespace ascrig::test
