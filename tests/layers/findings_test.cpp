// Scratch, unwritten elements, and calls that break their contracts.
#include "layers/support.h"

namespace ascrig::test {
namespace {

using namespace AscendC;
using Pattern::Reduce::AR;
using Pattern::Reduce::RA;
using Scratch = const LocalTensor<uint8_t>&;

constexpr uint32_t kShape[] = {4, 128};
constexpr SoftMaxShapeInfo kRows{4, 128, 4, 128};

const ge::Shape kHostShape({4, 128});
const platform_ascendc::PlatformAscendC kPlatform(nullptr);

template <class T>
LocalTensor<T> ones(Ub& ub) {
    return ub.put<T>(Values(512, 1));
}

// The least of a function whose last two parameters are the range.
template <class Function, class... Arguments>
uint32_t least_of(Function function, const Arguments&... arguments) {
    uint32_t most = 0;
    uint32_t least = 0;
    function(arguments..., most, least);
    EXPECT_GE(most, least);
    return least;
}

struct Demand {
    const char* name;
    uint32_t least;
    void (*call)(Ub&, Scratch);
};

// The host is a 910B's, by default.
TEST(Scratch, TheHostsLeastIsEnoughAndNoMore) {
    uint32_t most = 0;
    uint32_t top_bytes = 0;
    EXPECT_TRUE(GetTopKMaxMinTmpSize(kPlatform, 128, 4, false, false, TopKMode::TOPK_NORMAL, true, 4, most, top_bytes));
    const Demand demands[] = {
        {"ReduceSum", least_of(GetReduceSumMaxMinTmpSize, kHostShape, ge::DT_FLOAT, ReducePattern::AR, true, false),
         [](Ub& ub, Scratch scratch) {
             ReduceSum<float, AR>(ub.make<float>(4), ones<float>(ub), scratch, kShape, true);
         }},
        {"ReduceMax", least_of(GetReduceMaxMaxMinTmpSize, kHostShape, ge::DT_FLOAT16, ReducePattern::RA, true, false),
         [](Ub& ub, Scratch scratch) {
             ReduceMax<half, RA>(ub.make<half>(128), ones<half>(ub), scratch, kShape, true);
         }},
        {"Sum", least_of(GetSumMaxMinTmpSize, 128, 4, false),
         [](Ub& ub, Scratch scratch) {
             Sum(ub.make<float>(4), ones<float>(ub), scratch, {4, 128, 128});
         }},
        {"Mean", least_of(GetMeanMaxMinTmpSize, 128, 2, 4, false),
         [](Ub& ub, Scratch scratch) {
             Mean<half, float>(ub.make<half>(4), ones<half>(ub), scratch, {4, 128, 128});
         }},
        {"ReduceXorSum", least_of(GetReduceXorSumMaxMinTmpSize, kHostShape, 2, false),
         [](Ub& ub, Scratch scratch) {
             ReduceXorSum(ub.make<int16_t>(1), ones<int16_t>(ub), ones<int16_t>(ub), scratch, 512);
         }},
        {"SoftMax", GetSoftMaxMinTmpSize(kHostShape, 2, false),
         [](Ub& ub, Scratch scratch) { SoftMax(ub.make<half>(512), ones<half>(ub), scratch, kNoTiling, kRows); }},
        {"SoftmaxFlash", GetSoftMaxFlashMinTmpSize(kHostShape, 2, false, false),
         [](Ub& ub, Scratch scratch) {
             const auto x = ones<half>(ub);
             SoftmaxFlash<half>(x, ones<half>(ub), ones<half>(ub), x, ones<half>(ub), ones<half>(ub), ones<half>(ub),
                                scratch, kNoTiling, false, kRows);
         }},
        {"SoftmaxFlashV2", GetSoftMaxFlashV2MinTmpSize(kHostShape, 4, 4, true),
         [](Ub& ub, Scratch scratch) {
             const auto x = ones<float>(ub);
             SoftmaxFlashV2<float, true>(x, ones<float>(ub), ones<float>(ub), x, ones<float>(ub), ones<float>(ub),
                                         ones<float>(ub), scratch, kNoTiling, kRows);
         }},
        {"SoftmaxGrad", GetSoftMaxGradMinTmpSize(kHostShape, 4, false, false),
         [](Ub& ub, Scratch scratch) {
             SoftmaxGrad(ub.make<float>(512), ones<float>(ub), ones<float>(ub), scratch, kNoTiling, false, kRows);
         }},
        {"Sort", GetSortTmpSize(kPlatform, 128, 4),
         [](Ub& ub, Scratch scratch) {
             Sort<float, true>(ub.make<float>(256), ones<float>(ub), ones<uint32_t>(ub),
                               scratch.ReinterpretCast<float>(), 4);
         }},
        {"TopK", top_bytes,
         [](Ub& ub, Scratch scratch) {
             TopK(ub.make<float>(32), ub.make<int32_t>(32), ones<float>(ub), {}, {}, scratch, 3, {}, {4, 128, 128});
         }},
        {"AscendQuant", least_of(GetAscendQuantMaxMinTmpSize, kHostShape, 4),
         [](Ub& ub, Scratch scratch) { AscendQuant(ub.make<int8_t>(512), ones<float>(ub), scratch, 1.0F, 0.0F); }},
        {"AscendDequant", least_of(GetAscendDequantMaxMinTmpSize, kHostShape, 4),
         [](Ub& ub, Scratch scratch) {
             AscendDequant(ub.make<bfloat16_t>(512), ones<int32_t>(ub), 1.0F, scratch, {4, 128, 128});
         }},
        {"AscendAntiQuant", GetAscendAntiQuantMinTmpSize(kHostShape, kHostShape, false, ge::DT_INT8, ge::DT_BF16),
         [](Ub& ub, Scratch scratch) {
             AscendAntiQuant<int8_t, bfloat16_t, false>(ub.make<bfloat16_t>(512), ones<int8_t>(ub), 1, scratch, 4);
         }},
        {"DropOut", GetDropOutMinTmpSize(ge::Shape({4, 128, 128}), 4, false),
         [](Ub& ub, Scratch scratch) {
             DropOut(ub.make<float>(512), ones<float>(ub), ones<uint8_t>(ub), scratch, 0.5F, {4, 128, 128});
         }},
        {"Select", GetSelectMinTmpSize(kHostShape, ge::Shape({1}), 4, kHostShape, 1, true),
         [](Ub& ub, Scratch scratch) {
             Select(ub.make<float>(512), ones<float>(ub), 0, ones<bool>(ub), scratch, {4, 128, 128});
         }},
        {"RmsNorm", (128 + 8) * 4,
         [](Ub& ub, Scratch scratch) {
             RmsNorm(ub.make<float>(512), ones<float>(ub), ones<float>(ub), scratch, 1, {1, 4, 128, 128});
         }},
        {"WelfordUpdate", least_of(GetWelfordUpdateMaxMinTmpSize, ge::Shape({1, 128}), 4, 4, false, false),
         [](Ub& ub, Scratch scratch) {
             WelfordUpdate(ub.make<float>(128), ub.make<float>(128), ones<float>(ub), ones<float>(ub), ones<float>(ub),
                           scratch, {1, 128, 128, 1});
         }},
        {"WelfordFinalize", least_of(GetWelfordFinalizeMaxMinTmpSize, ge::Shape({128}), 4, false),
         [](Ub& ub, Scratch scratch) {
             WelfordFinalize(ub.make<float>(1), ub.make<float>(1), ones<float>(ub), ones<float>(ub), scratch,
                             {1, 128, 1, 128, 0, 0, 1, 1});
         }},
        {"Broadcast", least_of(GetBroadCastMaxMinTmpSize, kPlatform, ge::Shape({4, 1}), kHostShape, 4, false),
         [](Ub& ub, Scratch scratch) {
             const uint32_t column[] = {4, 1};
             Broadcast<float, 2, 1>(ub.make<float>(512), ones<float>(ub), kShape, column, scratch);
         }},
    };
    for (const Demand& demand : demands) {
        const auto rules_with = [&](uint32_t bytes, bool reads_it) {
            return run_on(ascend_910b(),
                          [&](Ub& ub) {
                              const auto scratch = ub.put<uint8_t>(Values(bytes, 1));
                              demand.call(ub, scratch);
                              if (reads_it) scratch.GetValue(bytes - 1);
                          })
                .rules();
        };
        EXPECT_EQ(rules_with(demand.least, false), "") << demand.name;
        EXPECT_EQ(rules_with(demand.least / 2, false), "scratch-size") << demand.name;
        EXPECT_EQ(rules_with(demand.least, true), "unwritten") << demand.name;
    }
}

// Row 1 has an unwritten element: `clean` must not depend on it, and `spoiled` must.
void expect_flow(uint32_t clean, uint32_t spoiled, LocalTensor<float> (*call)(Ub&, const LocalTensor<float>&)) {
    for (const uint32_t read : {clean, spoiled}) {
        const Outcome outcome = run_on(ascend_910b(), [&](Ub& ub) {
            const auto src = ub.make<float>(96);
            for (uint32_t at = 0; at < 96; ++at) {
                if (at != 37) src.SetValue(at, at % 5);
            }
            call(ub, src).GetValue(read);
        });
        EXPECT_EQ(outcome.rules(), read == spoiled ? "unwritten" : "") << clean << " and " << spoiled << outcome.text();
    }
}

TEST(Unwritten, SpoilsOnlyWhatDependsOnIt) {
    using Source = const LocalTensor<float>&;
    static constexpr uint32_t kThreeRows[] = {3, 32};
    expect_flow(64, 32, [](Ub&, Source src) { return SoftMax(src, src, kNoTiling, {3, 32, 3, 32}), src; });
    expect_flow(0, 1, [](Ub& ub, Source src) {
        const auto dst = ub.make<float>(3);
        return ReduceMax<float, AR>(dst, src, kThreeRows, true), dst;
    });
    expect_flow(4, 5, [](Ub& ub, Source src) {
        const auto dst = ub.make<float>(32);
        return ReduceSum<float, RA>(dst, src, kThreeRows, true), dst;
    });
    expect_flow(31, 33, [](Ub& ub, Source src) { return RmsNorm(src, src, ones<float>(ub), 0, {1, 3, 32, 32}), src; });
    expect_flow(16, 8, [](Ub& ub, Source src) {
        const auto dst = ub.make<float>(24);
        return TopK(dst, ub.make<int32_t>(24), src, {}, {}, 1, {}, {3, 32, 32}), dst;
    });
    expect_flow(38, 37, [](Ub& ub, Source src) {
        return DropOut(src, src, ones<uint8_t>(ub), 0.5F, {3, 32, 32}), src;
    });
    expect_flow(37, 36, [](Ub& ub, Source src) {
        const auto dst = ub.make<float>(93);
        return UnPad(dst, src, {0, 1}, {3, 32}), dst;
    });
}

struct Fault {
    const chip::Chip& chip;
    const char* rule;
    const char* words;
    void (*kernel)(Ub&);
};

constexpr QuantizeConfig kGroups{QuantizePolicy::PER_GROUP, false};

TEST(Contracts, AreNamed) {
    const chip::Chip& old = ascend_910b();
    const Fault faults[] = {
        {old, "unwritten", "left its srcTensor undefined",
         [](Ub& ub) {
             const auto src = ones<float>(ub);
             ReduceSum<float, AR, true>(ub.make<float>(4), src, kShape, true);
             src.GetValue(0);
         }},
        {old, "scratch-size", "InitBuffer left",
         [](Ub&) {
             TPipe pipe;
             TBuf<> all;
             pipe.InitBuffer(all, 192 * 1024);
             Duplicate(all.Get<float>(), 1.0F, 512);
             SoftMax(all.Get<float>(), all.Get<float>(), kNoTiling, kRows);
         }},
        {old, "operand-overlap", "dstTensor overlaps srcTensor",
         [](Ub& ub) {
             const auto src = ones<float>(ub);
             SoftMax(src[8], src, kNoTiling, {2, 128, 2, 128});
         }},
        {old, "tensor-overrun", "sumTensor",
         [](Ub& ub) {
             const auto max = ub.make<float>(32);
             const auto src = ones<float>(ub);
             SoftMax(src, ub.make<float>(4), max, src, kNoTiling, kRows);
         }},
        {old, "misaligned", "srcK is 12",
         [](Ub& ub) {
             SoftMax(ub.make<float>(24), ones<float>(ub), kNoTiling, {2, 12, 2, 12});
         }},
        {old, "parameter-range", "the shape is 0 x 0",
         [](Ub& ub) { SoftMax(ub.make<float>(8), ones<float>(ub), kNoTiling); }},
        {old, "parameter-range", "oriSrcK",
         [](Ub& ub) {
             SoftMax(ub.make<float>(8), ones<float>(ub), kNoTiling, {1, 8, 1, 9});
         }},
        {old, "out-of-bounds", "SoftMax",
         [](Ub& ub) {
             SoftMax(ub.make<float>(8), ones<float>(ub), kNoTiling, {~0U, ~7U, 1, 1});
         }},
        {old, "out-of-bounds", "Transpose",
         [](Ub& ub) {
             Transpose(ub.make<half>(8), ones<half>(ub), TransposeType::TRANSPOSE_ND2ND_ONLY, {0, 1U << 31, 1U << 31});
         }},
        {old, "parameter-range", "k is 33",
         [](Ub& ub) {
             TopK(ub.make<float>(64), ub.make<int32_t>(64), ones<float>(ub), {}, {}, 33, {}, {1, 32, 32});
         }},
        {old, "parameter-range", "fill in the tiling",
         [](Ub& ub) { RmsNorm(ub.make<float>(8), ones<float>(ub), ones<float>(ub), 0, {}); }},
        {old, "parameter-range", "rightPad",
         [](Ub& ub) {
             Pad(ub.make<float>(64), ones<float>(ub), {1, 1, 0}, {8, 7, 8, 7});
         }},
        {old, "chip-lacks-type", "half",
         [](Ub& ub) { ReduceSum<half, AR>(ub.make<half>(4), ones<half>(ub), kShape, true); }},
        {old, "chip-lacks-type", "dst cannot be",
         [](Ub& ub) { AscendQuant(ub.make<hifloat8_t>(512), ones<half>(ub), 1.0F, 0.0F); }},
        {old, "chip-lacks-api", "PhiloxRandom",
         [](Ub& ub) {
             PhiloxRandom(ub.make<float>(8), {0, 0}, {0, 0, 0, 0}, 8);
         }},
        {old, "chip-lacks-api", "RADIX_SORT", [](Ub& ub) { Sort<float>(ub.make<float>(8), ones<float>(ub), 8); }},
        {ascend_950(), "parameter-range", "groupSize",
         [](Ub& ub) {
             Quantize<kGroups>(ub.make<int8_t>(512), ones<float>(ub), ones<float>(ub), 0, {4, 128});
         }},
    };
    for (const Fault& fault : faults) {
        const Outcome outcome = run_on(fault.chip, fault.kernel);
        EXPECT_EQ(outcome.rules(), fault.rule) << fault.words;
        EXPECT_NE(outcome.text().find(fault.words), std::string::npos) << outcome.text() << "lacks: " << fault.words;
    }
}

TEST(SoftMaxTiling, CutsRowsIntoRoundsThatFit) {
    const ge::Shape shape({5, 7, 128});
    optiling::SoftMaxTiling host;
    SoftMaxTilingFunc(shape, 2, 20 * GetSoftMaxMinTmpSize(shape, 2, false), host);
    EXPECT_EQ(host.get_srcM(), 35);
    EXPECT_EQ(host.get_splitM(), 16);
    EXPECT_FALSE(IsBasicBlockInSoftMax(host));
    SoftMaxTiling kernel;
    host.SaveToBuffer(&kernel, sizeof kernel);
    EXPECT_EQ(kernel.rangeM * kernel.splitM + kernel.tailM, 35);
    SoftMaxTilingFunc(ge::Shape({32, 128}), 2, GetSoftMaxMaxTmpSize(ge::Shape({32, 128}), 2, false), kernel);
    EXPECT_EQ(kernel.splitM, 32);
    EXPECT_TRUE(IsBasicBlockInSoftMax(kernel));
}

TEST(SoftMaxTiling, OfEachRelativeCoversTheRowsAndTakesThemAllInTheMostScratch) {
    const ge::Shape shape({5, 7, 128});
    const auto expect_rounds = [](uint32_t most, auto tiling, const auto& fill) {
        fill(most, tiling);
        EXPECT_EQ(tiling.splitM, 35);
        fill(most / 3, tiling);
        EXPECT_LT(tiling.splitM, 35);
        EXPECT_EQ(tiling.rangeM * tiling.splitM + tiling.tailM, 35);
    };
    expect_rounds(GetLogSoftMaxMaxTmpSize(shape, 2, false), LogSoftMaxTiling{},
                  [&](uint32_t bytes, auto& tiling) { LogSoftMaxTilingFunc(shape, 2, bytes, tiling); });
    expect_rounds(GetSoftMaxFlashMaxTmpSize(shape, 2, true, false), kNoTiling,
                  [&](uint32_t bytes, auto& tiling) { SoftMaxFlashTilingFunc(shape, 2, bytes, tiling, true); });
    expect_rounds(GetSoftMaxFlashV2MaxTmpSize(shape, 2, 4, true), kNoTiling,
                  [&](uint32_t bytes, auto& tiling) { SoftMaxFlashV2TilingFunc(shape, 2, 4, bytes, tiling, true); });
    expect_rounds(GetSoftMaxGradMaxTmpSize(shape, 2, false, false), kNoTiling,
                  [&](uint32_t bytes, auto& tiling) { SoftMaxGradTilingFunc(shape, 2, bytes, tiling); });
    uint32_t most = 0;
    uint32_t least = 0;
    GetSoftMaxFlashV3MaxMinTmpSize(shape, 2, 4, most, least, true);
    expect_rounds(most, kNoTiling,
                  [&](uint32_t bytes, auto& tiling) { SoftMaxFlashV3TilingFunc(shape, 2, 4, bytes, tiling, true); });
}

BEGIN_TILING_DATA_DEF(Nest)
TILING_DATA_FIELD_DEF(uint32_t, rows);
TILING_DATA_FIELD_DEF_STRUCT(optiling::SoftMaxTiling, softmax);
END_TILING_DATA_DEF

TEST(SoftMaxTiling, NestsWithNoHeaderButTheTilingApi) {
    Nest host;
    SoftMaxTilingFunc(kHostShape, 2, 4096, host.softmax);
    std::vector<uint8_t> saved(host.GetDataSize());
    host.SaveToBuffer(saved.data(), saved.size());
    SoftMaxTiling kernel;
    ASSERT_EQ(memcpy_s(&kernel, sizeof kernel, saved.data() + 8, sizeof kernel), EOK);
    EXPECT_EQ(kernel.srcK, 128);
}

TEST(HostFunctions, DeclineWhatTheKernelCannotDo) {
    RmsNormTiling norm;
    TopkTiling top;
    const ge::Shape shape({1, 4, 128});
    EXPECT_FALSE(GetRmsNormTilingInfo(shape, shape, 64, 4, norm));
    EXPECT_FALSE(GetRmsNormTilingInfo(shape, shape, 1 << 16, 4, norm, true));
    EXPECT_FALSE(GetRmsNormTilingInfo(ge::Shape({-1, 4, 128}), shape, 1 << 16, 4, norm));
    EXPECT_FALSE(TopKTilingFunc(kPlatform, 33, 1, 1, 4, false, TopKMode::TOPK_NORMAL, true, top));
    EXPECT_FALSE(TopKTilingFunc(kPlatform, 64, 1, 1, 4, false, TopKMode::TOPK_NSMALL, true, top));
    EXPECT_TRUE(TopKTilingFunc(kPlatform, 64, 1, 1, 4, false, TopKMode::TOPK_NORMAL, true, top));
}

}  // namespace
}  // namespace ascrig::test
