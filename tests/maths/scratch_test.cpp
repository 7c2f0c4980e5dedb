// What the checker sees of a library function.
#include <gmock/gmock.h>

#include "kernel_operator.h"
#include "support/kernels.h"
#include "support/rig.h"
#include "tiling/tiling_api.h"

namespace ascrig::test {
namespace {

using namespace AscendC;
using testing::HasSubstr;

constexpr uint32_t kCount = 64;
constexpr uint32_t kBytes = kCount * sizeof(float);

struct Tensors {
    explicit Tensors(uint32_t scratch_bytes) {
        pipe.InitBuffer(buffers[0], kBytes);
        pipe.InitBuffer(buffers[1], kBytes);
        pipe.InitBuffer(buffers[2], scratch_bytes);
        dst = buffers[0].Get<float>();
        src = buffers[1].Get<float>();
        scratch = buffers[2].Get<uint8_t>();
        Duplicate(src, 0.5F, kCount);
    }

    TPipe pipe;
    TBuf<> buffers[3];
    LocalTensor<float> dst;
    LocalTensor<float> src;
    LocalTensor<uint8_t> scratch;
};

Outcome observed(const std::function<void()>& kernel) { return Rig(ascend_910b(), {.observe = true}).run(kernel); }

TEST(Scratch, AGivenOneMustHoldTheLeastSize) {
    const auto with = [](uint32_t bytes) {
        return observed([&] {
            const Tensors tensors(bytes);
            Tanh(tensors.dst, tensors.src, tensors.scratch, kCount);
        });
    };
    EXPECT_EQ(with(256).rules(), "");
    EXPECT_EQ(with(224).rules(), "scratch-size");
    EXPECT_THAT(with(224).text(), HasSubstr("Tanh: sharedTmpBuffer has 224 bytes, and the 910b needs at least 256"));
}

TEST(Scratch, TheStackIsWhatThePipeLeft) {
    const auto leaving = [](uint32_t bytes) {
        return observed([&] {
            const Tensors tensors(192 * 1024 - 2 * kBytes - bytes);
            Tanh(tensors.dst, tensors.src, kCount);
        });
    };
    EXPECT_EQ(leaving(256).rules(), "");
    EXPECT_EQ(leaving(224).rules(), "scratch-size");
}

TEST(Scratch, IsLeftUnwritten) {
    const Outcome outcome = observed([] {
        const Tensors tensors(kBytes);
        const LocalTensor<float> kept = tensors.scratch.ReinterpretCast<float>();
        Duplicate(kept, 1.0F, kCount);
        Tanh(tensors.dst, tensors.src, tensors.scratch, kCount);
        PipeBarrier<PIPE_ALL>();
        EXPECT_NEAR(tensors.dst.GetValue(kCount - 1), 0.46211716, 1e-7);
        kept.GetValue(3);
    });
    EXPECT_EQ(outcome.rules(), "unwritten");
    EXPECT_THAT(outcome.text(), HasSubstr("Tanh left its sharedTmpBuffer undefined"));
}

TEST(Scratch, TheStackIsLeftUnwrittenToo) {
    const Outcome outcome = observed([] {
        const Tensors tensors(kBytes);
        LocalTensor<float> stack;
        PopStackBuffer<float, TPosition::LCM>(stack);
        Duplicate(stack, 1.0F, kCount);
        Sigmoid(tensors.dst, tensors.src, kCount);
        PipeBarrier<PIPE_ALL>();
        stack.GetValue(0);
    });
    EXPECT_EQ(outcome.rules(), "unwritten");
    EXPECT_THAT(outcome.text(), HasSubstr("Sigmoid left its stack buffer undefined"));
}

TEST(Scratch, TheHostsLeastSizeIsWhatTheKernelDemands) {
    uint32_t most = 0;
    uint32_t least = 0;
    GetErfMaxMinTmpSize(ge::Shape({3, 1001}), sizeof(float), false, most, least);
    EXPECT_EQ(most, 12032U);
    const auto with = [](uint32_t bytes) {
        return observed([&] {
            const Tensors tensors(bytes);
            Erf(tensors.dst, tensors.src, tensors.scratch);
        });
    };
    EXPECT_EQ(with(least).rules(), "");
    EXPECT_EQ(with(least - 32).rules(), "scratch-size");

    uint32_t copies = 0;
    uint32_t extra = 0;
    GetErfTmpBufferFactorSize(sizeof(float), copies, extra);
    EXPECT_EQ(copies * 12032 + extra, most);
    GetErfMaxMinTmpSize(ge::Shape({1}), sizeof(float), false, most, least);
    EXPECT_EQ(most, least);
    EXPECT_EQ(GetGeluMinTmpSize(ge::Shape({4096}), 2), 256U);
    EXPECT_EQ(GetGeluMaxTmpSize(ge::Shape({4096}), 2), 8192U);
}

// Each of these has parameters of its own, so each could mix them up.
TEST(Scratch, TheIrregularHostFunctionsGiveTheDocumentedRanges) {
    using Range = std::pair<uint32_t, uint32_t>;
    const ge::Shape shape({3, 1001});
    const auto range_of = [](auto function, const auto&... arguments) {
        Range range{9, 9};
        function(arguments..., range.second, range.first);
        return range;
    };
    const Range whole{256, 6016};
    EXPECT_EQ(range_of(GetExpMaxMinTmpSize, shape, 2, false), whole);
    EXPECT_EQ(range_of(GetGeluMaxMinTmpSize, shape, 2), whole);
    EXPECT_EQ(range_of(GetReGluMaxMinTmpSize, shape, 2, false), whole);
    EXPECT_EQ(range_of(GetSigmoidMaxMinTmpSize, shape, 2, false), whole);
    EXPECT_EQ(range_of(GetPowerMaxMinTmpSize, ge::Shape({1}), shape, false, 2, false), whole);
    EXPECT_EQ(range_of(GetCumSumMaxMinTmpSize, shape, 2, true, false), whole);
    EXPECT_EQ(range_of(GetCumSumMaxMinTmpSize, shape, 4, false, false), Range(0, 0));
    EXPECT_EQ(range_of(GetClampMaxMinTmpSize, shape, 2, false), Range(32, 32));
    EXPECT_EQ(range_of(GetSiluTmpSize, shape, 2, false), Range(0, 0));
    EXPECT_EQ(range_of(GetSwishTmpSize, shape, 2, false), Range(0, 0));
    Range range;
    GetSwiGLUMaxMinTmpSize(shape, 2, range.second, range.first, false);
    EXPECT_EQ(range, whole);
}

TEST(Scratch, OfTheLogarithmsOnlyLog2OfHalvesNeedsAny) {
    const auto copies = [](auto get_factor, uint32_t type_size) {
        uint32_t nodes = 9;
        uint32_t extra = 9;
        get_factor(type_size, nodes, extra);
        return nodes + extra;
    };
    EXPECT_EQ(copies(GetLogTmpBufferFactorSize, 2), 0U);
    EXPECT_EQ(copies(GetLog10TmpBufferFactorSize, 2), 0U);
    EXPECT_EQ(copies(GetLog2TmpBufferFactorSize, 4), 0U);
    EXPECT_GT(copies(GetLog2TmpBufferFactorSize, 2), 0U);
}

TEST(Scratch, AShortCallWithLessThanARepeatIsAWarning) {
    const Outcome outcome = observed([] {
        const Tensors tensors(64);
        Tanh(tensors.dst, tensors.src, tensors.scratch, 16);
    });
    ASSERT_EQ(outcome.rules(), "scratch-size");
    EXPECT_EQ(outcome.findings[0].severity, report::Severity::warning);
}

TEST(Scratch, The950DemandsNone) {
    Rig rig(ascend_950(), {.observe = true});
    const Outcome outcome = rig.run([] {
        const Tensors tensors(248 * 1024 - 2 * kBytes);
        Tanh(tensors.dst, tensors.src, kCount);
        Tanh(tensors.dst, tensors.src, LocalTensor<uint8_t>(), kCount);
    });
    EXPECT_EQ(outcome.text(), "");
}

TEST(Scratch, MayRunOnIntoAnOperandButNotStartInOne) {
    const auto at = [](uint32_t offset) {
        return observed([&] {
            const LocalTensor<float> src = local<float>(1024, 512);
            Duplicate(src, 1.0F, 512);
            Sin(local<float>(4096, 512), src, local<uint8_t>(offset, 2048), 512);
            PipeBarrier<PIPE_ALL>();
            src.GetValue(0);
        });
    };
    EXPECT_EQ(at(768).rules(), "");
    EXPECT_THAT(at(800).text(), HasSubstr("Sin: sharedTmpBuffer overlaps src"));
}

TEST(Scratch, AReusedSourceIsLeftUnwritten) {
    const Outcome outcome = observed([] {
        const Tensors tensors(kBytes);
        Cos<float, true>(tensors.dst, tensors.src, tensors.scratch);
        PipeBarrier<PIPE_ALL>();
        tensors.dst.GetValue(0);
        tensors.src.GetValue(0);
    });
    EXPECT_EQ(outcome.rules(), "unwritten");
    EXPECT_THAT(outcome.text(), HasSubstr("Cos left its reused src undefined"));
}

TEST(Operands, UnwrittenLanesStayInTheirPlaces) {
    const auto reading = [](uint32_t lane) {
        return observed([&] {
            const LocalTensor<float> src = local<float>(0, 64);
            const LocalTensor<float> dst = local<float>(256, 64);
            Duplicate(src, 1.0F, 21);
            Gelu(dst, src, 64);
            PipeBarrier<PIPE_ALL>();
            dst.GetValue(lane);
        });
    };
    EXPECT_EQ(reading(20).rules(), "");
    EXPECT_EQ(reading(21).rules(), "unwritten");
}

TEST(Operands, ARaceNamesTheFunction) {
    Rig rig(ascend_910b(), {.observe = true});
    float* const out = rig.allocate<float>(kCount);
    const Outcome outcome = rig.run([&] {
        const Tensors tensors(kBytes);
        Asinh(tensors.dst, tensors.src);
        DataCopy(global(out), tensors.dst, kCount);
    });
    EXPECT_EQ(outcome.rules(), "pipe-race");
    EXPECT_THAT(outcome.text(), HasSubstr("the write of Asinh on V"));
}

TEST(Operands, BreachesOfTheContractAreNamed) {
    using report::Severity;
    const auto x = [](uint32_t offset = 0) { return local<float>(offset, 64); };
    const struct {
        const chip::Chip& chip;
        const char* rules;
        Severity severity;
        const char* text;
        std::function<void()> kernel;
    } cases[] = {
        {ascend_910b(), "operand-overlap", Severity::warning, "Silu: dst is src", [&] { Silu(x(), x(), 64); }},
        {ascend_910b(), "operand-overlap", Severity::error, "Gelu: dst overlaps src", [&] { Gelu(x(32), x(), 64); }},
        {ascend_950(), "operand-overlap", Severity::error, "dst0 overlaps dst1", [&] { SinCos(x(), x(), x(256), 64); }},
        {ascend_910b(), "chip-lacks-api", Severity::error, "does not have Rint", [&] { Rint(x(), x(256), 64); }},
        {ascend_950(), "chip-lacks-type", Severity::error, "Tanh does not take int32_t",
         [] { Tanh(local<int32_t>(0, 8), local<int32_t>(32, 8)); }},
        {ascend_950(), "chip-lacks-type", Severity::error, "IsNan of float does not give half",
         [&] { IsNan(local<half>(256, 64), x(), 64); }},
        {ascend_910b(), "out-of-bounds", Severity::error, "Floor", [&] { Floor(x(), x(256), UINT32_MAX); }},
        {ascend_910b(), "misaligned", Severity::error, "a row has 28 bytes",
         [&] {
             CumSum(x(), x(), x(256), {2, 7});
         }},
        {ascend_910b(), "parameter-range", Severity::error, "outter is 0",
         [&] {
             CumSum(x(), x(), x(256), {0, 8});
         }},
    };
    for (const auto& expected : cases) {
        const Outcome outcome = Rig(expected.chip).run(expected.kernel);
        ASSERT_EQ(outcome.rules(), expected.rules) << expected.text;
        EXPECT_EQ(outcome.findings[0].severity, expected.severity) << expected.text;
        EXPECT_THAT(outcome.text(), HasSubstr(expected.text));
    }
    const Outcome allowed = Rig().run([&] {
        Gelu(x(), x(), 64);
        Trunc(x(), x());
        Silu(x(), x(), 0);
    });
    EXPECT_EQ(allowed.text(), "");
}

}  // namespace
}  // namespace ascrig::test
