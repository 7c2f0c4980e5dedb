// Cast and its kin as kernels call them: forms, layouts, modes and contracts.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <numeric>
#include <random>

#include "kernel_operator.h"
#include "support/rig.h"

namespace ascrig::test {
namespace {

using namespace AscendC;
using enum RoundMode;
using testing::HasSubstr;
using Floats = std::vector<float>;

constexpr uint32_t kSlotBytes = 16384;

template <class T>
LocalTensor<T> slot(uint32_t index) {
    return {TPosition::VECCALC, index * kSlotBytes, static_cast<uint32_t>(kSlotBytes * 8 / kElementBits<T>)};
}

template <class T>
LocalTensor<T> slot(uint32_t index, const std::vector<T>& values) {
    poke(slot<T>(index), values);
    return slot<T>(index);
}

template <class T>
Floats floats(const LocalTensor<T>& tensor, uint32_t count) {
    const auto* first = reinterpret_cast<const T*>(tensor.GetPhyAddr());
    return {first, first + count};
}

void expect_clean(const chip::Chip& chip, const std::function<void()>& kernel) {
    EXPECT_EQ(Rig(chip).run(kernel).text(), "");
}

TEST(Cast, RoundsAsTheDocumentsShow) {
    expect_clean(ascend_910b(), [] {
        const auto src = slot<half>(0, {1.4, 1.5, 2.5, 2.6, -1.5});
        const std::pair<RoundMode, Floats> cases[] = {{CAST_RINT, {1, 2, 2, 3, -2}},
                                                      {CAST_FLOOR, {1, 1, 2, 2, -2}},
                                                      {CAST_CEIL, {2, 2, 3, 3, -1}},
                                                      {CAST_ROUND, {1, 2, 3, 3, -2}},
                                                      {CAST_TRUNC, {1, 1, 2, 2, -1}}};
        for (const auto& [mode, expected] : cases) {
            Cast(slot<int32_t>(1), src, mode, 5);
            EXPECT_EQ(floats(slot<int32_t>(1), 5), expected);
        }
        EXPECT_EQ((Cast<float, half, CAST_ODD>(3.14159F)), 3.142578125F);
        EXPECT_EQ((ScalarCast<float, int32_t, CAST_ROUND>(-2.5F)), -3);
    });
}

TEST(Cast, FollowsMasksAndStrides) {
    expect_clean(ascend_910b(), [] {
        std::mt19937_64 random(1);
        std::vector<half> values(2048);
        std::iota(values.begin(), values.end(), half(0));
        const auto src = slot(0, values);
        for (int trial = 0; trial < 50; ++trial) {
            Floats expected(2048, -1);
            const auto dst = slot(1, expected);
            const uint64_t mask[2] = {trial % 4 == 0 ? UINT64_MAX : random(), 0};
            const UnaryRepeatParams strides(1 + random() % 2, random() % 3, 16 + random() % 9, random() % 9);
            const unsigned repeats = random() % 6;
            Cast(dst, src, CAST_NONE, mask, repeats, strides);
            for (unsigned lane = 0; lane < 64 * repeats; ++lane) {
                const unsigned repeat = lane / 64;
                const unsigned index = lane % 64;
                if ((mask[0] >> index & 1) == 0) continue;
                expected[(repeat * strides.dstRepStride + index / 8 * strides.dstBlkStride) * 8 + index % 8] =
                    values[(repeat * strides.srcRepStride + index / 16 * strides.srcBlkStride) * 16 + index % 16];
            }
            EXPECT_EQ(floats(dst, 2048), expected) << trial;
        }
        SetMaskCount();
        SetVectorMask<float, MaskMode::COUNTER>(70);
        Cast<float, half, false>(slot(1, Floats(71, -1)), src, CAST_NONE, MASK_PLACEHOLDER, 1, {1, 1, 8, 4});
        EXPECT_EQ(floats(slot<float>(1)[69], 2), (Floats{69, -1}));
    });
}

TEST(Cast, PacksFourBitElementsLowNibbleFirst) {
    expect_clean(ascend_910b(), [] {
        const auto packed = slot<uint8_t>(1, {0xaa, 0xaa, 0xaa}).ReinterpretCast<int4b_t>();
        const uint64_t mask[2] = {0b110011, 0};
        Cast(packed, slot<half>(0, {1, -2, 0, 0, 100, -100}), CAST_RINT, mask, 1, {1, 1, 2, 8});
        EXPECT_EQ(peek<uint8_t>(packed, 3), (std::vector<uint8_t>{0xe1, 0xaa, 0x87}));
        Cast(slot<half>(2), packed, CAST_NONE, 6);
        EXPECT_EQ(floats(slot<half>(2), 6), (Floats{1, -2, -6, -6, 7, -8}));
    });
}

TEST(Cast, WorksInPlaceWhereTheDeviceDoes) {
    expect_clean(ascend_910b(), [] {
        Floats values(512);
        std::iota(values.begin(), values.end(), 0.0F);
        const auto wide = slot(0, values);
        const auto narrow = wide.ReinterpretCast<half>();
        Cast(narrow, wide, CAST_NONE, 512);
        EXPECT_EQ(floats(narrow, 512), values);
        Cast(wide, narrow, CAST_NONE, 64);
        EXPECT_EQ(floats(wide, 64), Floats(values.begin(), values.begin() + 64));
        poke(narrow[512], std::vector<half>(values.begin(), values.end()));
        Cast(wide, narrow[512], CAST_NONE, 512);
        EXPECT_EQ(floats(wide, 512), values);
    });
}

TEST(Cast, TakesTheNewerChipsTypes) {
    expect_clean(ascend_950(), [] {
        Cast(slot<complex64>(1), slot<complex32>(0, {{1, 2}, {3, -4}}), CAST_NONE, 2);
        EXPECT_EQ(floats(slot<float>(1), 4), (Floats{1, 2, 3, -4}));
        Cast(slot<hifloat8_t>(2), slot<float>(0, {14, 17, -1e9}), CAST_ROUND, 3);
        EXPECT_EQ(floats(slot<hifloat8_t>(2), 3), (Floats{14, 16, -INFINITY}));
        Truncate<half, CAST_FLOOR>(slot<half>(1), slot<half>(0, {-37.06, 64.2}), 2);
        EXPECT_EQ(floats(slot<half>(1), 2), (Floats{-38, 64}));
        NumericLimits<half>::Lowest(slot<half>(1), 1);
        EXPECT_EQ(floats(slot<half>(1), 2), (Floats{-65504, 64}));
    });
}

TEST(Cast, LosesNegativeZeroOnTheOlderChipAlone) {
    for (const chip::Chip* chip : {&ascend_910b(), &ascend_950()}) {
        expect_clean(*chip, [&] {
            Cast(slot<float>(1), slot<float>(0, {-0.0F}), CAST_RINT, 1);
            EXPECT_EQ(std::signbit(floats(slot<float>(1), 1)[0]), chip == &ascend_950());
        });
    }
}

TEST(Saturation, FollowsTheFlags) {
    expect_clean(ascend_910b(), [] {
        EXPECT_FALSE(GetSaturationFlag<SaturationMode::FLOAT>());
        EXPECT_TRUE(GetSaturationFlag<SaturationMode::CAST>());
        Cast(slot<half>(1), slot<float>(0, {1e6}), CAST_NONE, 1);
        EXPECT_EQ(floats(slot<half>(1), 1), Floats{INFINITY});
        SetSaturationFlag<SaturationMode::FLOAT>(true);
        EXPECT_EQ((GetCtrlSpr<48, 48>()), 0);
        Cast(slot<half>(1), slot<float>(0, {1e6, -INFINITY, NAN}), CAST_NONE, 3);
        EXPECT_EQ(floats(slot<half>(1), 3), (Floats{65504, -65504, 0}));
        AscendCUtils::SetOverflow(1);
        EXPECT_FALSE(GetSaturationFlag<SaturationMode::FLOAT>());
        SetSaturationFlag<SaturationMode::CAST>(false);
        Cast(slot<uint8_t>(1), slot<half>(0, {257, INFINITY}), CAST_RINT, 2);
        EXPECT_EQ(floats(slot<uint8_t>(1), 2), (Floats{1, 255}));
    });
}

TEST(Saturation, FollowsTheControlRegister) {
    expect_clean(ascend_950(), [] {
        const auto src = slot<float>(0, {1000, NAN});
        const auto to_float8 = [&] {
            Cast(slot<fp8_e4m3fn_t>(1), src, CAST_RINT, 2);
            return peek<uint8_t>(slot<uint8_t>(1), 2);
        };
        EXPECT_THAT(to_float8(), testing::ElementsAre(0x7f, 0x7f));
        ResetCtrlSpr<48, 48>();
        EXPECT_THAT(to_float8(), testing::ElementsAre(0x7e, 0));
        SetCtrlSpr<50, 50>(1);
        EXPECT_THAT(to_float8(), testing::ElementsAre(0x7e, 0x7f));

        SetCtrlSpr<59, 59>(1);
        Cast(slot<uint8_t>(1), slot<int16_t>(2, {-1}), CAST_NONE, 1);
        Cast(slot<uint32_t>(3), slot<int16_t>(2), CAST_NONE, 1);
        EXPECT_EQ(floats(slot<uint8_t>(1), 1), Floats{255});
        EXPECT_EQ(floats(slot<uint32_t>(3), 1), Floats{0});
    });
}

TEST(ControlRegister, OutlivesInitSocStateAsFarAsEachChipSays) {
    for (const chip::Chip* chip : {&ascend_910b(), &ascend_950()}) {
        expect_clean(*chip, [&] {
            SetCtrlSpr<48, 48>(0);
            SetDeqScale(half(2));
            InitSocState();
            Cast(slot<half>(1), slot<int32_t>(0, {3, 100000}), CAST_NONE, 2);
            EXPECT_EQ(floats(slot<half>(1), 2), (Floats{chip == &ascend_950() ? 3.0F : 6.0F, 65504}));
        });
    }
}

TEST(ControlRegister, HoldsTheAtomicMode) {
    Rig rig(ascend_950());
    float* const total = rig.upload(Floats(8, 5));
    const Outcome outcome = rig.run([&] {
        SetAtomicMax<half>();
        EXPECT_EQ((GetCtrlSpr<6, 10>()), 0b01'010);
        SetCtrlSpr<6, 10>(0b00'001);
        GlobalTensor<float> global;
        global.SetGlobalBuffer(total);
        DataCopy(global, slot(0, Floats(8, 1)), 8);
        ResetCtrlSpr<6, 8>();
    });
    EXPECT_EQ(outcome.text(), "");
    EXPECT_EQ(total[7], 6);
}

TEST(Dequantisation, RoundsTheExactProductOnce) {
    expect_clean(ascend_910b(), [] {
        // The second is just above a tie, and a float would round it to the tie.
        const auto src = slot<int32_t>(0, {3 << 20, (2049 << 19) + 1, -(5 << 20)});
        const auto dst = slot<half>(1);
        SetDeqScale(half(0x1p-19));
        Cast(dst, src, CAST_NONE, 3);
        EXPECT_EQ(floats(dst, 3), (Floats{6, 2050, -10}));
        CastDeq(slot<half>(2), src, 3);
        EXPECT_EQ(floats(slot<half>(2), 3), (Floats{6, 2050, -10}));
        const auto other = slot<int32_t>(3, {1 << 19, -1, 0});
        AddDeqRelu(dst, src, other, 3, 1, {1, 1, 1, 4, 8, 8});
        EXPECT_EQ(floats(dst, 3), (Floats{7, 2048, 0}));
        AddDeqRelu<false>(dst, other, other, MASK_PLACEHOLDER, 1, {});
        EXPECT_EQ(floats(dst, 3), (Floats{2, 0, 0}));
    });
}

TEST(CastDequant, FillsHalfOfEachBlock) {
    expect_clean(ascend_910b(), [] {
        std::vector<int16_t> values(150);
        std::iota(values.begin(), values.end(), 0);
        const auto src = slot(0, values);
        const auto dst = slot(1, std::vector<int8_t>(320, -99));
        SetDeqScale(2.0005F, -50, true);  // the scale keeps 10 bits of its mantissa
        CastDequant<int8_t, int16_t, false, false>(dst, src, 150);

        VdeqInfo table;
        for (int entry = 0; entry < 16; ++entry) table.vdeqOffset[entry] = entry;
        SetDeqScale(slot<uint64_t>(2), table);
        CastDequant(dst.ReinterpretCast<uint8_t>(), src, 20, 1, {1, 1, 8, 8});

        Floats expected(320, -99);
        for (int lane = 0; lane < 150; ++lane) expected[lane / 16 * 32 + lane % 16] = std::min(2 * lane - 50, 127);
        for (int lane = 0; lane < 20; ++lane) expected[lane / 16 * 32 + 16 + lane % 16] = lane % 16;
        EXPECT_EQ(floats(dst, 320), expected);
    });
}

TEST(Compounds, ComputeAndThenCast) {
    expect_clean(ascend_950(), [] {
        const auto a = slot<half>(0, {1, 2, 3, 100, NAN});
        const auto b = slot<half>(1, {0.5, 0.5, -4, 100, 1});
        const auto bytes = slot<int8_t>(2);
        AddReluCast(bytes, a, b, 5);
        EXPECT_EQ(floats(bytes, 5), (Floats{2, 2, 0, 127, 0}));
        SubReluCast(bytes, a, b, 5, 1, {1, 1, 1, 4, 8, 8});
        EXPECT_EQ(floats(bytes, 5), (Floats{0, 2, 7, 0, 0}));
        MulCast(bytes, a, b, 5);
        EXPECT_EQ(floats(bytes, 5), (Floats{0, 1, -12, 127, 0}));

        const auto extremes = slot<int16_t>(0, {INT16_MAX, INT16_MIN});
        AddReluCast(bytes, extremes, extremes, 2);
        EXPECT_EQ(floats(bytes, 2), (Floats{127, 0}));
        MulCast(slot<int32_t>(2), slot<int64_t>(0, {-3, 1 << 20}), slot<int64_t>(0), 2);
        EXPECT_EQ(peek<int32_t>(slot<int32_t>(2), 2), (std::vector<int32_t>{9, INT32_MAX}));

        static constexpr BinaryConfig kScalarFirst = {0};
        const auto values = slot<float>(0, {1024.5, 2});
        const auto halves = slot<half>(2);
        MulsCast(halves, -2.0F, values, 2);
        EXPECT_EQ(floats(halves, 2), (Floats{-2050, -4}));
        MulsCast<BinaryDefaultType, BinaryDefaultType, kScalarFirst>(halves, values[1], values, 2);
        EXPECT_EQ(floats(halves, 2), (Floats{2050, 4}));
    });
}

TEST(Contracts, NameTheFaultAndTheRemedy) {
    struct Case {
        const chip::Chip& chip;
        void (*kernel)();
        const char* rule;
        const char* text;
    };
    const Case cases[] = {
        {ascend_910b(), [] { Cast(slot<int8_t>(1), slot<float>(0), CAST_RINT, 8); }, "chip-lacks-type",
         "it converts float to int16_t, int32_t, int64_t, half, bfloat16_t, float"},
        {ascend_910b(), [] { Cast(slot<bfloat16_t>(1), slot<half>(0), CAST_RINT, 8); }, "chip-lacks-type",
         "half to bfloat16_t"},
        {ascend_910b(), [] { MulCast(slot<half>(1), slot<half>(0), slot<half>(0), 8); }, "chip-lacks-type",
         "int8_t, uint8_t"},
        {ascend_950(), [] { Cast(slot<float>(1), slot<double>(0), CAST_RINT, 8, 1, {}); }, "chip-lacks-type",
         "pass a count"},
        {ascend_910b(), [] { Truncate<float, CAST_RINT>(slot<float>(1), slot<float>(0), 8); }, "chip-lacks-api",
         "Truncate"},
        {ascend_910b(), [] { SetCtrlSpr<60, 60>(0); }, "chip-lacks-api", "SetCtrlSpr<60, 60>"},
        {ascend_950(), [] { SetSaturationFlag<SaturationMode::CAST>(true); }, "chip-lacks-api", "SetSaturationFlag"},
        {ascend_950(), [] { SetCtrlSpr<48, 48>(2); }, "parameter-range", "value is 2"},
        {ascend_910b(), [] { Cast(slot<float>(1), slot<half>(0), CAST_RINT, 8); }, "parameter-range", "use CAST_NONE"},
        {ascend_910b(), [] { Cast(slot<bfloat16_t>(1), slot<float>(0), CAST_NONE, 8); }, "parameter-range", "warning"},
        {ascend_910b(), [] { Cast(slot<half>(1), slot<half>(0).ReinterpretCast<int4b_t>(), RoundMode{9}, 8); },
         "parameter-range", "roundMode is 9"},
        {ascend_910b(), [] { Cast(slot<int4b_t>(1), slot<half>(0), CAST_RINT, 7); }, "parameter-range",
         "splits a byte"},
        {ascend_910b(), [] { Cast(slot<int4b_t>(1), slot<half>(0), CAST_RINT, 7, 2, {}); }, "parameter-range",
         "splits a byte"},
        {ascend_910b(), [] { Cast(slot<float>(0), slot<half>(0), CAST_NONE, 65); }, "operand-overlap",
         "before they are read"},
        {ascend_910b(), [] { Cast(slot<half>(1), slot<int32_t>(0), CAST_NONE, 8); }, "dequant-scale", "never called"},
        {ascend_910b(),
         [] { SetDeqScale(1, 0, true), CastDequant<uint8_t, int16_t, false>(slot<uint8_t>(1), slot<int16_t>(0), 8); },
         "dequant-scale", "signMode is true"},
        {ascend_910b(), [] { SetDeqScale(1, 0, true), CastDequant(slot<int8_t>(1), slot<int16_t>(0), 8); },
         "dequant-scale", "SetDeqScale(LocalTensor, VdeqInfo)"},
        {ascend_910b(),
         [] { SetDeqScale(1, 0, true), CastDequant<int8_t, int16_t, false>(slot<int8_t>(11), slot<int16_t>(0), 8200); },
         "out-of-bounds", "dst"},
        {ascend_910b(), [] { Cast(slot<float>(1), slot<half>(0), CAST_NONE, UINT32_MAX); }, "out-of-bounds", "Cast"},
    };
    for (const Case& test : cases) {
        const Outcome outcome = Rig(test.chip).run(test.kernel);
        EXPECT_EQ(outcome.rules(), test.rule) << test.text;
        EXPECT_THAT(outcome.text(), HasSubstr(test.text));
    }
}

}  // namespace
}  // namespace ascrig::test
