// Checks the conversions against a reference that lists every value of the target and picks a neighbour.
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <map>
#include <random>
#include <vector>

#include "ascrig/float16.h"
#include "exec/conversion/dense.h"
#include "exec/conversion/scalar.h"
#include "support/simd.h"

namespace ascrig::exec {
namespace {

using enum ElementType;
using isa::Conversion;
using Real = long double;  // holds every element of every type

constexpr isa::TypeSet kSignedIntegers = isa::kI4 | isa::kI8 | isa::kI16 | isa::kI32 | isa::kI64;
constexpr isa::TypeSet kAllIntegers = kSignedIntegers | isa::kIntegers;

uint64_t all_bits(ElementType type) { return ~uint64_t{0} >> (64 - bits_of(type)); }

// The format as the documents draw it, field by field.
Real hifloat8_value(unsigned bits) {
    const Real sign = bits >> 7 != 0 ? -1 : 1;
    const unsigned code = bits & 0x7f;
    if (code == 0) return bits == 0 ? 0 : NAN;
    if (code == 0b1101111) return sign * INFINITY;
    if (code >> 3 == 0) return std::ldexp(sign, static_cast<int>(code) - 23);
    const int width = code >> 5 == 0b11 ? 4 : code >> 5 == 0b10 ? 3 : code >> 5 == 0b01 ? 2 : code >> 4 == 1 ? 1 : 0;
    const int mantissa_bits = std::min(3, 5 - width);
    const Real significand = 1 + std::ldexp(Real(code % (1 << mantissa_bits)), -mantissa_bits);
    if (width == 0) return sign * significand;
    const int field = static_cast<int>(code >> mantissa_bits) % (1 << width);
    const int magnitude = field | 1 << (width - 1);
    return std::ldexp(sign * significand, field >> (width - 1) != 0 ? -magnitude : magnitude);
}

Real small_float_value(ElementType type, unsigned bits) {
    static const std::map<ElementType, std::pair<int, int>> kMantissaAndBias = {
        {float16, {10, 15}},   {bfloat16, {7, 127}},    {float8_e5m2, {2, 15}},
        {float8_e4m3, {3, 7}}, {float4x2_e2m1, {1, 1}}, {float4x2_e1m2, {2, 1}}};
    const auto [mantissa_bits, bias] = kMantissaAndBias.at(type);
    const auto ones = static_cast<unsigned>(all_bits(type) >> 1);
    const Real sign = bits > ones ? -1 : 1;
    const unsigned field = (bits & ones) >> mantissa_bits;
    const Real fraction = std::ldexp(Real(bits % (1 << mantissa_bits)), -mantissa_bits);
    if (type == float8_e4m3 && (bits & ones) == ones) return NAN;
    if (type != float8_e4m3 && bits_of(type) > 4 && field == ones >> mantissa_bits)
        return fraction == 0 ? sign * INFINITY : NAN;
    return sign *
           (field == 0 ? std::ldexp(fraction, 1 - bias) : std::ldexp(1 + fraction, static_cast<int>(field) - bias));
}

Real value_of(ElementType type, uint64_t bits) {
    const unsigned unused = 64 - bits_of(type);
    if (kSignedIntegers.contains(type)) return static_cast<int64_t>(bits << unused) >> unused;
    if (kAllIntegers.contains(type)) return bits;
    if (type == float64) return std::bit_cast<double>(bits);
    if (type == float32) return std::bit_cast<float>(static_cast<uint32_t>(bits));
    static std::vector<Real> tables[kElementTypeCount];
    std::vector<Real>& table = tables[static_cast<unsigned>(type)];
    while (table.size() <= all_bits(type)) {
        table.push_back(type == hifloat8 ? hifloat8_value(table.size()) : small_float_value(type, table.size()));
    }
    return table[bits];
}

// The magnitudes that a target holds on either side of one that it may not.
struct Neighbours {
    Real below;
    Real above;
    bool below_is_odd;
};

// A float's finite magnitudes in order, and then the one that would follow.
const std::vector<Real>& magnitudes_of(ElementType type) {
    static std::vector<Real> tables[kElementTypeCount];
    std::vector<Real>& table = tables[static_cast<unsigned>(type)];
    if (!table.empty()) return table;
    for (uint64_t bits = 0; bits <= all_bits(type) >> 1; ++bits) {
        if (std::isfinite(value_of(type, bits))) table.push_back(value_of(type, bits));
    }
    std::ranges::sort(table);
    table.push_back(type == hifloat8 ? 1.5 * table.back() : 2 * table.back() - table[table.size() - 2]);
    return table;
}

template <class Float, class Bits>
Neighbours host_neighbours(Real magnitude) {
    auto below = static_cast<Float>(magnitude);
    if (below > magnitude) below = std::nextafter(below, Float{0});
    const Real above = std::nextafter(below, Float{INFINITY});
    return {below, std::isinf(above) ? 2 * Real{below} - std::nextafter(below, Float{0}) : above,
            std::bit_cast<Bits>(below) % 2 != 0};
}

Neighbours neighbours_of(Real magnitude, const Conversion& conversion) {
    if (kAllIntegers.contains(conversion.to) || conversion.from == conversion.to) {
        const Real below = std::floor(magnitude);
        return {below, below + 1, std::floor(below / 2) * 2 != below};
    }
    if (conversion.to == float32) return host_neighbours<float, uint32_t>(magnitude);
    if (conversion.to == float64) return host_neighbours<double, uint64_t>(magnitude);
    const std::vector<Real>& table = magnitudes_of(conversion.to);
    const size_t index = std::upper_bound(table.begin(), table.end() - 1, magnitude) - table.begin() - 1;
    return {table[index], table[index + 1], index % 2 != 0};
}

bool rounds_outwards(Real value, const Neighbours& near, Rounding rounding) {
    const Real to_below = std::abs(value) - near.below;
    const Real to_above = near.above - std::abs(value);
    switch (to_below == 0 ? Rounding::toward_zero : rounding) {
        case Rounding::toward_zero: return false;
        case Rounding::down: return value < 0;
        case Rounding::up: return value > 0;
        case Rounding::odd: return !near.below_is_odd;
        case Rounding::nearest_away: return to_above <= to_below;
        default: return to_above < to_below || (to_above == to_below && near.below_is_odd);
    }
}

Real expected_integer(Real rounded, const Conversion& conversion) {
    const ElementType to = conversion.to;
    const Real most = all_bits(to) >> (kSignedIntegers.contains(to) ? 1 : 0);
    if (std::isnan(rounded)) return 0;
    if (conversion.saturates || std::isinf(rounded)) return std::clamp(rounded, most - all_bits(to), most) + 0;
    const auto low = static_cast<uint64_t>(std::fmod(std::abs(rounded), 0x1p64L));
    return value_of(to, (rounded < 0 ? -low : low) & all_bits(to));
}

Real expected(Real value, const Conversion& conversion) {
    const ElementType to = conversion.to;
    Real rounded = value;
    if (std::isfinite(value)) {
        const Neighbours near = neighbours_of(std::abs(value), conversion);
        rounded = std::copysign(rounds_outwards(value, near, conversion.rounding) ? near.above : near.below, value);
    }
    if (kAllIntegers.contains(to)) return expected_integer(rounded, conversion);
    if (bits_of(to) >= 32) return to == float32 ? static_cast<float>(rounded) : rounded;
    const bool saturates = conversion.saturates || bits_of(to) == 4;
    if (std::isnan(value)) return saturates ? 0 : NAN;
    const Real largest = magnitudes_of(to).end()[-2];
    if (std::abs(rounded) <= largest) return to == hifloat8 ? rounded + 0 : rounded;
    return std::copysign(saturates ? largest : to == float8_e4m3 ? NAN : INFINITY, value);
}

// All encodings of a type of up to 16 bits. Of a wider one: those around each power of two, ties, and random ones.
std::vector<uint64_t> samples_of(ElementType type) {
    std::vector<uint64_t> samples;
    const unsigned width = bits_of(type);
    if (width <= 16) {
        // Enough of the narrowest that converting them through a table pays.
        for (uint64_t bits = 0; bits <= (all_bits(type) | 0x1ff); ++bits) samples.push_back(bits & all_bits(type));
        return samples;
    }
    std::mt19937_64 random(width);
    for (uint64_t top = 0; top < 4096; ++top) {
        const uint64_t lowest = uint64_t{1} << random() % width;
        const uint64_t near_tie = ((random() & -lowest) | lowest) + random() % 3 - 1;
        const uint64_t high = top << (width - 12);
        const uint64_t below_high = all_bits(type) >> 12;
        // A double of a float's range, or a small integer.
        const uint64_t modest = type == float64
                                    ? std::bit_cast<uint64_t>(std::ldexp(1.0, top % 300 - 160)) | near_tie >> 12
                                    : static_cast<int64_t>(near_tie << (64 - width)) >> (64 - width + top % width);
        for (const uint64_t bits :
             {high - 1, high, high + 1, high | (near_tie & below_high), modest, lowest - 1, -lowest}) {
            samples.push_back(bits & all_bits(type));
        }
    }
    samples.push_back(1);  // an odd count leaves a tail for every target
    return samples;
}

// Each conversion that the newer chip has, which includes the older one's.
std::vector<Conversion> conversions_from(ElementType from) {
    std::vector<Conversion> conversions;
    for (unsigned index = 0; index < kElementTypeCount; ++index) {
        const auto to = static_cast<ElementType>(index);
        isa::RoundingSet listed = isa::cast_roundings(chip::ascend_950().architecture, from, to);
        if (from == to && bits_of(from) == 16 && !kAllIntegers.contains(from)) listed = 0b111110;  // Truncate
        for (unsigned mode = listed == 1 ? 0 : 1; mode < static_cast<unsigned>(Rounding::hybrid); ++mode) {
            if ((listed >> mode & 1) == 0) continue;
            const bool is_integer = kAllIntegers.contains(to);
            conversions.push_back({from, to, static_cast<Rounding>(mode), is_integer});
            if (mode <= 2 && (is_integer || bits_of(to) < 32))
                conversions.push_back({from, to, static_cast<Rounding>(mode), !is_integer});
        }
    }
    return conversions;
}

bool same(Real a, Real b) { return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b); }

class Exactness : public testing::TestWithParam<ElementType> {};

TEST_P(Exactness, HoldsInScalarCodeAndOnEveryTarget) {
    const ElementType from = GetParam();
    const std::vector<uint64_t> samples = samples_of(from);
    std::vector<std::byte> in(samples.size() * 8);
    for (size_t lane = 0; lane < samples.size(); ++lane)
        store_bits(in.data(), lane * bits_of(from), bits_of(from), samples[lane]);

    for (const Conversion& conversion : conversions_from(from)) {
        const ElementType to = conversion.to;
        SCOPED_TRACE(testing::Message() << "to " << name_of(to) << ", mode " << static_cast<int>(conversion.rounding)
                                        << ", saturating " << conversion.saturates);
        std::vector<uint64_t> results;
        for (const uint64_t bits : samples) {
            const Real source = value_of(from, bits);
            const Real actual = value_of(to, results.emplace_back(convert_value(conversion, bits)));
            ASSERT_TRUE(same(actual, expected(source, conversion))) << source << " gave " << actual;
        }
        std::vector<std::byte> out(in.size());
        const auto first_difference = [&] {
            for (size_t lane = 0; lane < samples.size(); ++lane) {
                const uint64_t actual = load_bits(out.data(), lane * bits_of(to), bits_of(to));
                if (actual != results[lane] && !same(value_of(to, actual), value_of(to, results[lane]))) {
                    return testing::AssertionFailure()
                           << value_of(from, samples[lane]) << " gave " << value_of(to, actual);
                }
            }
            return testing::AssertionSuccess();
        };
        convert_dense(conversion, out.data(), in.data(), samples.size());
        ASSERT_TRUE(first_difference());
        test::on_each_simd_target([&] {
            // One int32_t at a time, since only small ones take the fast path in every mode.
            const size_t stretch = from == int32 ? 1 : samples.size();
            for (size_t first = 0; first < samples.size(); first += stretch) {
                convert_with_simd(conversion, &out[first * bits_of(to) / 8], &in[first * bits_of(from) / 8], stretch);
            }
            ASSERT_TRUE(first_difference());
        });
    }
}

INSTANTIATE_TEST_SUITE_P(From, Exactness,
                         testing::Values(int4, int8, uint8, int16, uint16, int32, uint32, int64, float16, bfloat16,
                                         float32, float64, hifloat8, float8_e4m3, float8_e5m2, float4x2_e2m1,
                                         float4x2_e1m2),
                         [](const auto& test) { return std::string(name_of(test.param)); });

TEST(Exactness32, OneLargeIntegerInARunRoundsAsAsked) {
    for (size_t position = 0; position < 40; ++position) {
        std::vector<int32_t> in(40, -5);
        in[position] = (1 << 25) + 3;
        std::vector<float> out(40);
        convert_dense({int32, float32, Rounding::toward_zero}, reinterpret_cast<std::byte*>(out.data()),
                      reinterpret_cast<std::byte*>(in.data()), in.size());
        EXPECT_EQ(out[position], 0x1p25F);
        EXPECT_EQ(std::ranges::count(out, -5.0F), 39);
    }
}

TEST(Hybrid, RoundsUpWhenTheFractionReachesTheSourcesLowBits) {
    const auto from_float = [](uint32_t bits) {
        return value_of(hifloat8, convert_value({float32, hifloat8, Rounding::hybrid}, bits));
    };
    const auto from_half = [](float value) {
        return value_of(hifloat8, convert_value({float16, hifloat8, Rounding::hybrid}, Float16(value).bits()));
    };
    // 17 is a quarter of the way from 16 to 20.
    EXPECT_EQ(from_float(std::bit_cast<uint32_t>(17.0F) | 0x0fff), 20);
    EXPECT_EQ(from_float(std::bit_cast<uint32_t>(17.0F) | 0x2000), 16);
    EXPECT_EQ(from_half(17), 20);
    EXPECT_EQ(from_half(17 + 0x1p-6F), 16);
    // Near 1 it rounds to nearest.
    EXPECT_EQ(from_half(8.25), 8);
    EXPECT_EQ(from_half(8.5), 9);
}

template <class T>
void expect_class_rounds_once() {
    for (uint64_t bits = 0; bits <= UINT16_MAX; ++bits) {
        ASSERT_TRUE(same(static_cast<float>(T::from_bits(bits)), value_of(kElementType<T>, bits))) << bits;
    }
    const auto check = [](auto value) {
        EXPECT_TRUE(same(static_cast<float>(T(value)), expected(value, {float64, kElementType<T>}))) << value;
    };
    for (const uint64_t bits : samples_of(float64)) check(std::bit_cast<double>(bits));
    for (const uint64_t bits : samples_of(int64)) {
        check(bits);
        check(static_cast<int64_t>(bits));
        check(static_cast<Real>(bits) * 0x1p-60L);
    }
}

TEST(Float16Classes, RoundOnce) {
    expect_class_rounds_once<Float16>();
    expect_class_rounds_once<BFloat16>();
}

}  // namespace
}  // namespace ascrig::exec
