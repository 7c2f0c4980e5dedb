// Quantisation, the filters and the generators.
#include <algorithm>
#include <bit>

#include "layers/support.h"

namespace ascrig::test {
namespace {

using namespace AscendC;

template <class T>
double rounded(double value) {
    return static_cast<T>(static_cast<float>(value));
}

double to_int8(double value) { return std::clamp(std::nearbyint(value), -128.0, 127.0); }

TEST(AscendQuant, WorksInHalfAndSaturates) {
    run_on_both([](Ub& ub) {
        Values x = ub.random<float>(96, -90, 90);
        x[0] = kInfinity;
        x[1] = -1e9;
        const Values scales = ub.random<float>(32, -2, 2);
        const Values offsets = ub.random<float>(32, -9, 9);
        const auto quantised = [&](size_t at, double scale, double offset) {
            return to_int8(
                rounded<half>(rounded<half>(rounded<half>(x[at]) * rounded<half>(scale)) + rounded<half>(offset)));
        };
        const auto src = ub.put<float>(x);
        const auto dst = ub.make<int8_t>(96);
        AscendQuant(dst, src, 1.7F, 0.9F, 77);
        EXPECT_TRUE(are_near(take(dst, 77), tabulate(77, [&](size_t at) { return quantised(at, 1.7, 0.9); })));
        AscendQuant<float>(dst, src, ub.scratch(), ub.put<float>(scales), ub.put<float>(offsets));
        EXPECT_TRUE(are_near(
            take(dst, 96), tabulate(96, [&](size_t at) { return quantised(at, scales[at % 32], offsets[at % 32]); })));
        AscendQuant<int8_t, float>(dst, src, ub.put<float>(scales), 3, 32, 64);
        EXPECT_TRUE(
            are_near(take(dst, 64), tabulate(64, [&](size_t at) { return quantised(at, scales[at % 32], 3); })));
    });
}

template <RoundMode mode>
constexpr QuantizeConfig kWholeTensor{QuantizePolicy::PER_TENSOR, false, mode};

TEST(Quantize, RoundsAsItIsTold) {
    run_on_950([](Ub& ub) {
        const auto src = ub.put<half>({-2.5, -0.5, 0.5, 1.5, 2.25, 300});
        const auto dst = ub.make<int8_t>(6);
        Quantize<kWholeTensor<RoundMode::CAST_RINT>>(dst, src, half{1}, half{9}, {1, 6});
        EXPECT_TRUE(are_near(take(dst, 6), {-2, 0, 0, 2, 2, 127}));
        Quantize<kWholeTensor<RoundMode::CAST_ROUND>>(dst, src, half{1}, 0, {1, 6});
        EXPECT_TRUE(are_near(take(dst, 6), {-3, -1, 1, 2, 2, 127}));
        Quantize<kWholeTensor<RoundMode::CAST_FLOOR>>(dst, src, 1.0F, 0, {1, 6});
        EXPECT_TRUE(are_near(take(dst, 6), {-3, -1, 0, 1, 2, 127}));

        const auto eights = ub.make<fp8_e4m3fn_t>(6);
        AscendQuant<fp8_e4m3fn_t, half>(eights, src, 2.0F, 0.0F, 6);
        EXPECT_TRUE(are_near(take(eights.ReinterpretCast<uint8_t>(), 6), {0xca, 0xb8, 0x38, 0x44, 0x49, 0x7e}));
    });
}

// Each policy as (rows, columns) that share a factor, in a matrix of 40 x 96.
struct Sharing {
    uint32_t rows, columns;

    uint32_t across() const { return (96 + columns - 1) / columns; }
    uint32_t count() const { return (40 + rows - 1) / rows * across(); }
    size_t of(size_t at) const { return at / 96 / rows * across() + at % 96 / columns; }
};

template <int policy, int32_t axis>
void check_policy(Sharing sharing) {
    static constexpr QuantizeConfig kQuantize{static_cast<QuantizePolicy>(policy), true, RoundMode::CAST_RINT, axis};
    static constexpr DequantizeConfig kDequantize{static_cast<DequantizePolicy>(policy), false, axis};
    static constexpr AntiQuantizeConfig kAntiQuantize{static_cast<AntiQuantizePolicy>(policy), true, axis};
    static constexpr AscendQuantConfig kQuant{true, axis};
    static constexpr AscendDeQuantConfig kDequant{false, axis};
    static constexpr AscendAntiQuantConfig kAntiQuant{true, policy == 3, policy == 3 ? 1 - axis : axis};
    static constexpr auto kQuantPolicy = static_cast<AscendQuantPolicy>(policy);
    static constexpr auto kDequantPolicy = static_cast<AscendDeQuantPolicy>(policy);
    static constexpr auto kAntiQuantPolicy = static_cast<AscendAntiQuantPolicy>(policy);
    run_on_950([&](Ub& ub) {
        constexpr uint32_t kCount = 40 * 96;
        const uint32_t size = axis == 0 ? sharing.rows : sharing.columns;
        const Values x = ub.random<int8_t>(kCount, -100, 100);
        const Values s = ub.random<bfloat16_t>(sharing.count(), -2, 2);
        const Values o = ub.random<int8_t>(sharing.count(), -9, 9);
        const auto scale = ub.put<float>(s);
        const auto offset = ub.put<float>(o);
        const auto floats = ub.put<float>(x);
        const auto integers = ub.put<int32_t>(x);
        const auto bytes = ub.put<int8_t>(x);
        const LocalTensor<int8_t> quantised[] = {ub.make<int8_t>(kCount), ub.make<int8_t>(kCount)};
        const LocalTensor<float> scaled[] = {ub.make<float>(kCount), ub.make<float>(kCount)};
        const LocalTensor<float> shifted[] = {ub.make<float>(kCount), ub.make<float>(kCount)};
        Quantize<kQuantize>(quantised[0], floats, scale, offset, {40, 96, size});
        AscendQuant<int8_t, float, float, false, kQuant, kQuantPolicy>(quantised[1], floats, scale, offset,
                                                                       {40, 96, kCount, size});
        Dequantize<kDequantize>(scaled[0], integers, scale, 0, {40, 96, size});
        AscendDequant<float, int32_t, float, kDequant, kDequantPolicy>(scaled[1], integers, scale, offset,
                                                                       {40, 96, kCount, size});
        AntiQuantize<kAntiQuantize>(shifted[0], bytes, scale, offset, {40, 96, size});
        AscendAntiQuant<float, int8_t, float, kAntiQuant, kAntiQuantPolicy>(shifted[1], bytes, scale, offset,
                                                                            {40, 96, kCount, size});
        for (const int form : {0, 1}) {
            EXPECT_TRUE(are_near(take(quantised[form], kCount), tabulate(kCount, [&](size_t at) {
                                     return to_int8(x[at] * s[sharing.of(at)] + o[sharing.of(at)]);
                                 })));
            EXPECT_TRUE(are_near(take(scaled[form], kCount),
                                 tabulate(kCount, [&](size_t at) { return x[at] * s[sharing.of(at)]; })));
            EXPECT_TRUE(are_near(take(shifted[form], kCount), tabulate(kCount, [&](size_t at) {
                                     return (x[at] + o[sharing.of(at)]) * s[sharing.of(at)];
                                 })));
        }
    });
}

TEST(Policies, ShareFactorsByChannelTokenAndGroup) {
    check_policy<1, 1>({40, 1});
    check_policy<2, 1>({1, 96});
    check_policy<3, 0>({32, 1});
    check_policy<3, 1>({1, 64});
}

TEST(Policies, TakeTheLimitsOfTheirTypesAndEdgeScales) {
    static constexpr DequantizeConfig kDequantize{DequantizePolicy::PER_TOKEN, false};
    static constexpr AntiQuantizeConfig kAntiQuantize{AntiQuantizePolicy::PER_TOKEN, true};
    run_on_950([](Ub& ub) {
        const auto scale = ub.put<float>(kEdges);
        const uint32_t rows = kEdges.size();
        const auto limits = [&](double most) {
            return tabulate(rows * 32, [&](size_t at) { return at % 3 == 0 ? -most - 1 : at % 3 == 1 ? 0 : most; });
        };
        const Values words = limits(INT32_MAX);
        const Values bytes = limits(INT8_MAX);
        const auto dst = ub.make<float>(rows * 32);
        Dequantize<kDequantize>(dst, ub.put<int32_t>(words), scale, 0, {rows, 32});
        EXPECT_TRUE(are_near(take(dst, rows * 32),
                             tabulate(rows * 32, [&](size_t at) { return words[at] * kEdges[at / 32]; }), 1e-6));
        AntiQuantize<kAntiQuantize>(dst, ub.put<int8_t>(bytes), scale, ub.put<float>(Values(rows, 128)), {rows, 32});
        EXPECT_TRUE(are_near(take(dst, rows * 32),
                             tabulate(rows * 32, [&](size_t at) { return (bytes[at] + 128) * kEdges[at / 32]; })));
    });
}

TEST(AscendDequant, TakesEdgeScalesAndOverflowsHalves) {
    run_on_both([](Ub& ub) {
        const auto dst = ub.make<half>(32);
        AscendDequant(dst, ub.put<int32_t>({INT32_MAX, INT32_MIN, 0, 1, 7}, 5, 8),
                      ub.put<float>({1, 0x1p-20, kInfinity, 0x1p-24, kNan}), {1, 8, 5});
        EXPECT_TRUE(are_near(take(dst, 5), {kInfinity, -2048, kNan, 0x1p-24, kNan}));
    });
}

TEST(AscendAntiQuant, TakesEdgeScalesAndOverflowsHalves) {
    run_on_both([](Ub& ub) {
        const Values x = tabulate(64, [](size_t at) { return at % 3 == 0 ? -128 : at % 3 == 1 ? 1 : 127; });
        const auto dst = ub.make<half>(64);
        for (const double scale : {0.0, 0x1p-24, 1024.0, -kInfinity, kNan}) {
            AscendAntiQuant<int8_t, half, false>(dst, ub.put<int8_t>(x), half{-1}, static_cast<half>(scale), 1);
            EXPECT_TRUE(
                are_near(take(dst, 64), tabulate(64, [&](size_t at) { return rounded<half>((x[at] - 1) * scale); })));
        }
    });
}

TEST(AscendDequant, ScalesTheFirstColumnsIntoPaddedRows) {
    run_on_both([](Ub& ub) {
        const Values x = ub.random<int32_t>(3 * 19, -2e9, 2e9);
        const Values s = ub.random<float>(19, -1e-5, 1e-5);
        const Values wanted = tabulate(x.size(), [&](size_t at) { return x[at] * s[at % 19]; });
        const auto src = ub.put<int32_t>(x, 19, 24);
        const auto floats = ub.make<float>(72);
        AscendDequant(floats, src, ub.put<float>(s), {3, 24, 19});
        EXPECT_TRUE(are_near(take(floats, 3, 19, 24), wanted, 1e-6));

        const auto words = ub.make<uint64_t>(19);
        for (uint32_t at = 0; at < 19; ++at)
            words.SetValue(at, uint64_t{0xdead} << 32 | std::bit_cast<uint32_t>(static_cast<float>(s[at])));
        const auto halves = ub.make<half>(96);
        AscendDequant(halves, src, words, ub.scratch(), {3, 24, 19});
        EXPECT_TRUE(are_near(take(halves, 3, 19, 32), wanted, 1e-3));

        AscendDequant(floats, src, 0.5F, {3, 24, 19});
        EXPECT_TRUE(are_near(take(floats, 3, 19, 24), tabulate(x.size(), [&](size_t at) { return x[at] / 2; }), 1e-6));
    });
}

TEST(AscendDequant, FoldsASingleRowUnlessToldNotTo) {
    run_on_both([](Ub& ub) {
        const auto src = ub.put<int32_t>(Values(16, 3));
        const auto scale = ub.put<float>(tabulate(8, [](size_t at) { return at; }));
        const auto dst = ub.put<float>(Values(16, -1));
        AscendDequant<float, float, DeQuantMode::DEQUANT_WITH_MULTI_ROW>(dst, src, scale, 8);
        EXPECT_TRUE(are_near(take(dst, 16), tabulate(16, [](size_t at) { return at < 8 ? 3.0 * at : -1; })));
        AscendDequant(dst, src, scale);
        EXPECT_TRUE(are_near(take(dst, 16), tabulate(16, [](size_t at) { return at % 8 * 3; })));
    });
}

TEST(AscendAntiQuant, SharesFactorsAlongK) {
    run_on_both([](Ub& ub) {
        const Values x = ub.random<int8_t>(4 * 64, -128, 127);
        const Values s = ub.random<bfloat16_t>(128, -3, 3);
        const Values o = ub.random<bfloat16_t>(128, -3, 3);
        const auto src = ub.put<int8_t>(x);
        const auto halves = ub.make<half>(256);
        AscendAntiQuant<int8_t, half, false>(halves, src, ub.put<half>(o), ub.put<half>(s), 4, {2, 64, 2, 64});
        EXPECT_TRUE(are_near(take(halves, 256), tabulate(256, [&](size_t at) {
                                 const size_t factor = at / 128 * 64 + at % 64;
                                 return rounded<half>(rounded<half>(x[at] + rounded<half>(o[factor])) *
                                                      rounded<half>(s[factor]));
                             })));
        const auto brains = ub.make<bfloat16_t>(256);
        AscendAntiQuant<int8_t, bfloat16_t, true>(brains, src, ub.put<bfloat16_t>(s), ub.scratch(), 64, {4, 2, 4, 2});
        EXPECT_TRUE(are_near(take(brains, 256),
                             tabulate(256, [&](size_t at) { return rounded<bfloat16_t>(x[at] * s[at / 32]); })));
        AscendAntiQuant<int8_t, half, false>(halves, src, half{1}, half{0.25}, 4);
        EXPECT_TRUE(are_near(take(halves, 256), tabulate(256, [&](size_t at) { return (x[at] + 1) / 4; })));
    });
}

TEST(AscendAntiQuant, UnpacksFourBits) {
    run_on_910b([](Ub& ub) {
        const auto dst = ub.make<half>(64);
        AscendAntiQuant<int4b_t, half, false>(dst, ub.put<uint8_t>(Values(32, 0x87)).ReinterpretCast<int4b_t>(),
                                              half{1}, half{2}, 1);
        EXPECT_TRUE(are_near(take(dst, 64), tabulate(64, [](size_t at) { return at % 2 == 0 ? 16 : -14; })));
    });
    run_on_950([](Ub& ub) {
        const auto dst = ub.make<bfloat16_t>(64);
        const auto src = ub.put<uint8_t>(Values(32, 0xf3)).ReinterpretCast<fp4x2_e2m1_t>();
        AscendAntiQuant<fp4x2_e2m1_t, bfloat16_t, true>(dst, src,
                                                        ub.put<uint8_t>({128, 125}).ReinterpretCast<fp8_e8m0_t>(), 64);
        EXPECT_TRUE(are_near(take(dst, 64),
                             tabulate(64, [](size_t at) { return (at % 2 == 0 ? 1.5 : -6) * (at < 32 ? 2 : 0.25); })));
    });
}

TEST(DropOut, TakesMasksOfBytesOrBitsWithOrWithoutPadding) {
    run_on_both([](Ub& ub) {
        Values x = ub.random<float>(3 * 24, -9, 9);
        const Values kept = ub.random<uint8_t>(3 * 24, 0, 2);
        x[std::ranges::find(kept, 0) - kept.begin()] = kNan;
        const Values bits = tabulate(
            9, [&](size_t byte) { return sum_over(8, [&](size_t bit) { return kept[byte * 8 + bit] * (1 << bit); }); });
        const auto src = ub.put<float>(x);
        const LocalTensor<float> results[] = {ub.make<float>(72), ub.make<float>(72), ub.make<float>(72),
                                              ub.make<float>(72)};
        DropOutBitModeInit(ub.scratch(32));
        DropOut(results[0], src, ub.put<uint8_t>(kept, 24, 32), 0.8F, {3, 24, 32});
        DropOut<float, false, DROPOUT_MODE_BYTE_ALIGN>(results[1], src, ub.put<uint8_t>(kept), ub.scratch(), 0.8F,
                                                       {3, 24, 24});
        DropOut(results[2], src, ub.put<uint8_t>(bits), 0.8F, {3, 24, 3});
        DropOut<float, true, DROPOUT_MODE_BIT_MISALIGN>(results[3], src, ub.put<uint8_t>(bits, 3, 32), 0.8F,
                                                        {3, 24, 32});
        for (const auto& result : results) {
            EXPECT_TRUE(are_near(take(result, 72),
                                 tabulate(72, [&](size_t at) { return kept[at] != 0 ? x[at] / 0.8 : 0; }), 1e-6));
        }
    });
}

TEST(Select, TakesTheSecondSourceWhereTheMaskIsSet) {
    run_on_both([](Ub& ub) {
        const Values x = ub.random<half>(32, -9, 9);
        const Values mask = ub.random<int16_t>(32, -2, 2);
        const auto src = ub.put<half>(x);
        const auto dst = ub.make<half>(32);
        SelectWithBytesMask(dst, src, half{7}, ub.put<bool>(mask, 16, 32), ub.scratch(), {2, 16, 32});
        EXPECT_TRUE(are_near(take(dst, 32), tabulate(32, [&](size_t at) { return mask[at] != 0 ? 7 : x[at]; })));
        Select(src, half{-kInfinity}, src, ub.put<int16_t>(mask), ub.scratch(), {2, 16, 16});
        EXPECT_TRUE(
            are_near(take(src, 32), tabulate(32, [&](size_t at) { return mask[at] != 0 ? x[at] : -kInfinity; })));
    });
}

TEST(Select, HidesUnwrittenElementsThatItReplaces) {
    run_on_both([](Ub& ub) {
        const auto src = ub.put<float>({1, 2, 3}, 3, 8);
        Select(src, src, 0, ub.put<uint8_t>({0, 0, 0, 1, 1, 1, 1, 1}), ub.scratch(), {1, 8, 32});
        EXPECT_TRUE(are_near(take(src, 8), {1, 2, 3, 0, 0, 0, 0, 0}));
    });
}

TEST(Arange, CountsInSteps) {
    run_on_both([](Ub& ub) {
        const auto floats = ub.make<float>(131);
        Arange(floats, -1.25F, 0.1F, 131);
        EXPECT_TRUE(are_near(take(floats, 131), tabulate(131, [](size_t at) { return -1.25 + 0.1 * at; }), 1e-6));
        const auto halves = ub.make<half>(3);
        Arange(halves, 65000, 256, 3);
        EXPECT_TRUE(are_near(take(halves, 3), {64992, 65248, 65504}));
        const auto integers = ub.make<int32_t>(3);
        ArithProgression(integers, INT32_MAX - 7, 5, 3);
        EXPECT_TRUE(are_near(take(integers, 3), {INT32_MAX - 7, INT32_MAX - 2, INT32_MIN + 2}));
    });
}

TEST(Arange, EightElementsOrFewerMayStartAnywhereOnThe910B) {
    for (const int count : {8, 9}) {
        Rig rig(ascend_910b(), {.observe = true});
        const Outcome outcome =
            rig.run([&] { Arange(LocalTensor<int32_t>(TPosition::VECCALC, 0, 16)[2], 5, 3, count); });
        EXPECT_EQ(outcome.rules(), count == 8 ? "" : "misaligned");
    }
}

// The known answers are Random123's.
TEST(PhiloxRandom, GivesTheKnownAnswers) {
    run_on_950([](Ub& ub) {
        const auto words = ub.make<uint32_t>(16);
        PhiloxRandom<10>(words, {0xa4093822, 0x299f31d0}, {0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 3);
        EXPECT_TRUE(are_near(take(words, 3), {0xd16cfe09, 0x94fdcceb, 0x5001e420}));
        PhiloxRandom(words, {0, 0}, {0, 0, 0, 0}, 4);
        EXPECT_TRUE(are_near(take(words, 4), {0x5f6fb709, 0x0d893f64, 0x4f121f81, 0x4f730a48}));

        // The second row starts where the counter has wrapped round to 0.
        PhiloxRandom<10>(words, {0, 0}, {~2U, ~0U, ~0U, ~0U}, {12, 2, 4});
        EXPECT_TRUE(are_near(take(words[4], 4), {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
        const auto floats = ub.make<float>(1);
        PhiloxRandom<10>(floats, {0, 0}, {0, 0, 0, 0}, 1);
        EXPECT_TRUE(are_near(take(floats, 1), {0x27e8d5 / double{1 << 23}}));
    });
}

}  // namespace
}  // namespace ascrig::test
