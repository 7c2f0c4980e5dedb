// What the checker sees of a library function.
#include <gmock/gmock.h>

#include "kernel_operator.h"
#include "support/rig.h"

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

}  // namespace
}  // namespace ascrig::test
