// The limits here are those of the TCubeTiling page, with the memory sizes of the programming guide.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <climits>
#include <cstring>
#include <functional>
#include <random>

#include "runtime/platform.h"
#include "tiling/tiling_api.h"

namespace {

using namespace matmul_tiling;
using testing::HasSubstr;

constexpr int64_t kKiB = 1024;

int64_t ceil_div(int64_t a, int64_t b) { return (a + b - 1) / b; }

template <class Tiler = MultiCoreMatmulTiling>
Tiler tiler_for(int m, int n, int k, bool on_950 = false) {
    fe::PlatFormInfos info{on_950 ? ascrig::chip::ascend_950() : ascrig::chip::ascend_910b()};
    Tiler tiler{platform_ascendc::PlatformAscendC(&info)};
    tiler.SetCType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT);
    tiler.SetBiasType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT);
    tiler.SetOrgShape(m, n, k);
    tiler.SetShape(m, n, k);
    return tiler;
}

TCubeTiling tiling_of(MatmulApiTilingBase& tiler) {
    TCubeTiling tiling;
    EXPECT_EQ(tiler.GetTiling(tiling), 0);
    return tiling;
}

void expect_fits(const TCubeTiling& t, int64_t bits, int64_t l1_bytes, int64_t l0c_bytes, int64_t bias_table_bytes) {
    EXPECT_LE(t.baseM * t.baseK * bits / 8 * t.dbL0A, 64 * kKiB);
    EXPECT_LE(t.baseN * t.baseK * bits / 8 * t.dbL0B, 64 * kKiB);
    EXPECT_LE(t.baseM * t.baseN * 4 * t.dbL0C, l0c_bytes);
    EXPECT_LE(t.isBias * t.baseN * 4, bias_table_bytes);
    EXPECT_LE((t.baseM * t.depthA1 + t.baseN * t.depthB1) * t.baseK * bits / 8 + t.isBias * t.baseN * 4, l1_bytes);
    EXPECT_THAT(t.depthA1, testing::AnyOf(t.stepM * t.stepKa, 2 * t.stepM * t.stepKa));
    EXPECT_THAT(t.depthB1, testing::AnyOf(t.stepN * t.stepKb, 2 * t.stepN * t.stepKb));
    EXPECT_TRUE(t.baseM % 16 == 0 && t.baseN % 16 == 0 && t.baseK % std::max<int64_t>(16, 256 / bits) == 0);
    EXPECT_TRUE(t.stepM == 1 || t.stepKa * t.baseK >= t.singleCoreK);
    EXPECT_TRUE(t.stepN == 1 || t.stepKb * t.baseK >= t.singleCoreK);
    const int64_t a_rounds = ceil_div(t.singleCoreK, t.baseK * t.stepKa);
    const int64_t b_rounds = ceil_div(t.singleCoreK, t.baseK * t.stepKb);
    EXPECT_TRUE(a_rounds % b_rounds == 0 || b_rounds % a_rounds == 0);
}

TEST(MatmulTiling, EveryRandomRequestFitsItsChipAndGivesEachCoreOneBlock) {
    constexpr std::pair<DataType, int> kTypes[] = {{DataType::DT_FLOAT, 32},
                                                   {DataType::DT_FLOAT16, 16},
                                                   {DataType::DT_BFLOAT16, 16},
                                                   {DataType::DT_INT8, 8},
                                                   {DataType::DT_INT4, 4}};
    std::mt19937 random(1);
    const auto up_to = [&](int most) { return 1 + static_cast<int>(random() % most); };
    const auto coin = [&] { return up_to(2) == 1; };
    for (int round = 0; round < 3000 && !HasFailure(); ++round) {
        SCOPED_TRACE(round);
        const auto length = [&] { return round % 100 == 0 ? INT_MAX - up_to(9) : up_to(1 << up_to(15)); };
        const int m = length(), n = length(), k = length(), cores = up_to(48), align = 16 * up_to(4);
        const bool on_950 = coin(), splits_k = coin(), has_bias = coin();
        const auto [type, bits] = kTypes[up_to(5) - 1];
        const int l1 = coin() ? 512 * kKiB : (8 + up_to(500)) * kKiB;
        const int l0c = coin() ? 256 * kKiB : (16 + up_to(100)) * kKiB;
        auto tiler = tiler_for(m, n, k, on_950);
        tiler.SetAType(TPosition::GM, CubeFormat::ND, type, coin());
        tiler.SetBType(TPosition::GM, CubeFormat::ND, type, coin());
        tiler.EnableBias(has_bias);
        tiler.SetDim(cores);
        tiler.SetAlignSplit(align, -1, -1);
        tiler.EnableMultiCoreSplitK(splits_k);
        tiler.SetBufferSpace(l1, l0c);

        const TCubeTiling t = tiling_of(tiler);
        ASSERT_FALSE(HasFailure());
        expect_fits(t, bits, l1, std::min<int64_t>(l0c, on_950 ? 256 * kKiB : 128 * kKiB), on_950 ? 4 * kKiB : kKiB);
        EXPECT_EQ(std::tie(t.M, t.N, t.Ka, t.Kb), std::tie(m, n, k, k));
        EXPECT_EQ(t.isBias, has_bias);
        EXPECT_LE(t.usedCoreNum, cores);
        EXPECT_EQ(t.usedCoreNum, ceil_div(m, t.singleCoreM) * ceil_div(n, t.singleCoreN) * ceil_div(k, t.singleCoreK));
        EXPECT_TRUE(t.singleCoreM == m || (t.singleCoreM < m && t.singleCoreM % align == 0));
        EXPECT_TRUE(t.singleCoreN == n || (t.singleCoreN < n && t.singleCoreN % 16 == 0));
        EXPECT_TRUE(t.singleCoreK == k || (t.singleCoreK < k && splits_k));
    }
}

TEST(MatmulTiling, ALargeProductGetsTheRecommendedTiling) {
    auto tiler = tiler_for(6144, 4096, 8192);
    tiler.SetDim(24);
    const TCubeTiling t = tiling_of(tiler);
    EXPECT_EQ(std::tie(t.usedCoreNum, t.baseM, t.baseN, t.baseK), std::tuple(24, 128, 256, 64));
    EXPECT_EQ(int64_t{t.singleCoreM} * t.singleCoreN * 24, 6144 * 4096);
    EXPECT_EQ(std::tie(t.dbL0A, t.dbL0B, t.depthA1, t.depthB1), std::tuple(2, 2, 2 * t.stepKa, 2 * t.stepKb));
    EXPECT_GE(t.stepKa, 4);
}

TEST(MatmulTiling, AFixedDepthMayExceedK) {
    auto tiler = tiler_for(128, 256, 16);
    tiler.SetFixSplit(-1, -1, 64);
    EXPECT_EQ(tiling_of(tiler).baseK, 64);
}

TEST(MatmulTiling, WhatTheHostFixesStays) {
    auto tiler = tiler_for(1024, 640, 256);
    tiler.SetDim(4);
    tiler.SetOrgShape(1024, 640, 300, 320);
    tiler.SetSingleShape(512, 320, -1);
    tiler.SetFixSplit(256, 64, 32);
    tiler.SetTraverse(MatrixTraverse::FIRSTN);
    const TCubeTiling t = tiling_of(tiler);
    EXPECT_EQ(std::tie(t.singleCoreM, t.singleCoreN, t.singleCoreK, t.Ka, t.Kb), std::tuple(512, 320, 256, 300, 320));
    EXPECT_EQ(std::tuple(tiler.GetBaseM(), tiler.GetBaseN(), tiler.GetBaseK(), t.iterateOrder),
              std::tuple(256, 64, 32, 1));
    int cores = 0, rows = 0, columns = 0;
    EXPECT_EQ(tiler.GetCoreNum(cores, rows, columns), 0);
    EXPECT_EQ(std::tie(cores, rows, columns), std::tuple(4, 2, 2));
}

TEST(MatmulTiling, RangesBoundTheBlocks) {
    auto tiler = tiler_for(1024, 1024, 1024);
    tiler.SetDim(24);
    tiler.SetSingleRange(64, -1, -1, -1, 1024, -1);
    tiler.SetSplitRange(32, 64, 16);
    const TCubeTiling t = tiling_of(tiler);
    EXPECT_LE(t.singleCoreM, 64);
    EXPECT_EQ(std::tie(t.singleCoreN, t.baseM, t.baseN, t.baseK), std::tuple(1024, 32, 64, 16));
}

TEST(MatmulTiling, NBufferKeepsAllOfAInThreeByThreeBlocks) {
    auto tiler = tiler_for<MatmulApiTiling>(384, 512, 192);
    tiler.SetMatmulConfigParams(1, false, ScheduleType::N_BUFFER_33);
    const TCubeTiling t = tiling_of(tiler);
    EXPECT_TRUE(t.stepM <= 3 && t.stepM * t.baseM >= 384 && t.stepKa <= 3 && t.stepKa * t.baseK >= 192);
    expect_fits(t, 16, 512 * kKiB, 128 * kKiB, kKiB);
}

TEST(MatmulTiling, TheHostsFormIsSavedAsTheKernelsForm) {
    auto tiler = tiler_for<BatchMatmulTiling>(64, 48, 32);
    tiler.SetBatchInfoForNormal(1, 6, 64, 48, 32);
    optiling::TCubeTiling host;
    ASSERT_EQ(tiler.GetTiling(host), 0);
    host.set_stepN(7);
    TCubeTiling saved;
    ASSERT_EQ(host.GetDataSize(), sizeof saved);
    host.SaveToBuffer(&saved, sizeof saved);
    EXPECT_EQ(std::tie(saved.stepN, saved.BatchNum, saved.ALayoutInfoB, saved.CLayoutInfoS2), std::tuple(7, 6, 1, 48));
    SysTilingTempBufSize sizes;
    EXPECT_EQ(BatchMatmulGetTmpBufSize(host, sizes), 0);
    EXPECT_EQ(std::tie(sizes.l1Size, sizes.l0cSize), std::tuple((64 + 48) * 32 * 2, 64 * 48 * 4));
}

TEST(MatmulTiling, AnImpossibleRequestSaysWhy) {
    using Tiler = MultiCoreMatmulTiling;
    const std::pair<const char*, std::function<void(Tiler&)>> kRequests[] = {
        {"C does not fit L0C", [](Tiler& t) { t.SetFixSplit(256, 256); }},
        {"baseM = 24 must be a multiple of 16", [](Tiler& t) { t.SetFixSplit(24); }},
        {"at most 16", [](Tiler& t) { t.SetShape(12, 64, 64), t.SetFixSplit(32); }},
        {"do not fit L1", [](Tiler& t) { t.SetBufferSpace(512); }},
        {"bias does not fit", [](Tiler& t) { t.EnableBias(true), t.SetFixSplit(16, 512); }},
        {"only on the 950", [](Tiler& t) { t.SetAType(TPosition::GM, CubeFormat::ND, DataType::DT_HIFLOAT8); }},
        {"M must be 1", [](Tiler& t) { t.SetAType(TPosition::GM, CubeFormat::VECTOR, DataType::DT_FLOAT16); }},
        {"SetSingleRange", [](Tiler& t) { t.SetDim(4), t.SetSingleRange(256, 256); }},
        {"N_BUFFER_33",
         [](Tiler& t) { t.SetMatmulConfigParams(1, false, ScheduleType::N_BUFFER_33), t.SetFixSplit(16); }},
        {"SetShape or SetOrgShape", [](Tiler& t) { t = tiler_for(0, 1, 1); }},
    };
    for (const auto& [reason, change] : kRequests) {
        Tiler tiler = tiler_for(1024, 1024, 1024);
        testing::internal::CaptureStderr();
        change(tiler);
        TCubeTiling tiling;
        EXPECT_EQ(tiler.GetTiling(tiling), -1) << reason;
        EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr(reason));
    }
}

}  // namespace
