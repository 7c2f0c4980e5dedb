// The number types and utilities, as a kernel's scalar program uses them.
#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <sstream>

#include "kernel_operator.h"

// A kernel's own helpers must win over those of the namespace that it uses.
template <class T, class U>
constexpr T CeilDiv(T /*value*/, U /*unit*/) {
    return -1;
}
template <class T>
constexpr T CeilAlign(const T& /*value*/, const T& /*unit*/) {
    return -2;
}
constexpr int64_t AlignUp(int64_t /*value*/, int64_t /*unit*/) { return -3; }

using namespace AscendC;

static_assert(CeilDiv(7, 2) == -1 && CeilAlign(7, 2) == -2 && AlignUp(7L, 2L) == -3);
static_assert(AscendC::CeilDiv(7, 2U) == 4 && DivCeil(UINT32_MAX, 2) == 1U << 31 && Ceil(7, 0) == 0);
static_assert(AscendC::AlignUp(33, ONE_BLK_SIZE) == 64 && AscendC::CeilAlign(32, 32) == 32);
static_assert(CeilDivision(INT32_MAX, 2) == 1 << 30 && CeilDivision(5, 0) == 0);

static_assert(std::is_trivial_v<half> && std::is_trivial_v<complex32> && std::is_trivial_v<hifloat8_t>);
static_assert(sizeof(half) == 2 && sizeof(complex32) == 4 && sizeof(int4b_t) == 1 && sizeof(fp8_e5m2_t) == 1);
static_assert(std::is_same_v<decltype(half() + half()), half> && std::is_same_v<decltype(half() * 2.0F), float>);
static_assert(half(2048) + half(1) + half(1) == 2048 && -half(3) < 0 && half(bfloat16_t(1.5)) == 1.5);
static_assert(int4b_t(-8) == -8 && int4b_t(9) == -7 && complex32(3) == complex32(3, 0));

// The documents' own figures.
static_assert(GetBitCount<1>(0xffff) == 16 && ScalarGetCountOfValue<0>(0xffff) == 48);
static_assert(GetSFFValue<1>(0xff00) == 8 && ScalarGetSFFValue<0>(0xff) == 8 && GetSFFValue<0>(UINT64_MAX) == -1);
static_assert(CountLeadingZero(0xffff) == 48 && ScalarCountLeadingZero(0) == 64);
static_assert(CountBitsCntSameAsSignBit(1) == 62 && CountBitsCntSameAsSignBit(INT64_MIN) == 0 &&
              CountBitsCntSameAsSignBit(-1) == -1 && CountBitsCntSameAsSignBit(0x00f0000000000000) == 7);
static_assert(Cast(Cast(3.14159F)) == 3.140625F && ToFloat(ToBfloat16(3.14159F)) == 3.140625F);

static_assert(NumericLimits<half>::Max() == 65504 && NumericLimits<half>::Lowest() == -65504);
static_assert(NumericLimits<half>::Min() == 0x1p-14F && NumericLimits<half>::DeNormMin() == 0x1p-24F);
static_assert(NumericLimits<bfloat16_t>::SignalingNaN().bits() == 0x7fa0 &&
              NumericLimits<half>::QuietNaN().bits() == 0x7e00);
static_assert(NumericLimits<float>::Lowest() == std::numeric_limits<float>::lowest());
static_assert(NumericLimits<float>::NegativeInfinity() == -std::numeric_limits<float>::infinity());
static_assert(NumericLimits<int8_t>::Min() == -128 && NumericLimits<int32_t>::Max() == INT32_MAX);
static_assert(NumericLimits<uint16_t>::Max() == 65535 && NumericLimits<uint16_t>::Lowest() == 0);

static_assert(SupportType<half, float, half>() && !Std::is_one_of_v<int, float, half> && IsSameType<int, int>::value);
static_assert(Std::is_same_v<Conditional<false, int, half>::type, half> && Std::ceil_align(17, Std::Int<16>{}) == 32);
static_assert(Std::max(1, 2) == 2 && Std::min(1.5F, 2.0F) == 1.5F && Std::abs(int8_t{-2}) == 2);
static_assert(Std::tuple_size_v<const Std::tuple<int, half>> == 2 && Std::is_tuple_v<Std::tuple<>>);
static_assert(Std::get<1>(Std::make_tuple(1, Std::Int<4>{})) == 4);

namespace {

TEST(Half, TakesTheOperatorsOfABuiltInType) {
    half value = 1;
    value += half(2);
    value *= 2;
    value -= 0.5F;
    value /= 0.5;
    EXPECT_EQ(value++, 11);
    EXPECT_EQ(--value, 11);
    EXPECT_EQ(value > 0 ? -value : half(0), -11);
    float sum = 1;
    sum += value;
    EXPECT_EQ(std::sqrt(sum + bfloat16_t(4)), 4);
    EXPECT_EQ((std::ostringstream() << half(0.1)).str(), "0.0999756");
}

TEST(Half, IsReachedThroughVolatilePointers) {
    uint16_t memory[] = {0x3c00, 0, 0};
    auto* const values = reinterpret_cast<volatile half*>(memory);
    const half first = values[0];
    values[1] = first + first;
    values[2] = values[1];
    values[2] += 1;
    EXPECT_EQ(memory[2], 0x4200);
    EXPECT_EQ(values[1] * 2.0F, 4);
}

TEST(NarrowFloats, ConvertToAndFromFloat) {
    EXPECT_EQ(Cast(hifloat8_t::from_bits(0b00101110)), 14);
    EXPECT_EQ(ToFloat(fp8_e4m3fn_t(-450)), -448);
    EXPECT_EQ(Cast(fp4x2_e2m1_t::from_bits(0x7d)), -3);
    EXPECT_EQ(fp8_e8m0_t(13.0).bits(), 130);
    EXPECT_EQ(ToFloat(fp8_e8m0_t::from_bits(0)), 0x1p-127F);
}

TEST(Std, RootOfAnIntegerIsExact) {
    constexpr int64_t kRoot = 3037000499;
    EXPECT_EQ(Std::sqrt(kRoot * kRoot), kRoot);
    EXPECT_EQ(Std::sqrt(kRoot * kRoot - 1), kRoot - 1);
    EXPECT_EQ(Std::sqrt(6.25F), 2.5F);
}

TEST(Std, TuplesConvertAssignAndUnpack) {
    Std::tuple<uint32_t, float, int4b_t> converted = Std::make_tuple(22, 3.5, 1);
    Std::get<2>(converted) = -3;
    Std::tuple<uint32_t, float, int4b_t> copy;
    copy = converted;
    const auto [first, second, third] = copy;
    EXPECT_EQ(first + second + third, 22.5);

    int a = 0;
    int b = 0;
    Std::tie(a, Std::ignore, b) = Std::make_tuple(1, 2, 3);
    EXPECT_EQ(a * 10 + b, 13);
}

}  // namespace
