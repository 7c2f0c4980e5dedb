#include <gtest/gtest.h>

#include "op_common/op_host/util/platform_util.h"
#include "runtime/platform.h"

namespace Ops::Base {
namespace {

struct Context {
    fe::PlatFormInfos* info;
    fe::PlatFormInfos* GetPlatformInfo() const { return info; }
};
constexpr const Context* kNone = nullptr;

TEST(PlatformGetters, ConstantsNeedNoContext) {
    EXPECT_EQ(GetUbBlockSize(kNone), 32U);
    EXPECT_EQ(GetVRegSize(kNone), 256U);
    EXPECT_EQ(GetCacheLineSize(kNone), 256U);
    EXPECT_EQ(GetSectorCacheLineSize(kNone), 128U);
    EXPECT_EQ(GetNddmaDcacheSize(kNone), 8192U);
    EXPECT_EQ(GetSimtMaxThreadNum(kNone), 2048U);
    EXPECT_EQ(GetSimtMaxDCacheSize(kNone), 131072U);
}

TEST(PlatformGetters, TheRestAskThePlatform) {
    fe::PlatFormInfos info{ascrig::chip::ascend_950()};
    const Context context{&info};
    EXPECT_EQ(GetAivCoreNum(&context), 64U);
    EXPECT_EQ(GetAicCoreNum(&context), 32U);
    EXPECT_EQ(GetUbSize(&context), 253952U);
    EXPECT_EQ(GetWorkspaceSize(&context), 16U << 20);

    const Context without_platform{nullptr};
    EXPECT_EQ(GetAivCoreNum(&without_platform), 0U);
    EXPECT_EQ(GetUbSize(kNone), 0U);
}

}  // namespace
}  // namespace Ops::Base
