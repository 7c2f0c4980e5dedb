// Cores, their bounds and their pipes.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <cmath>

#include "support/kernels.h"
#include "support/rig.h"

namespace ascrig::test {
namespace {

using namespace AscendC;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(Cores, EveryBlockRunsOnceOnAnyNumberOfThreads) {
    for (const unsigned threads : {1, 2, 8}) {
        Rig rig(ascend_910b(), {.threads = threads});
        auto* runs = rig.upload(std::vector<int32_t>(1000));
        EXPECT_EQ(rig.run(1000, [&] { runs[GetBlockIdx()] += GetBlockNum(); }).rules(), "");
        EXPECT_EQ(std::vector(runs, runs + 1000), std::vector<int32_t>(1000, 1000));
    }
}

TEST(Cores, AMixedKernelSaysItsOwnKindAndGetsGroupsOfCores) {
    Rig rig(ascend_950(), {.threads = 2});
    const Outcome outcome = rig.run(2, [] {
        enter_kernel({"mixed", KernelKind::mix_1_2, 3510, true});
        AscendC::printf("%s%d/%d.%d ", ASCEND_IS_AIC ? "c" : "v", GetBlockIdx(), int64_t{block_idx}, GetSubBlockIdx());
    });
    EXPECT_THAT(outcome.output, testing::ContainsRegex("c0/0.0 .*c1/1.0 .*v0/0.0 .*v1/0.1 .*v2/1.0 .*v3/1.1 "));
    EXPECT_EQ(rig.machine().report().launches.at(0).kernel, "mixed");
}

TEST(Cores, ALaunchForAnotherChipOrOfNoBlocksIsRefused) {
    EXPECT_EQ(Rig().run([] { enter_kernel({"k", KernelKind::vector, 3510, true}); }).rules(), "bad-launch");
    EXPECT_EQ(Rig().run(0, [] { ADD_FAILURE(); }).rules(), "bad-launch");
    EXPECT_EQ(Rig().run(65536, [] { ADD_FAILURE(); }).rules(), "bad-launch");
}

TEST(Cores, ABlockNeverSeesWhatAnEarlierOneLeft) {
    Rig rig;
    rig.run(3, [] {
        const auto tensor = local<float>(4096, 8);
        EXPECT_TRUE(std::isnan(tensor.GetValue(3)));
        tensor.SetValue(3, 1);
    });
}

TEST(Bounds, AStrayCopyStopsAtItsLineAndWritesNothing) {
    Rig rig(ascend_910b(), {.check = false, .threads = 2});
    auto* out = rig.upload(std::vector<float>(60, 5));
    const Outcome outcome = rig.run(4, [&] {
        const auto tile = local<float>(0, 64);
        Duplicate(tile, 1.0F, 64);
        DataCopy(global(out), tile, 64);  // @copy
        ADD_FAILURE();
    });
    ASSERT_EQ(outcome.rules(), "out-of-bounds");
    EXPECT_THAT(marks_of(outcome.findings[0]), ElementsAre("copy"));
    EXPECT_THAT(outcome.findings[0].message, HasSubstr("16 bytes past the end"));
    EXPECT_EQ(outcome.findings[0].cores, "AIV 0-3");
    EXPECT_EQ(outcome.findings[0].count, 4);
    EXPECT_EQ(std::vector(out, out + 60), std::vector<float>(60, 5));
}

TEST(Bounds, AnOffsetCannotReachAnotherAllocation) {
    Rig rig;
    auto* first = rig.allocate<uint8_t>(64);
    auto* second = rig.allocate<uint8_t>(64);
    EXPECT_EQ(rig.run([&] {
                     global(second).SetValue(0, 1);
                     global(first)[second - first].SetValue(0, 2);
                 })
                  .rules(),
              "out-of-bounds");
    EXPECT_EQ(second[0], 1);
}

TEST(Bounds, ACoreStopsAtElementsThatStraddleTheirSize) {
    for (const uint32_t offset : {1, 2, 4}) {
        Rig rig(ascend_910b(), {.check = false});
        const Outcome outcome = rig.run([&] {
            const auto floats = local<uint8_t>(0, 1024)[offset].ReinterpretCast<float>();
            Abs(local<float>(1024, 64), floats, 64);
        });
        EXPECT_EQ(outcome.rules(), offset == 4 ? "" : "misaligned") << outcome.text();
    }
}

TEST(Bounds, EachKindOfStrayAddressIsNamed) {
    const auto message_of = [](const std::function<void(Rig&)>& scenario) {
        Rig rig;
        scenario(rig);
        return rig.outcome().text();
    };
    EXPECT_THAT(message_of([](Rig& rig) { rig.run([] { global<float>(nullptr).GetValue(0); }); }), HasSubstr("null"));
    EXPECT_THAT(message_of([](Rig& rig) { rig.run([] { LocalTensor<float>().GetValue(0); }); }),
                HasSubstr("never given an address"));
    EXPECT_THAT(message_of([](Rig& rig) {
                    std::vector<float> host(8);
                    rig.run([&] { global(host.data()).GetValue(0); });
                }),
                HasSubstr("in no GM allocation"));
    EXPECT_THAT(message_of([](Rig& rig) { rig.run([] { local<float>(0, 8)[-1].GetValue(0); }); }),
                HasSubstr("bytes -4 to 0 of UB"));
    EXPECT_THAT(message_of([](Rig& rig) { rig.run([] { Duplicate(local<float>(0, 8), 0.0F, 49153); }); }),
                HasSubstr("UB has 196608 bytes"));
    EXPECT_THAT(message_of([](Rig& rig) {
                    auto* memory = rig.allocate<float>(8);
                    rig.run([&] { global(memory - 1).GetValue(0); });
                }),
                HasSubstr("starts 4 bytes before"));
    EXPECT_THAT(message_of([](Rig& rig) {
                    auto* memory = rig.allocate<float>(8);
                    rig.machine().release(memory);
                    rig.run([&] { global(memory).GetValue(0); });
                }),
                HasSubstr("has been freed"));
}

TEST(Bounds, AKernelMayReadItsProgramsConstants) {
    static constexpr int32_t kTable[] = {4, 5, 6};
    EXPECT_EQ(Rig().run([] { EXPECT_EQ(global(const_cast<int32_t*>(kTable)).GetValue(2), 6); }).rules(), "");
}

TEST(Pipes, AStalledPipeQueuesItsWorkWhileTheProgramGoesOn) {
    Rig rig;
    auto* in = rig.upload(ramp<float>(64));
    auto* out = rig.allocate<float>(64);
    const Outcome outcome = rig.run([&] {
        const auto tile = local<float>(0, 64);
        WaitFlag<HardEvent::V_MTE3>(0);
        DataCopy(global(out), tile, 64);
        WaitFlag<HardEvent::MTE2_V>(1);
        Adds(tile, tile, 10.0F, 64);
        SetFlag<HardEvent::V_MTE3>(0);
        DataCopy(tile, global(in), 64);
        SetFlag<HardEvent::MTE2_V>(1);
    });
    EXPECT_EQ(outcome.rules(), "");
    EXPECT_EQ(std::vector(out, out + 64), ramp<float>(64, 10));
}

TEST(Pipes, AWaitWithNoSetIsADeadlockAtThatWait) {
    const Outcome outcome = Rig().run(2, [] {
        WaitFlag<HardEvent::MTE3_V>(2);  // @cause
        SetFlag<HardEvent::V_MTE2>(0);
        WaitFlag<HardEvent::V_MTE2>(0);  // @behind
    });
    ASSERT_EQ(outcome.rules(), "deadlock");
    EXPECT_THAT(marks_of(outcome.findings[0]), ElementsAre("cause", "behind"));
    EXPECT_THAT(outcome.findings[0].message, HasSubstr("SetFlag<HardEvent::MTE3_V>(2), which never comes"));
}

TEST(Pipes, ALoopBehindAStalledPipeEndsToo) {
    const Outcome outcome = Rig().run([] {
        WaitFlag<HardEvent::MTE2_V>(0);
        for (const auto tile = local<float>(0, 8);;) Duplicate(tile, 0.0F, 8);
    });
    EXPECT_EQ(outcome.rules(), "deadlock");
}

TEST(Streams, OneHostThreadCanRunKernelsThatWaitForEachOther) {
    Rig rig;
    auto* flags = rig.upload(std::vector<int32_t>(2));
    const auto other = rig.machine().create_stream(1);
    const auto meet = [flags](int own) {
        WriteGmByPassDCache(flags + own, 1);
        while (ReadGmByPassDCache(flags + 1 - own) == 0) {
        }
    };
    rig.launch(rig.stream(), 1, [&] { meet(0); });
    EXPECT_EQ(rig.machine().synchronize(rig.stream(), std::chrono::milliseconds(1)), machine::StreamStatus::busy);
    rig.launch(*other, 1, [&] { meet(1); });
    EXPECT_EQ(rig.machine().synchronize_all(), machine::StreamStatus::done);
    EXPECT_EQ(rig.outcome().rules(), "");
}

TEST(Streams, AnEventOrdersOneStreamAfterAnother) {
    Rig rig(ascend_910b(), {.threads = 2});
    machine::Machine& machine = rig.machine();
    const auto other = machine.create_stream(0);
    const auto event = machine.create_event();
    std::atomic<bool> gate = false;
    std::vector<int> order;
    machine.call(rig.stream(), [&] {
        gate.wait(false);
        order.push_back(1);
    });
    machine.record(rig.stream(), *event);
    machine.wait(*other, *event);
    machine.call(*other, [&] { order.push_back(2); });
    EXPECT_FALSE(machine.reached_at(*event));
    gate = true;
    gate.notify_all();
    machine.synchronize(*other);
    EXPECT_THAT(order, ElementsAre(1, 2));
}

TEST(Streams, AFaultDropsLaterWorkUntilTheHostHasHeardOfIt) {
    Rig rig;
    rig.launch(rig.stream(), 1, [] { global<float>(nullptr).GetValue(0); });
    rig.launch(rig.stream(), 1, [] { ADD_FAILURE(); });
    EXPECT_EQ(rig.machine().synchronize_device(0), machine::StreamStatus::faulted);
    bool ran = false;
    rig.run([&] { ran = true; });
    EXPECT_TRUE(ran);
}

TEST(GlobalMemory, IsMappedLazilyAndLimitedByTheChip) {
    Rig rig;
    constexpr uint64_t kBytes = uint64_t{40} << 30;
    auto* huge = rig.allocate<uint8_t>(kBytes);
    ASSERT_NE(huge, nullptr);
    EXPECT_EQ(rig.allocate<uint8_t>(kBytes), nullptr);
    EXPECT_EQ(rig.run([&] { global(huge).SetValue(kBytes - 1, 7); }).rules(), "");
    EXPECT_EQ(huge[kBytes - 1], 7);
    EXPECT_TRUE(rig.machine().release(huge));
    EXPECT_FALSE(rig.machine().release(huge));
}

TEST(GlobalMemory, AHostCopyPastItsAllocationDoesNothing) {
    Rig rig;
    auto* memory = rig.upload(std::vector<uint8_t>(10, 1));
    const std::vector<uint8_t> source(11, 2);
    EXPECT_FALSE(rig.machine().copy(memory, source.data(), 11));
    EXPECT_EQ(rig.outcome().rules(), "out-of-bounds");
    EXPECT_EQ(memory[0], 1);
}

}  // namespace
}  // namespace ascrig::test
