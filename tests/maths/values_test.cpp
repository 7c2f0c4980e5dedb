// The library's maths against loops in double precision, at edge values and odd lengths.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <random>

#include "support/kernels.h"
#include "support/rig.h"
#include "support/simd.h"

namespace ascrig::test {
namespace {

using namespace AscendC;

constexpr double kInf = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr uint32_t kRoom = 1024;
constexpr uint32_t kLengths[] = {1, 7, 255, 257, 1001};
constexpr double kEdges[] = {0,  -0.0, 1,    -1,   0.5,   -0.5,  1.5,    -2.5, 2,     -3,   1e-7,  -1e-4, 0.999,
                             11, -17,  88.5, -104, 1e-40, 65504, -65504, 1e20, -3e38, kInf, -kInf, kNan};

// Three sources: every pair of edge values, and then values of all sizes.
template <class T>
std::vector<T> samples(unsigned source) {
    std::mt19937 random(source);
    std::vector<T> values(kRoom);
    constexpr size_t kCount = std::size(kEdges);
    for (size_t i = 0; i < kRoom; ++i) {
        const size_t edge[] = {i % kCount, i / kCount, i * 7 % (kCount - 2)};
        const double any = std::uniform_real_distribution(-1.0, 1.0)(random) * (1 << random() % 5);
        values[i] = static_cast<T>(i < kCount * kCount ? kEdges[edge[source]] : any);
    }
    return values;
}

template <class T>
struct Operands {
    LocalTensor<T> dst = local<T>(0, kRoom);
    LocalTensor<T> x = local<T>(8 * kRoom, kRoom);
    LocalTensor<T> y = local<T>(16 * kRoom, kRoom);
    LocalTensor<T> z = local<T>(24 * kRoom, kRoom);
    LocalTensor<T> spare = local<T>(32 * kRoom, kRoom);
    LocalTensor<uint8_t> tmp = local<uint8_t>(40 * kRoom, 8 * kRoom);
    uint32_t n = kRoom;
};

template <class T>
struct Case {
    const char* name;
    void (*call)(const Operands<T>&);
    double (*reference)(double, double, double);
    double ulps;
    double floor = 0;  // an error that is allowed whatever the result's size
};

double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }
double gelu(double x) { return x * sigmoid(std::sqrt(8 / std::numbers::pi) * (x + 0.044715 * x * x * x)); }
double clamp(double x, double least, double most) { return std::isnan(x) ? x : std::min(std::max(x, least), most); }

double faster_gelu_v2(double x) {
    const double bend = -0.1444 * std::pow(std::min(std::abs(0.7071 * x), 1.769) - 1.769, 2) + 0.5;
    return x * (std::copysign(1, x) * bend + 0.5);
}

// By its definition: a slope of lgamma, away from the poles.
double digamma(double x) {
    if (x == 0) return std::copysign(kInf, -x);
    if (x < 0 && x == std::floor(x)) return kNan;
    if (x > 1e6) return std::log(x);
    const long double step = 1e-6L * (x > 0 ? x : std::abs(x - std::round(x)));
    return static_cast<double>((std::lgamma(x + step) - std::lgamma(x - step)) / (2 * step));
}

double four_terms_of_exp(double x) {
    const double rest = x - std::floor(x);
    return std::isinf(x) ? std::exp(x)
                         : std::exp(std::floor(x)) * (1 + rest + rest * rest / 2 + rest * rest * rest / 6);
}

#define CASE(call, reference, ...)                                                                                     \
    {                                                                                                                  \
#call, [](const Operands <T>& o) { call; }, [](double x, [[maybe_unused]] double y, [[maybe_unused]] double z) \
                                                         -> double { return reference; }, __VA_ARGS__                  \
    }

TEST(Erf, IsWithinOneUlpAllAlongItsPolynomial) {
    constexpr uint32_t kCount = 16384;
    std::vector<float> x(kCount);
    for (uint32_t i = 0; i < kCount; ++i) x[i] = 4.5F * (static_cast<float>(i) / kCount * 2 - 1);
    std::vector<float> result;
    Rig().run([&] {
        poke(local<float>(0, kCount), x);
        Erf(local<float>(4 * kCount, kCount), local<float>(0, kCount), kCount);
        result = peek<float>(local<float>(4 * kCount, kCount), kCount);
    });
    ASSERT_EQ(result.size(), kCount);
    for (uint32_t i = 0; i < kCount; ++i) {
        const double exact = std::erf(double{x[i]});
        ASSERT_NEAR(result[i], exact, 0x1p-23 * std::abs(exact)) << x[i];
        ASSERT_LE(std::abs(result[i]), 1);
    }
}

template <class T>
std::vector<Case<T>> cases_of_both_chips() {
    return {
        CASE(Acos(o.dst, o.x, o.tmp, o.n), std::acos(x), 1), CASE(Acosh(o.dst, o.x, o.n), std::acosh(x), 2),
            CASE(Asin(o.dst, o.x, o.n), std::asin(x), 1), CASE(Asinh(o.dst, o.x, o.n), std::asinh(x), 2),
            CASE(Atan(o.dst, o.x, o.n), std::atan(x), 1), CASE(Atanh(o.dst, o.x, o.n), std::atanh(x), 1),
            CASE(Adds(o.dst, o.y, T(0), o.n); Axpy(o.dst, o.x, T(0.25), o.tmp, o.n), x * 0.25 + y, 1),
            CASE(Ceil(o.dst, o.x, o.n), std::ceil(x), 0),
            CASE(ClampMax(o.dst, o.x, o.tmp, T(0.5), o.n), clamp(x, -kInf, 0.5), 0),
            CASE(ClampMin(o.dst, o.x, T(0.5), o.n), clamp(x, 0.5, kInf), 0), CASE(Cos(o.dst, o.x, o.n), std::cos(x), 1),
            CASE(Cosh(o.dst, o.x, o.n), std::cosh(x), 2), CASE(Digamma(o.dst, o.x, o.n), digamma(x), 2, 1e-7),
            CASE(Erf(o.dst, o.x, o.n), std::erf(x), 1), CASE(Erfc(o.dst, o.x, o.n), std::erfc(x), 3),
            CASE((Exp<T, 0>(o.dst, o.x, o.n)), std::exp(x), 1),
            CASE((Exp<T, 4>(o.dst, o.x, o.tmp, o.n)), four_terms_of_exp(x), 1),
            CASE((Exp<T, 15>(o.dst, o.x, o.n)), std::exp(x), 1), CASE(Floor(o.dst, o.x, o.n), std::floor(x), 0),
            CASE(Fmod(o.dst, o.x, o.y, o.n), std::fmod(x, y), 0), CASE(Frac(o.dst, o.x, o.n), std::fmod(x, 1), 0),
            CASE(Lgamma(o.dst, o.x, o.n), std::lgamma(x), 1), CASE(Log(o.dst, o.x, o.n), std::log(x), 1),
            CASE(Log10(o.dst, o.x, o.n), std::log10(x), 1), CASE(Log2(o.dst, o.x, o.n), std::log2(x), 1),
            CASE(Power(o.dst, o.x, o.y, o.n), std::pow(x, y), 1),
            CASE(Power(o.dst, o.x, T(3), o.tmp, o.n), x * x * x, 1),
            CASE(Power(o.dst, T(2), o.x, o.n), std::exp2(x), 1),
            CASE(Round(o.dst, o.x, o.n), x - (std::isinf(x) ? 0 : std::remainder(x, 1)), 0),
            CASE(Sign(o.dst, o.x, o.n), (x > 0) - (x < 0), 0), CASE(Sin(o.dst, o.x, o.n), std::sin(x), 1),
            CASE(Sinh(o.dst, o.x, o.n), std::sinh(x), 2), CASE(Tan(o.dst, o.x, o.n), std::tan(x), 1),
            CASE(Tanh(o.dst, o.x, o.n), std::tanh(x), 1), CASE(Trunc(o.dst, o.x, o.n), std::trunc(x), 0),

            // Far out in a tail, the rounding of the exponent's argument shows; and a float's e^x overflows.
            CASE(FasterGelu(o.dst, o.x, o.n), x * sigmoid(1.702 * x), 4, 1e-7),
            CASE(FasterGeluV2(o.dst, o.x, o.n), faster_gelu_v2(x), 4, 1e-7),
            CASE(Gelu(o.dst, o.x, o.tmp, o.n), gelu(x), 4, 1e-7),
            CASE(GeGLU(o.dst, o.x, o.y, o.n), x * static_cast<float>(gelu(y)), 8, 1e-6),
            CASE(ReGlu(o.dst, o.x, o.y, o.n), x * std::max(y, 0.0), 1),
            CASE(Sigmoid(o.dst, o.x, o.n), sigmoid(x), 3, 1e-38), CASE(Silu(o.dst, o.x, o.n), x * sigmoid(x), 3, 1e-36),
            CASE(SwiGLU(o.dst, o.x, o.y, 0.5F, o.n), x * static_cast<float>(y * sigmoid(0.5 * y)), 4),
            CASE(Swish(o.dst, o.x, o.n, T(2)), x * sigmoid(2 * x), 3, 1e-36),
    };
}

template <class T>
std::vector<Case<T>> cases_with_bfloat16() {
    return {
        CASE(Clamp(o.dst, o.x, o.y, o.z, o.n), clamp(x, y, z), 0),
        CASE(Clamp(o.dst, o.x, T(-1), o.z, o.n), clamp(x, -1, z), 0),
        CASE(Clamp(o.dst, o.x, T(2), T(1), o.n), std::isnan(x) ? x : 1, 0),
        CASE(Hypot(o.dst, o.x, o.y, o.n), std::hypot(x, y), 1),
        CASE(IsFinite(o.dst, o.x, o.n), std::isfinite(x), 0),
        CASE(Power(o.dst, o.x, o.y, o.tmp, o.n), std::pow(x, y), 1),
        CASE(ReGlu(o.dst, o.x, o.y, o.tmp, o.n), x * std::max(y, 0.0), 1),
    };
}

template <class T>
std::vector<Case<T>> cases_of_the_950() {
    return {
        CASE(Fma(o.dst, o.x, o.y, o.z, o.n), std::fma(x, y, z), 1),
        CASE(IsInf(o.dst, o.x, o.n), std::isinf(x), 0),
        CASE(IsNan(o.dst, o.x, o.tmp, o.n), std::isnan(x), 0),
        CASE(Rint(o.dst, o.x, o.n), x - (std::isinf(x) ? 0 : std::remainder(x, 1)), 0),
        CASE(SinCos(o.dst, o.spare, o.x, o.n), std::sin(x), 1),
        CASE(SinCos(o.spare, o.dst, o.x, o.tmp, o.n), std::cos(x), 1),
    };
}

#undef CASE

template <class T>
bool is_close(double actual, double exact, const Case<T>& allowed) {
    const double rounded = static_cast<float>(static_cast<T>(exact));
    if (!std::isfinite(rounded) || !std::isfinite(actual))
        return std::isnan(rounded) ? std::isnan(actual) : actual == rounded;
    constexpr int kMantissaBits = std::is_same_v<T, float> ? 23 : std::is_same_v<T, half> ? 10 : 7;
    const int exponent = std::max(std::ilogb(exact), std::is_same_v<T, half> ? -14 : -126);
    // The 16-bit types are computed in float, so only their rounding counts.
    const double ulps = sizeof(T) == 2 ? std::min(allowed.ulps, 0.501) : allowed.ulps;
    return std::abs(actual - exact) <= std::max(std::ldexp(ulps, exponent - kMantissaBits), allowed.floor);
}

template <class T>
void check(const chip::Chip& chip, const std::vector<Case<T>>& cases) {
    const std::vector<T> sources[] = {samples<T>(0), samples<T>(1), samples<T>(2)};
    const auto at = [&](unsigned source, size_t i) -> double { return static_cast<float>(sources[source][i]); };
    const Outcome outcome = Rig(chip).run([&] {
        Operands<T> operands;
        poke(operands.x, sources[0]);
        poke(operands.y, sources[1]);
        poke(operands.z, sources[2]);
        for (const Case<T>& tested : cases) {
            for (const uint32_t length : kLengths) {
                poke(operands.dst, std::vector<T>(kRoom, T(42)));
                operands.n = length;
                tested.call(operands);
                const std::vector<T> results = peek<T>(operands.dst, kRoom);
                for (size_t i = 0; i < std::min(kRoom, length + 40); ++i) {
                    const double exact = i < length ? tested.reference(at(0, i), at(1, i), at(2, i)) : 42;
                    if (is_close(static_cast<float>(results[i]), exact, tested)) continue;
                    ADD_FAILURE() << tested.name << " on " << name_of(kElementType<T>) << " of " << at(0, i) << ", "
                                  << at(1, i) << ", " << at(2, i) << " gives " << static_cast<float>(results[i])
                                  << ", off by " << static_cast<float>(results[i]) - exact;
                    break;
                }
            }
        }
    });
    EXPECT_EQ(outcome.text(), "");
}

template <class T>
void check_all() {
    check(ascend_910b(), cases_of_both_chips<T>());
    check(ascend_950(), cases_of_both_chips<T>());
    check(ascend_950(), cases_with_bfloat16<T>());
    check(ascend_950(), cases_of_the_950<T>());
}

TEST(Values, OfFloatsOnEverySimdTarget) { on_each_simd_target(check_all<float>); }

TEST(Values, OfHalves) { check_all<half>(); }
TEST(Values, OfBfloat16) { check(ascend_950(), cases_with_bfloat16<bfloat16_t>()); }

// The formulas of these three are only pictures in the vendor's reference; its worked examples pin them down.
TEST(Values, AreThoseThatTheVendorPublishes) {
    Rig().run([] {
        const Operands<float> o;
        const auto expect = [&](std::vector<float> published) {
            const std::vector<float> results = peek<float>(o.dst, published.size());
            for (size_t i = 0; i < results.size(); ++i)
                EXPECT_NEAR(results[i], published[i], 2e-3 * std::abs(published[i]));
        };
        poke(o.x, std::vector{-1.83887F, 3.12891F, -0.04422F});
        FasterGelu(o.dst, o.x, 3);
        expect({-0.0769653, 3.11328, -0.021286});
        poke(o.x, std::vector{-1.251F, 1.074F, -3.588F, 0.0841F});
        FasterGeluV2(o.dst, o.x, 4);
        expect({-0.1411, 0.916, 0, 0.0486});
        poke(o.x, std::vector{-2.56F, 2.53F});
        poke(o.y, std::vector{2.0F, 2.0F});
        GeGLU(o.dst, o.x, o.y, 2);
        expect({-5.004, 4.94});
    });
}

TEST(Values, AFormWithNoCountTakesTheSourcesSize) {
    Rig().run([] {
        const Operands<float> o;
        const LocalTensor<float> three = local<float>(48 * kRoom, 3);
        poke(three, std::vector{1.0F, 4.0F, 16.0F});
        poke(o.dst, std::vector<float>(4, 9));
        Log2(o.dst, three);
        EXPECT_EQ(peek<float>(o.dst, 4), (std::vector<float>{0, 2, 4, 9}));
        Power(o.dst, 2.0F, three, o.tmp);
        EXPECT_EQ(peek<float>(o.dst, 4), (std::vector<float>{2, 16, 65536, 9}));
    });
}

TEST(Values, AxpyAddsHalvesToFloats) {
    Rig().run([] {
        const Operands<float> o;
        const LocalTensor<half> x = o.x.ReinterpretCast<half>();
        poke(x, std::vector<half>(301, 60000));
        poke(o.dst, ramp<float>(302));
        Axpy(o.dst, x, half(2), o.tmp, 301);
        std::vector<float> expected = ramp<float>(302, 120000);
        expected.back() = 301;
        EXPECT_EQ(peek<float>(o.dst, 302), expected);
    });
}

// Whole numbers of T: its limits, small ones, and any.
template <class T>
std::vector<T> integers(unsigned seed) {
    std::mt19937_64 random(seed);
    std::vector<T> values(kRoom);
    for (T& value : values) {
        const T choices[] = {std::numeric_limits<T>::min(), std::numeric_limits<T>::max(), 0,
                             static_cast<T>(random() % 9 - 3), static_cast<T>(random())};
        value = choices[random() % std::size(choices)];
    }
    return values;
}

constexpr uint32_t kOddLength = 777;
constexpr LogicalOrsConfig kScalarFirst = {false, 0};

template <class T>
void check_logic(const std::vector<T>& x, const std::vector<T>& y, const std::vector<T>& z) {
    const Outcome outcome = Rig(ascend_950()).run([&] {
        const Operands<T> o;
        const LocalTensor<bool> truths = o.spare.template ReinterpretCast<bool>();
        poke(o.x, x);
        poke(o.y, y);
        poke(o.z, z);
        const auto expect = [&]<class Result>(const char* name, const LocalTensor<Result>& dst,
                                              const std::function<T(size_t)>& reference) {
            const auto* const results = reinterpret_cast<const Result*>(dst.GetPhyAddr());
            size_t lane = 0;
            for (; lane < kOddLength; ++lane) {
                const auto expected = static_cast<Result>(reference(lane));
                if (AscendC::detail::scalar_bits(results[lane]) != AscendC::detail::scalar_bits(expected)) break;
            }
            EXPECT_EQ(lane, kOddLength) << name << " on " << name_of(kElementType<T>);
        };
        const uint32_t n = kOddLength;
        LogicalAnd(truths, o.x, o.y, n);
        expect("LogicalAnd", truths, [&](size_t i) { return x[i] != 0 && y[i] != 0; });
        LogicalOr(truths, o.x, o.y, n);
        expect("LogicalOr", truths, [&](size_t i) { return x[i] != 0 || y[i] != 0; });
        LogicalNot(truths, o.x, n);
        expect("LogicalNot", truths, [&](size_t i) { return x[i] == 0; });
        LogicalAnds(truths, o.x, T(2), n);
        expect("LogicalAnds", truths, [&](size_t i) { return x[i] != 0; });
        LogicalAnds(truths, T(0), o.x, n);
        expect("LogicalAnds of 0", truths, [](size_t) { return false; });
        for (uint32_t element = 0; element < 8; ++element) {
            LogicalOrs<kScalarFirst>(truths, o.x[element], o.y, n);
            expect("LogicalOrs", truths, [&](size_t i) { return x[element] != 0 || y[i] != 0; });
        }
        LogicalXor(truths, o.x, o.y, n);
        const auto differ = [&](size_t i) { return (x[i] != 0) != (y[i] != 0); };
        expect("LogicalXor", truths, differ);
        Where(o.dst, o.x, o.z, truths, n);
        expect("Where", o.dst, [&](size_t i) { return differ(i) ? x[i] : z[i]; });
        Where(o.dst, T(5), T(6), truths, n);
        expect("Where of scalars", o.dst, [&](size_t i) { return differ(i) ? 5 : 6; });
        if constexpr (std::is_integral_v<T>) {
            BitwiseAnd(o.dst, o.x, o.y, n);
            expect("BitwiseAnd", o.dst, [&](size_t i) { return x[i] & y[i]; });
            BitwiseOr(o.dst, o.x, o.y, n);
            expect("BitwiseOr", o.dst, [&](size_t i) { return x[i] | y[i]; });
            BitwiseXor(o.dst, o.x, o.y, n);
            expect("BitwiseXor", o.dst, [&](size_t i) { return x[i] ^ y[i]; });
            BitwiseNot(o.dst, o.x, n);
            expect("BitwiseNot", o.dst, [&](size_t i) { return ~x[i]; });
            Clamp(o.dst, o.x, o.y, o.z, n);
            expect("Clamp", o.dst, [&](size_t i) { return std::min(std::max(x[i], y[i]), z[i]); });
        } else {
            IsNan(truths, o.x, n);
            expect("IsNan", truths, [&](size_t i) { return std::isnan(x[i]); });
            IsInf(truths, o.x, n);
            expect("IsInf", truths, [&](size_t i) { return std::isinf(x[i]); });
            IsFinite(truths, o.x, n);
            expect("IsFinite", truths, [&](size_t i) { return std::isfinite(x[i]); });
        }
        if constexpr (std::is_same_v<T, uint16_t>) {
            Xor(o.dst, o.x, o.y, o.tmp, n);
            expect("Xor", o.dst, [&](size_t i) { return x[i] ^ y[i]; });
        }
        if constexpr (std::is_same_v<T, int64_t>) {
            Sign(o.dst, o.x, n);
            expect("Sign", o.dst, [&](size_t i) { return (x[i] > 0) - (x[i] < 0); });
        }
    });
    EXPECT_EQ(outcome.text(), "");
}

TEST(Logic, OfIntegersAndFloats) {
    const auto of_integers = []<class T>(T) { check_logic(integers<T>(0), integers<T>(1), integers<T>(2)); };
    of_integers(int8_t{});
    of_integers(uint16_t{});
    of_integers(int64_t{});
    of_integers(uint64_t{});
    check_logic(samples<float>(0), samples<float>(1), samples<float>(2));
}

TEST(Values, WholePowersWrapAndTruncate) {
    Rig().run([] {
        const Operands<int32_t> o;
        poke(o.x, std::vector{0, 0, 3, -3, 2, 2, 7, 1, -1, -1, 2});
        poke(o.y, std::vector{0, 5, 4, 3, 31, 32, 13, -9, -9, -8, -1});
        Power(o.dst, o.x, o.y, 11);
        const auto wrapped = static_cast<int32_t>(96889010407);
        EXPECT_EQ(peek<int32_t>(o.dst, 11), (std::vector{1, 0, 81, -27, INT32_MIN, 0, wrapped, 1, -1, 1, 0}));
    });
}

template <bool kAlongRows, CumSumAlgorithm kAlgorithm>
constexpr CumSumConfig kSums = {kAlongRows, false, true, kAlgorithm};

template <class T, const CumSumConfig& kConfig>
void check_running_sums(const chip::Chip& chip, uint32_t rows, uint32_t columns) {
    std::mt19937 random(rows);
    std::vector<T> values(rows * columns);
    for (T& value : values) value = static_cast<int>(random() % 33) - 16;
    std::vector<T> sums;
    for (uint32_t i = 0; i < values.size(); ++i) {
        double sum = 0;
        const uint32_t first = kConfig.isLastAxis ? i / columns * columns : i % columns;
        for (uint32_t j = first; j <= i; j += kConfig.isLastAxis ? 1 : columns) sum += static_cast<float>(values[j]);
        sums.push_back(sum);
    }
    const Outcome outcome = Rig(chip).run([&] {
        const Operands<T> o;
        poke(o.x, values);
        CumSum<T, kConfig>(o.dst, o.spare, o.x, o.tmp, {rows, columns});
        EXPECT_TRUE(peek<T>(o.dst, sums.size()) == sums) << rows << " x " << columns;
        EXPECT_TRUE(peek<T>(o.spare, columns) == std::vector<T>(sums.end() - columns, sums.end()));
    });
    EXPECT_EQ(outcome.text(), "");
}

TEST(Values, RunningSumsAlongEitherAxisInEitherOrder) {
    using enum CumSumAlgorithm;
    for (const uint32_t rows : {1, 2, 7, 21}) {
        check_running_sums<float, kSums<true, CUMSUM_ALGORITHM_LINEBYLINE>>(ascend_910b(), rows, 24);
        check_running_sums<half, kSums<false, CUMSUM_ALGORITHM_LINEBYLINE>>(ascend_910b(), rows, 48);
        check_running_sums<half, kSums<true, CUMSUM_ALGORITHM_SKLANSKY>>(ascend_950(), rows, 48);
        check_running_sums<float, kSums<false, CUMSUM_ALGORITHM_SKLANSKY>>(ascend_950(), rows, 8);
    }
}

}  // namespace
}  // namespace ascrig::test
