// The vendor's spellings, the documents' own figures, and the findings for calls that break their rules.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "basic_api/elementwise.h"
#include "support/rig.h"

namespace ascrig::test {
namespace {

using namespace AscendC;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr uint32_t kSlotBytes = 4096;
constexpr BinaryConfig kScalarFirst = {0};

// A tensor in a place of its own, which holds `pattern` over and over.
template <class T>
LocalTensor<T> tensor(uint32_t slot, const std::vector<T>& pattern = {T{}}, uint32_t size = kSlotBytes / sizeof(T)) {
    const LocalTensor<T> result(TPosition::VECCALC, slot * kSlotBytes, size);
    for (uint32_t index = 0; index + pattern.size() <= size; index += pattern.size()) poke(result[index], pattern);
    return result;
}

std::vector<float> floats(const LocalTensor<float>& values, uint64_t count) { return peek<float>(values, count); }

void run_clean(const chip::Chip& chip, const std::function<void()>& kernel) {
    EXPECT_EQ(Rig(chip).run(kernel).text(), "");
}

TEST(Spellings, EachNameReachesItsOperation) {
    run_clean(ascend_950(), [] {
        const auto z = tensor<float>(0);
        const auto x = tensor<float>(1, {-4});
        const auto y = tensor<float>(2, {16});
        using Tensor = const LocalTensor<float>&;
        const std::pair<void (*)(Tensor, Tensor, Tensor, int32_t), float> binary[] = {
            {Add, 12},        {Sub, -20},       {Mul, -64},      {Div, -0.25F},        {Max, 16},
            {Min, -4},        {Prelu, -64},     {AddRelu, 12},   {SubRelu, 0},         {AbsSub, 20},
            {MulAddDst, -62}, {FusedMulAdd, 8}, {MulAddRelu, 8}, {FusedMulAddRelu, 8}, {ExpSub, std::exp(-20.0F)}};
        for (const auto& [api, expected] : binary) {
            z.SetValue(0, 2);
            api(z, x, y, 1);
            EXPECT_FLOAT_EQ(z.GetValue(0), expected);
        }
        const std::pair<void (*)(Tensor, Tensor, int32_t), float> unary[] = {{Abs, 16},
                                                                             {Neg, -16},
                                                                             {Relu, 16},
                                                                             {Sqrt, 4},
                                                                             {Rsqrt, 0.25F},
                                                                             {Reciprocal, 0.0625F},
                                                                             {Exp, std::exp(16.0F)},
                                                                             {Ln, std::log(16.0F)}};
        for (const auto& [api, expected] : unary) {
            api(z, y, 1);
            EXPECT_FLOAT_EQ(z.GetValue(0), expected);
        }
        Adds(z, x, 2, 1);
        Subs(z[8], x, 2.0, 1);
        Muls(z[16], x, 2.0F, 1);
        Divs(z[24], x, 2.0F, 1);
        Maxs(z[32], x, 2.0F, 1);
        Mins(z[40], x, 2.0F, 1);
        LeakyRelu(z[48], x, 0.25F, 1);
        Axpy(z[56], x, 3.0F, 1);
        uint32_t index = 0;
        for (const float expected : {-2, -6, -8, -2, 2, -4, -1, -12}) EXPECT_EQ(z.GetValue(8 * index++), expected);
    });
}

TEST(Spellings, MasksAndTemplateArguments) {
    run_clean(ascend_910b(), [] {
        const auto z = tensor<float>(0);
        const auto x = tensor<float>(1, {1, 2, 3, 4});
        uint64_t odd[2] = {0b1010, 0};
        Add(z, x, x, odd, 1, {1, 1, 1, 8, 8, 8});
        EXPECT_THAT(floats(z, 5), ElementsAre(0, 4, 0, 8, 0));
        Muls<float>(z, x, 3, 1, 1, {});
        Adds<float, float, true>(z[8], x, 1, 2, 1, {1, 1, 8, 8});
        EXPECT_THAT(floats(z, 11), ElementsAre(3, 4, 0, 8, 0, 0, 0, 0, 2, 3, 0));
        SetMaskCount();
        SetVectorMask<float, MaskMode::COUNTER>(0, 3);
        Mul<float, false>(z, x, x, MASK_PLACEHOLDER, 1, BinaryRepeatParams());
        Adds<float, false>(z, z, 1, 1);
        Abs<float, false>(z, z, MASK_PLACEHOLDER_LIST, 1, UnaryRepeatParams());
        EXPECT_THAT(floats(z, 4), ElementsAre(2, 5, 10, 8));
        const LocalTensor<TensorTrait<float>> traited(z.ref());
        Maxs<TensorTrait<float>, float>(traited, traited, 6.0F, 2);
        EXPECT_THAT(floats(z, 3), ElementsAre(6, 6, 10));
    });
}

TEST(Spellings, TheScalarMayComeFirstOrFromATensor) {
    run_clean(ascend_950(), [] {
        const auto z = tensor<float>(0);
        const auto x = tensor<float>(1, {1, 2, 4, 8});
        const auto bits = tensor<uint8_t>(2);
        Subs(z, 10.0F, x, 2);
        EXPECT_THAT(floats(z, 2), ElementsAre(9, 8));
        Divs(z, x, x[1], 2);
        EXPECT_THAT(floats(z, 2), ElementsAre(0.5, 1));
        Divs<BinaryDefaultType, true, kScalarFirst>(z, x[3], x, 2, 1, {1, 1, 8, 8});
        EXPECT_THAT(floats(z, 2), ElementsAre(8, 4));
        Compares<BinaryDefaultType, BinaryDefaultType, true, kScalarFirst>(bits, x[1], x, CMPMODE::LT, 64);
        EXPECT_THAT(peek<uint8_t>(bits, 8), Each(0b11001100));
        Select<BinaryDefaultType, uint8_t, kScalarFirst>(z, bits, x[3], x, SELMODE::VSEL_TENSOR_SCALAR_MODE, 4);
        EXPECT_THAT(floats(z, 4), ElementsAre(1, 2, 8, 8));
    });
}

TEST(Spellings, OperatorsCoverTheWholeTensor) {
    run_clean(ascend_910b(), [] {
        auto z = tensor<float>(0, {0}, 64);
        const auto x = tensor<float>(1, {1, 8}, 64);
        const auto y = tensor<float>(2, {2}, 64);
        z = x * y;
        z = z - y;
        z = z / y;
        z = z + x;
        EXPECT_THAT(floats(z[62], 2), ElementsAre(1, 15));
        auto bits = tensor<uint8_t>(3);
        bits = x >= y;
        EXPECT_THAT(peek<uint8_t>(bits[7], 2), ElementsAre(0xaa, 0));
        auto words = tensor<uint32_t>(4, {0x00ff00ff}, 8);
        words = words | tensor<uint32_t>(5, {0x0f000f00});
        EXPECT_THAT(peek<uint32_t>(words, 8), Each(0x0fff0fffU));
    });
}

TEST(CompareMask, FeedsSelectInEachMode) {
    for (const chip::Chip* chip : {&ascend_910b(), &ascend_950()}) {
        run_clean(*chip, [] {
            const auto z = tensor<float>(0);
            const auto x = tensor<float>(1, {1, 5});
            const auto y = tensor<float>(2, {3});
            const auto bits = tensor<uint8_t>(3, {0xff});
            Compare(x, y, CMPMODE::LT, 60, {});
            GetCmpMask(bits);
            EXPECT_THAT(peek<uint64_t>(bits, 3), ElementsAre(0x0555555555555555U, 0, UINT64_MAX));
            ResetMask();
            Select<float, SELMODE::VSEL_CMPMASK_SPR>(z, x, y, 2, {});
            EXPECT_THAT(floats(z[64], 2), ElementsAre(1, 3));
            SetCmpMask(tensor<float>(4, {7}));
            Select(z, bits, x, 3, {});
            EXPECT_THAT(floats(z[126], 4), ElementsAre(7, 7, 1, 5));
            SetCmpMask(tensor<uint32_t>(4, {static_cast<uint32_t>(bits.GetPhyAddr())}));
            Select<float, SELMODE::VSEL_TENSOR_TENSOR_MODE>(z, x, y, 3, {});
            EXPECT_THAT(floats(z[126], 4), ElementsAre(3, 3, 1, 5));
        });
    }
}

TEST(Compare, The910BIgnoresTheMaskAndHasNanFailEveryComparison) {
    run_clean(ascend_910b(), [] {
        const auto bits = tensor<uint8_t>(0);
        CompareScalar(bits, tensor<float>(1, {1, NAN, 2, 3}), 2, CMPMODE::NE, 1, 1, {});
        EXPECT_THAT(peek<uint64_t>(bits, 2), ElementsAre(0x9999999999999999U, 0));
    });
}

TEST(DocumentedFigures, Shifts) {
    run_clean(ascend_910b(), [] {
        const auto z = tensor<int16_t>(0);
        const auto x = tensor<int16_t>(1, {static_cast<int16_t>(0b1010101010101010), 17});
        ShiftLeft(z, x, 3, 1);
        EXPECT_EQ(static_cast<uint16_t>(z.GetValue(0)), 0b1101010101010000);
        ShiftRight(z, x, 3, 1);
        EXPECT_EQ(static_cast<uint16_t>(z.GetValue(0)), 0b1111010101010101);
        ShiftRight(z, x, 5, 2, 1, {}, true);
        EXPECT_EQ(z.GetValue(1), 1);
    });
}

TEST(DocumentedFigures, Mull) {
    run_clean(ascend_950(), [] {
        const auto low = tensor<int32_t>(0);
        const auto high = tensor<int32_t>(1);
        Mull(low, high, tensor<int32_t>(2, {-2039520159, 95829766}), tensor<int32_t>(3, {-1791575569, -291976917}), 2);
        EXPECT_THAT(peek<int32_t>(low, 3), ElementsAre(-1560359025, 212356098, 0));
        EXPECT_THAT(peek<int32_t>(high, 3), ElementsAre(850752575, -6514620, 0));
    });
}

TEST(DocumentedFigures, BilinearInterpolation) {
    for (const chip::Chip* chip : {&ascend_910b(), &ascend_950()}) {
        run_clean(*chip, [] {
            const auto z = tensor<half>(0);
            const auto x = tensor<half>(1);
            const auto offsets = tensor<uint32_t>(2);
            const auto weights = tensor<half>(3);
            for (uint32_t index = 0; index < 512; ++index) x.SetValue(index, index + 1);
            for (uint32_t index = 0; index < 32; ++index) offsets.SetValue(index, 32 * index);
            for (uint32_t index = 0; index < 32; ++index) weights.SetValue(index, index + 2);
            const auto at = [&](uint32_t index) { return static_cast<float>(z.GetValue(index)); };
            BilinearInterpolation(z, x, offsets, weights, 128, 2, false, 1, 128, 2, tensor<uint8_t>(4));
            EXPECT_THAT((std::vector{at(0), at(1), at(255), at(256)}), ElementsAre(389, 394, 4096, 0));
            BilinearInterpolation(z, x, offsets, weights, 17, 2, true, 16, 256, 1, tensor<uint8_t>(4));
            EXPECT_THAT((std::vector{at(0), at(16), at(256), at(257)}), ElementsAre(1292, 469, 17 * 3 + 145 * 11, 0));
        });
    }
}

TEST(Complex, Arithmetic) {
    run_clean(ascend_950(), [] {
        const auto parts = tensor<float>(0);
        const auto z = parts.ReinterpretCast<complex64>();
        const auto x = tensor<float>(1, {3, 4}).ReinterpretCast<complex64>();
        const auto y = tensor<float>(2, {1, -2}).ReinterpretCast<complex64>();
        Add(z, x, y, 1);
        Sub(z[4], x, y, 1);
        Mul(z[8], x, y, 1);
        Divs(z[12], x, y, 1);
        Abs(parts[32], x, 1);
        EXPECT_THAT(floats(parts, 2), ElementsAre(4, 2));
        EXPECT_THAT(floats(parts[8], 2), ElementsAre(2, 6));
        EXPECT_THAT(floats(parts[16], 2), ElementsAre(11, -2));
        EXPECT_THAT(floats(parts[24], 2), ElementsAre(-1, 2));
        EXPECT_THAT(floats(parts[32], 2), ElementsAre(5, 0));
        const auto narrow = tensor<half>(3, {3, 4});
        Mul(narrow.ReinterpretCast<complex32>(), narrow.ReinterpretCast<complex32>(),
            narrow.ReinterpretCast<complex32>(), 1);
        EXPECT_THAT(peek<half>(narrow, 3), ElementsAre(half(-7), half(24), half(3)));
    });
}

constexpr DivConfig kGradualDiv = {DivAlgo::PRECISION_0ULP_FTZ_FALSE};
constexpr ExpConfig kGradualExp = {ExpAlgo::PRECISION_1ULP_FTZ_FALSE};
constexpr SqrtConfig kFastSqrt = {SqrtAlgo::FAST_INVERSE};

TEST(Algorithms, DecideWhetherThe950KeepsSubnormalNumbers) {
    run_clean(ascend_950(), [] {
        const auto z = tensor<float>(0);
        const auto x = tensor<float>(1, {0x1p-140F, 0x1p127F});
        Div(z, x, tensor<float>(2, {2}), 1);
        EXPECT_EQ(z.GetValue(0), 0);
        Div<float, kGradualDiv>(z, x, tensor<float>(2, {2}), 1);
        EXPECT_EQ(z.GetValue(0), 0x1p-141F);
        Exp<float, true, kGradualExp>(z, tensor<float>(2, {-100}), 1, 1, {});
        EXPECT_FLOAT_EQ(z.GetValue(0) / 0x1p-149F, std::exp(-100.0F) / 0x1p-149F);
        Sqrt<float, kFastSqrt>(z, x, 2);
        EXPECT_THAT(floats(z, 2), ElementsAre(0x1p-70F, 0));
    });
}

struct Case {
    const chip::Chip& chip;
    void (*kernel)();
    const char* rules;
    const char* text;
};

void expect_cases(std::initializer_list<Case> cases) {
    for (const Case& one : cases) {
        const Outcome outcome = Rig(one.chip).run(one.kernel);
        EXPECT_EQ(outcome.rules(), one.rules) << "case " << &one - cases.begin() << "\n" << outcome.text();
        EXPECT_THAT(outcome.text(), HasSubstr(one.text));
    }
}

LocalTensor<float> f(uint32_t slot) { return tensor<float>(slot); }
LocalTensor<half> h(uint32_t slot) { return tensor<half>(slot); }
LocalTensor<int32_t> i(uint32_t slot) { return tensor<int32_t>(slot); }
LocalTensor<uint8_t> u(uint32_t slot) { return tensor<uint8_t>(slot); }

TEST(Findings, WhatAChipLacks) {
    const chip::Chip& older = ascend_910b();
    const chip::Chip& newer = ascend_950();
    expect_cases({
        {older, [] { Div(i(0), i(1), i(2), 8); }, "chip-lacks-type", "Div does not take int32_t"},
        {older, [] { Subs(f(0), f(1), 1, 8); }, "chip-lacks-api", "Subs"},
        {older, [] { Adds(f(0), 1, f(1), 8); }, "chip-lacks-api", "first source"},
        {older, [] { Exp<float, kGradualExp>(f(0), f(1), 8); }, "chip-lacks-api", "config"},
        {older, [] { Compare(u(0), i(1), i(2), CMPMODE::LT, 64); }, "chip-lacks-type", "only with CMPMODE::EQ"},
        {older, [] { And(i(0), i(1), i(2), 8); }, "chip-lacks-type", "warning"},
        {older, [] { Or(i(0), i(1), i(2), 8, 1, {}); }, "chip-lacks-type", "error"},
        {older, [] { Axpy(h(0), f(1), 2, 8); }, "chip-lacks-type", "cannot write half"},
        {newer, [] { Add(u(0), u(1), u(2), 8, 1, {}); }, "chip-lacks-type", "takes a count"},
        {newer, [] { Div<half, kGradualDiv>(h(0), h(1), h(2), 8); }, "chip-lacks-type", "0-ULP"},
        {newer, [] { ShiftRight(i(0), i(1), 1, 8, 1, {}, true); }, "chip-lacks-api", "roundEn"},
    });
}

TEST(Findings, Parameters) {
    const chip::Chip& older = ascend_910b();
    expect_cases({
        {older, [] { Add(f(0), f(1), f(2), -1); }, "parameter-range", "count is -1"},
        {older, [] { Add(f(0), f(1), f(2), 64, 256, {}); }, "parameter-range", "repeatTime is 256"},
        {older, [] { ShiftLeft(i(0), i(1), 33, 8); }, "parameter-range", "scalarValue is 33"},
        {older, [] { Compare(u(0), f(1), f(2), CMPMODE::EQ, 100); }, "parameter-range", "last 36 elements are not"},
        {older, [] { Select(f(0), u(1), f(2), f(3), SELMODE::VSEL_TENSOR_SCALAR_MODE, 8); }, "parameter-range", "both"},
        {older, [] { Abs(f(0), LocalTensor<float>(), 8); }, "wrong-memory", "src was never given"},
        {older, [] { Add(f(0), f(1), f(0), INT32_MAX); }, "out-of-bounds", "Add"},
        {older,
         [] {
             BilinearInterpolation(h(0), h(1), tensor<uint32_t>(2, {1U << 30}), h(3), 128, 1, false, 1, 128, 1, u(4));
         },
         "out-of-bounds", "src0"},
        {older, [] { BilinearInterpolation(h(0), h(1), tensor<uint32_t>(2), h(3), 128, 9, true, 1, 128, 1, u(4)); },
         "scratch-size", "sharedTmpBuffer"},
        {older, [] { Add(f(0), f(1), f(2), 0); }, "", ""},
    });
}

TEST(Findings, Overlap) {
    const chip::Chip& older = ascend_910b();
    expect_cases({
        {older, [] { Add(f(0), f(0), f(0)[512], 512); }, "", ""},
        {older, [] { Add(f(0), f(0), f(0)[32], 32, 8, {}); }, "", ""},
        {older,
         [] {
             Mul(f(0), f(0), f(1), 8, 16, {1, 1, 0, 1, 1, 1});
         },
         "", ""},
        {older,
         [] {
             Add(f(0), f(1), f(0), 64, 4, {1, 1, 1, 0, 8, 0});
         },
         "", ""},
        {older, [] { Compare(u(0), f(0), f(1), CMPMODE::LT, 128); }, "", ""},
        {older,
         [] {
             Add(f(0), f(0), f(1), 64, 4, {1, 1, 1, 0, 0, 8});
         },
         "operand-overlap", "an earlier one wrote"},
        {older, [] { Abs(f(0)[64], f(0), 128); }, "operand-overlap", "src starts 256 bytes before dst"},
        {older, [] { Abs(f(0), f(0)[8], 64); }, "operand-overlap", "warning"},
        {older, [] { Axpy(f(0), h(0), 2, 64); }, "operand-overlap", "error"},
        {ascend_950(), [] { Adds(f(0), f(1), f(0)[3], 8); }, "operand-overlap", "the scalar"},
    });
}

}  // namespace
}  // namespace ascrig::test
