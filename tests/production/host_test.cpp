// What the host code of production operators leans on.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cerrno>

#include "acl/acl.h"
#include "base/alog_pub.h"
#include "base/err_msg.h"
#include "chip/chip.h"
#include "op_common/op_host/infershape_broadcast_util.h"
#include "op_common/op_host/infershape_reduce_util.h"
#include "op_common/op_host/util/bfloat16.h"
#include "op_common/op_host/util/fp16.h"
#include "op_common/op_host/util/math_util.h"
#include "platform/platform_infos_def.h"
#include "securec.h"

namespace ascrig::test {
namespace {

using namespace Ops::Base;
using testing::HasSubstr;

RC_GTEST_PROP(Arithmetic, CeilDivIsTheCeiling, (int16_t x, int16_t y)) {
    RC_ASSERT(CeilDiv<int32_t>(x, y) == (y == 0 ? x : std::ceil(static_cast<double>(x) / y)));
}

RC_GTEST_PROP(Arithmetic, PiecesMakeUpTheWhole, ()) {
    const int length = *rc::gen::inRange(1, 1000);
    const int parts = *rc::gen::inRange(1, 50);
    SplitResult split;
    RC_ASSERT(SplitIntoEqualByParts(length, parts, split));
    RC_ASSERT(split.splitCount <= parts && (split.splitFactor - 1) * parts < length);
    RC_ASSERT((split.splitCount - 1) * split.splitFactor + split.splitTailFactor == length);
    RC_ASSERT(SplitIntoEqualByFactor(length, parts, split));
    RC_ASSERT(0 < split.splitTailFactor && split.splitTailFactor <= parts);
    RC_ASSERT((split.splitCount - 1) * parts + split.splitTailFactor == length);
}

TEST(Arithmetic, Edges) {
    EXPECT_EQ(CeilAlign<uint8_t>(250, 16), 255);
    EXPECT_EQ(CeilAlign(5, 0), 0);
    EXPECT_EQ(FloorAlign(5, 0), 0);
    EXPECT_EQ(FloorAlign(70, 32), 64);
    EXPECT_EQ(FloorDiv(5, 0), 5);
    EXPECT_EQ(LastPow2(0), 1);
    EXPECT_EQ(LastPow2(127), 64);
    EXPECT_TRUE(IsFloatEqual(INFINITY, INFINITY));
    EXPECT_FALSE(IsFloatEqual(NAN, NAN));
    EXPECT_EQ(fp16_t(1.5).val, 0x3e00);
    EXPECT_EQ(fp16_t(uint16_t{0xc000}) * 2, -4);
    EXPECT_EQ((bfloat16(1) += 2).value, 0x4040);
}

TEST(Securec, RefusesWhatDoesNotFit) {
    char text[6] = "abcde";
    EXPECT_EQ(memcpy_s(text, 0, "x", 1), ERANGE);
    EXPECT_EQ(memcpy_s(nullptr, 6, "x", 1), EINVAL);
    EXPECT_EQ(memmove_s(text, 6, text + 1, 3), EOK);
    EXPECT_STREQ(text, "bcdde");
    EXPECT_EQ(memcpy_s(text, 6, text + 1, 3), EOVERLAP_AND_RESET);
    EXPECT_EQ(memset_s(text, 3, 'z', 4), ERANGE_AND_RESET);
    EXPECT_STREQ(text, "zzz");
    EXPECT_EQ(strncat_s(text, 6, "12345", 2), EOK);
    EXPECT_STREQ(text, "zzz12");
    EXPECT_EQ(strcat_s(text, 6, "3"), ERANGE_AND_RESET);
    EXPECT_EQ(strcpy_s(text, 6, "123456"), ERANGE_AND_RESET);
    EXPECT_EQ(snprintf_s(text, 6, 3, "%d", 12345), -1);
    EXPECT_STREQ(text, "123");
    EXPECT_EQ(sprintf_s(text, 6, "%d", 12345), 5);
    EXPECT_EQ(sprintf_s(text, 6, "%d", 123456), -1);
    EXPECT_STREQ(text, "");
}

template <class Action>
std::string logged(const char* level, Action action) {
    setenv("ASCEND_GLOBAL_LOG_LEVEL", level, 1);
    testing::internal::CaptureStderr();
    action();
    unsetenv("ASCEND_GLOBAL_LOG_LEVEL");
    return testing::internal::GetCapturedStderr();
}

TEST(Log, ShowsFromTheLevelThatIsSet) {
    const auto log = [] {
        dlog_debug(OP, "one");
        AlogRecord(OP, DLOG_TYPE_DEBUG, DLOG_WARN, "%s\n", "two");
        dlog_error(OP, "%d", 3);
    };
    EXPECT_EQ(logged("nonsense", log), "[ERROR] 3\n");
    EXPECT_EQ(logged("2", log), "[WARNING] two\n[ERROR] 3\n");
    EXPECT_EQ(logged("4", log), "");
    REPORT_INNER_ERR_MSG("EZ9999", "rank %d", 9);
    REPORT_PREDEFINED_ERR_MSG("EZ0002", {"attr_name"}, {"axis"});
    EXPECT_THAT(aclGetRecentErrMsg(), HasSubstr("EZ0002: attr_name = axis\nEZ9999: rank 9"));
}

TEST(Log, NamesTheOperatorAndEvaluatesOnlyWhatIsShown) {
    int evaluated = 0;
    const auto log = [&] {
        OP_LOGI("a name and no format");
        OP_LOGD("Scale", "%d", ++evaluated);
        OP_LOGE_FOR_INVALID_SHAPE(std::string("Scale"), "x", ToString(gert::Shape{2, 3}), "[6]");
    };
    EXPECT_THAT(logged("3", log),
                testing::MatchesRegex(R"(\[ERROR\] .*host_test.cpp:[0-9]+: Scale: x has the shape .2, 3.*)"));
    EXPECT_EQ(evaluated, 0);
    EXPECT_THAT(logged("0", log), HasSubstr("Scale: 1\n"));
}

TEST(Inference, FollowsNumPy) {
    const auto broadcast = [](gert::Shape first, const gert::Shape& second) {
        return BroadcastShape(&first, &second, &first) ? ToString(first) : "refused";
    };
    EXPECT_EQ(broadcast({3, 1, 5}, {4, 1}), "[3, 4, 5]");
    EXPECT_EQ(broadcast({}, {0, 2}), "[0, 2]");
    EXPECT_EQ(broadcast({-1, -1, 1}, {1, 7, -1}), "[-1, 7, -1]");
    EXPECT_EQ(broadcast({2}, {-2}), "[-2]");
    EXPECT_EQ(broadcast({2, 3}, {2}), "refused");

    const gert::Shape input{2, 3, 4};
    const int32_t axes[] = {-1, 0, 3};
    gert::Shape output;
    EXPECT_EQ(ReduceDimsWithKeepDims(&input, axes, 2, &output), ge::GRAPH_SUCCESS);
    EXPECT_EQ(ToString(output), "[1, 3, 1]");
    EXPECT_EQ(ReduceDimsWithoutKeepDims(&input, axes, 2, &output), ge::GRAPH_SUCCESS);
    EXPECT_EQ(ToString(output), "[3]");
    EXPECT_EQ(ReduceDimsWithoutKeepDims(&input, axes, 3, &output), ge::GRAPH_FAILED);
}

TEST(PlatformInfos, DescribeTheChip) {
    const fe::PlatFormInfos older{chip::ascend_910b()};
    const fe::PlatFormInfos newer{chip::ascend_950()};
    uint64_t bytes = 0;
    older.GetLocalMemSize(fe::LocalMemType::UB, bytes);
    EXPECT_EQ(bytes, 192 * 1024);
    EXPECT_EQ(older.GetCoreNumByType("AiCore"), 24);
    EXPECT_EQ(older.GetCoreNumByType("VectorCore"), 48);
    std::string entry;
    EXPECT_TRUE(older.GetPlatformRes("version", "Short_SoC_version", entry));
    EXPECT_EQ(entry, "Ascend910B");
    EXPECT_TRUE(newer.GetPlatformRes("AICoreintrinsicDtypeMap", "Intrinsic_data_move_l12bt", entry));
    EXPECT_THAT(entry, HasSubstr("bf16"));
    EXPECT_FALSE(newer.GetPlatformRes("version", "nothing", entry));
}

}  // namespace
}  // namespace ascrig::test
