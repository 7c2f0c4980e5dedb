// The rules that one core is enough for: pipe races, tensors, and unwritten bytes.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/kernels.h"
#include "support/rig.h"

namespace ascrig::test {
namespace {

using namespace AscendC;
using testing::ElementsAre;
using testing::HasSubstr;

struct Scene {
    GlobalTensor<float> in;
    GlobalTensor<float> out;
    LocalTensor<float> a = local<float>(0, 512);
    LocalTensor<float> b = local<float>(2048, 512);
    LocalTensor<float> c = local<float>(4096, 512);

    // Only the first `count` elements of `a` are then written.
    void load(uint32_t count) const {
        Duplicate(a, 1.0F, static_cast<int32_t>(count));
        PipeBarrier<PIPE_ALL>();
    }
    void store(const LocalTensor<float>& tensor, uint32_t count) const {
        PipeBarrier<PIPE_ALL>();
        DataCopyPad(out, tensor, DataCopyExtParams{1, count * 4, 0, 0, 0});
    }
};

Outcome run(const std::function<void(const Scene&)>& kernel, bool auto_sync = true,
            const chip::Chip& chip = ascend_910b()) {
    Rig rig(chip, {.observe = true, .auto_sync = auto_sync});
    auto* in = rig.upload(ramp<float>(512));
    auto* out = rig.allocate<float>(512);
    return rig.run([&] { kernel({global(in), global(out)}); });
}

template <int kLeft>
void double_from_many_lines(const LocalTensor<float>& tensor, int unsynced) {
    Add(tensor, tensor, tensor, 64);
    if (kLeft != unsynced) PipeBarrier<PIPE_V>();
    if constexpr (kLeft > 0) double_from_many_lines<kLeft - 1>(tensor, unsynced);
}

TEST(PipeRaces, AreFoundAmongHundredsOfCallsOnOneBuffer) {
    for (const int unsynced : {-1, 2, 39}) {
        const Outcome outcome = run(
            [&](const Scene& scene) {
                scene.load(64);
                double_from_many_lines<40>(scene.a, -1);
                double_from_many_lines<40>(scene.a, -1);
                double_from_many_lines<40>(scene.a, unsynced);
                scene.store(scene.a, 64);
                if (unsynced == 2) DataCopy(scene.a, scene.in, 64);
            },
            false);
        EXPECT_EQ(outcome.rules(), unsynced < 0    ? ""
                                   : unsynced == 2 ? "pipe-race,pipe-race"
                                                   : "pipe-race")
            << outcome.text();
    }
}

TEST(PipeRaces, OfOneMissingSyncAllAskForThatSync) {
    const Outcome outcome = run([](const Scene& scene) {
        DataCopy(scene.a, scene.in, 64);
        sync<HardEvent::MTE2_V>();
        Abs(scene.a, scene.a, 64);
        DataCopy(scene.out, scene.a, 64);
    });
    EXPECT_EQ(outcome.rules(), "pipe-race,pipe-race");
    EXPECT_THAT(outcome.text(), HasSubstr("writes it in between: put SetFlag<HardEvent::V_MTE3>"));
    EXPECT_THAT(outcome.text(), testing::Not(HasSubstr("MTE2_MTE3")));
}

TEST(PipeRaces, NameBothLinesTheBufferAndTheMissingEvent) {
    const Outcome outcome = run([](const Scene& scene) {
        const auto tile = local<float>(8192, 64);  // @buffer
        for (int pass = 0; pass < 3; ++pass) {
            DataCopy(tile, scene.in, 64);  // @copy
            Abs(scene.b, tile, 64);        // @use
            sync<HardEvent::V_MTE2>();
            PipeBarrier<PIPE_MTE2>();
        }
    });
    ASSERT_EQ(outcome.rules(), "pipe-race");
    EXPECT_THAT(marks_of(outcome.findings[0]), ElementsAre("copy", "use", "buffer"));
    EXPECT_THAT(outcome.findings[0].hint, HasSubstr("SetFlag<HardEvent::MTE2_V>"));
    EXPECT_EQ(outcome.findings[0].count, 3);
}

TEST(PipeRaces, VectorInstructionsNeedABarrierOnlyOnThe910bWithoutAutoSync) {
    const auto kernel = [](const Scene& scene) {
        Duplicate(scene.a, 1.0F, 64);
        Abs(scene.b, scene.a, 64);
    };
    EXPECT_EQ(run(kernel, false).rules(), "pipe-race");
    EXPECT_EQ(run(kernel, true).rules(), "");
    EXPECT_EQ(run(kernel, false, ascend_950()).rules(), "");
}

TEST(PipeRaces, WhatTheScalarPipeWaitedForPrecedesWhatItIssues) {
    const auto kernel = [](const Scene& scene) {
        DataCopy(scene.a, scene.in, 64);
        scene.a.GetValue(0);
        Abs(scene.b, scene.a, 64);
    };
    EXPECT_EQ(run(kernel, true).rules(), "");
    EXPECT_EQ(run(kernel, false).rules(), "pipe-race,pipe-race");
}

TEST(PipeRaces, AMutexOrdersPipesButNotAPipeWithItself) {
    const auto kernel = [](bool computes) {
        return [=](const Scene& scene) {
            for (int pass = 0; pass < 2; ++pass) {
                Mutex::Lock<PIPE_MTE2>(1);
                DataCopy(scene.a, scene.in, 64);
                Mutex::Unlock<PIPE_MTE2>(1);
                if (!computes) continue;
                Mutex::Lock<PIPE_V>(1);
                Abs(scene.b, scene.a, 64);
                Mutex::Unlock<PIPE_V>(1);
            }
        };
    };
    EXPECT_EQ(run(kernel(true), true, ascend_950()).text(), "");
    EXPECT_EQ(run(kernel(false), true, ascend_950()).rules(), "pipe-race");
    EXPECT_EQ(run(kernel(true)).rules(), "chip-lacks-api");
}

TEST(PipeRaces, InterleavedRowsAreNoRace) {
    const auto kernel = [](uint32_t second_offset) {
        return [=](const Scene& scene) {
            DataCopy(scene.a, scene.in, DataCopyParams{8, 1, 0, 1});
            DataCopy(scene.a[second_offset], scene.in, DataCopyParams{8, 1, 0, 1});
        };
    };
    EXPECT_EQ(run(kernel(8)).text(), "");
    EXPECT_EQ(run(kernel(16)).rules(), "pipe-race");
}

TEST(Flags, ADoubledOrLeftoverSetIsAnError) {
    const Outcome doubled = run([](const Scene&) {
        SetFlag<HardEvent::V_S>(1);  // @first
        SetFlag<HardEvent::V_S>(1);  // @second
        WaitFlag<HardEvent::V_S>(1);
    });
    ASSERT_EQ(doubled.rules(), "flag-misuse,unmatched-flag");
    EXPECT_THAT(marks_of(doubled.findings[0]), ElementsAre("second", "first"));
}

TEST(Tensors, LeavingTheBufferIsAnErrorAndLeavingAPartOfItAWarning) {
    const auto severity_of = [](int32_t count) {
        const Outcome outcome = run([=](const Scene&) {
            TPipe pipe;
            TBuf<> buffer;
            pipe.InitBuffer(buffer, 256);
            Duplicate(buffer.Get<float>(16), 0.0F, count);
        });
        return outcome.findings.empty() ? "none" : report::name_of(outcome.findings[0].severity);
    };
    EXPECT_EQ(severity_of(16), "none");
    EXPECT_EQ(severity_of(64), "warning");
    EXPECT_EQ(severity_of(65), "error");
}

TEST(Tensors, GatherOffsetsAreBytesOfWholeElements) {
    const Outcome outcome = run([](const Scene& scene) {
        scene.load(64);
        CreateVecIndex(scene.c.ReinterpretCast<int32_t>(), 0, 8);
        Gather(scene.b, scene.a, scene.c.ReinterpretCast<uint32_t>(), 0, 8);
    });
    EXPECT_EQ(outcome.rules(), "misaligned");
}

TEST(Unwritten, PaddingIsSilentUntilItIsStored) {
    const auto kernel = [](uint32_t stored) {
        return [=](const Scene& scene) {
            scene.load(13);
            const auto halves = scene.c.ReinterpretCast<half>();
            Cast(halves, scene.a, RoundMode::CAST_RINT, 64);  // @first
            Cast(scene.b, halves, RoundMode::CAST_NONE, 64);
            DataCopy(scene.c, scene.b, 64);
            scene.store(scene.c, stored);  // @store
        };
    };
    EXPECT_EQ(run(kernel(13)).text(), "");
    const Outcome outcome = run(kernel(14));
    ASSERT_EQ(outcome.rules(), "unwritten");
    EXPECT_THAT(marks_of(outcome.findings[0]), ElementsAre("store", "first"));
    EXPECT_THAT(outcome.findings[0].message, HasSubstr("4 unwritten bytes"));
}

TEST(Unwritten, ComparisonsAndSelectionsFollowSingleLanes) {
    const auto kernel = [](uint32_t stored) {
        return [=](const Scene& scene) {
            scene.load(13);
            const auto bits = scene.c.ReinterpretCast<uint8_t>();
            CompareScalar(bits, scene.a, 0.0F, CMPMODE::GT, 64);
            Select(scene.b, bits, scene.a, 2.0F, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64);
            scene.store(scene.b, stored);
        };
    };
    EXPECT_EQ(run(kernel(13)).text(), "");
    EXPECT_EQ(run(kernel(14)).rules(), "unwritten");
    const auto masks_padding = [](const Scene& scene) {
        scene.load(13);
        scene.c.ReinterpretCast<uint64_t>().SetValue(0, (1 << 13) - 1);
        Select(scene.b, scene.c.ReinterpretCast<uint8_t>(), scene.a, 0.0F, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64);
        scene.store(scene.b, 64);
    };
    EXPECT_EQ(run(masks_padding).text(), "");
}

TEST(Unwritten, AReductionSpoilsOnlyTheResultsThatItsPaddingFeeds) {
    const auto kernel = [](uint32_t stored) {
        return [=](const Scene& scene) {
            scene.load(130);
            WholeReduceSum(scene.b, scene.a, 64, 4, 1, 1, 8);
            scene.store(scene.b, stored);
        };
    };
    EXPECT_EQ(run(kernel(2)).text(), "");
    EXPECT_EQ(run(kernel(3)).rules(), "unwritten");
}

TEST(Unwritten, TheBlockThatCarriesOneResultGetsAWarning) {
    const auto severity = [](uint32_t written) {
        const auto kernel = [=](const Scene& scene) {
            scene.load(written);
            DataCopy(scene.out, scene.a, 8);
        };
        return run(kernel).findings.at(0).severity;
    };
    EXPECT_EQ(severity(2), report::Severity::warning);
    EXPECT_EQ(severity(3), report::Severity::error);
}

TEST(Unwritten, AResultMayShareItsScratch) {
    const Outcome outcome = run([](const Scene& scene) {
        scene.load(512);
        ReduceSum(scene.b, scene.a, scene.b, 512);
        EXPECT_EQ(scene.b.GetValue(0), 512);
    });
    EXPECT_EQ(outcome.text(), "");
}

TEST(Unwritten, GatherMaskKeepsOnlyWhatItSelects) {
    const auto kernel = [](uint32_t stored) {
        return [=](const Scene& scene) {
            scene.load(20);
            uint64_t kept = 0;
            GatherMask(scene.b, scene.a, uint8_t{1}, false, 0, {1, 1, 8, 0}, kept);
            EXPECT_EQ(kept, 32);
            scene.store(scene.b, stored);
        };
    };
    EXPECT_EQ(run(kernel(10)).text(), "");
    EXPECT_EQ(run(kernel(11)).rules(), "unwritten");
}

TEST(Unwritten, ARawOrReferenceStoreCountsAsAWrite) {
    const Outcome outcome = run([](const Scene& scene) {
        auto* raw = reinterpret_cast<float*>(scene.a.GetPhyAddr());
        for (int index = 0; index < 5; ++index) raw[index] = 0;
        for (int index = 5; index < 8; ++index) scene.a(index) = 1;
        scene.store(scene.a, 8);
    });
    EXPECT_EQ(outcome.text(), "");
    EXPECT_EQ(run([](const Scene& scene) { scene.a.GetValue(0); }).rules(), "unwritten");
}

TEST(Unwritten, FreshGmIsFollowedToo) {
    const Outcome outcome = run([](const Scene& scene) {
        DataCopy(scene.a, scene.out[256], 8);  // @first
        scene.store(scene.a, 8);               // @store
    });
    ASSERT_EQ(outcome.rules(), "unwritten");
    EXPECT_THAT(marks_of(outcome.findings[0]), ElementsAre("store", "first"));
    const auto accumulates = [](const Scene& scene) {
        scene.load(8);
        SetAtomicAdd<float>();
        scene.store(scene.a, 8);
        SetAtomicNone();
    };
    EXPECT_THAT(run(accumulates).text(), HasSubstr("clear the output"));
}

}  // namespace
}  // namespace ascrig::test
