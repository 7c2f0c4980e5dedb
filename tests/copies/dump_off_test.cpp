// The switch holds for this translation unit alone: the others, in the same program, still print.
#define ASCENDC_DUMP 0

#include <gtest/gtest.h>

#include "basic_api/debug.h"
#include "support/rig.h"

namespace ascrig::test {
namespace {

TEST(DumpSwitch, SilencesKernelsButNotTheHost) {
    const Outcome outcome = Rig().run([] {
        printf("one");
        AscendC::printf("%d", 2);
        AscendC::DumpTensor(AscendC::LocalTensor<float>(), 0, 8);
        ascendc_assert(false);
    });
    EXPECT_EQ(outcome.output + outcome.rules(), "");
    testing::internal::CaptureStdout();
    printf("host");
    EXPECT_EQ(testing::internal::GetCapturedStdout(), "host");
}

}  // namespace
}  // namespace ascrig::test
