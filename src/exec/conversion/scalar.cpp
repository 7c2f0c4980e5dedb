#include "exec/conversion/scalar.h"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "ascrig/narrow_types.h"
#include "isa/type_set.h"

namespace ascrig::exec {
namespace {

using isa::Conversion;

// Any value of any type, exactly.
struct Number {
    enum class Kind : uint8_t { finite, infinite, nan };

    Kind kind;
    bool negative;
    uint64_t significand = 0;
    int exponent = 0;  // of the significand's lowest bit

    bool is_zero() const { return kind == Kind::finite && significand == 0; }
    int leading_exponent() const { return exponent + static_cast<int>(std::bit_width(significand)) - 1; }
};
using Kind = Number::Kind;

constexpr uint64_t low_bits(unsigned count) { return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1; }

// The magnitude in units of 2^unit, wrapped to 64 bits, and what is left over in units of 2^(unit - 64).
struct Split {
    uint64_t whole;
    uint64_t fraction;
};

Split split_at(const Number& number, int unit) {
    const int shift = unit - number.exponent;
    const uint64_t significand = number.significand;
    if (shift <= 0) return {shift > -64 ? significand << -shift : 0, 0};
    if (shift < 64) return {significand >> shift, significand << (64 - shift)};
    if (shift == 64) return {0, significand};
    return {0, significand != 0 ? 1U : 0U};
}

uint64_t round_at(const Number& number, int unit, Rounding rounding) {
    constexpr uint64_t kHalf = uint64_t{1} << 63;
    const auto [whole, fraction] = split_at(number, unit);
    if (fraction == 0) return whole;
    switch (rounding) {
        case Rounding::down: return whole + (number.negative ? 1 : 0);
        case Rounding::up: return whole + (number.negative ? 0 : 1);
        case Rounding::toward_zero: return whole;
        case Rounding::odd: return whole | 1;
        case Rounding::nearest_away:
        case Rounding::hybrid: return whole + (fraction >= kHalf ? 1 : 0);
        default: return whole + (fraction > kHalf - (whole & 1) ? 1 : 0);
    }
}

constexpr isa::TypeSet kSigned = isa::kI4 | isa::kI8 | isa::kI16 | isa::kI32 | isa::kI64;
constexpr isa::TypeSet kWhole = kSigned | isa::kIntegers;

Number decode_integer(ElementType type, uint64_t bits) {
    const bool negative = kSigned.contains(type) && bits >> (bits_of(type) - 1) != 0;
    return {Kind::finite, negative, negative ? -bits & low_bits(bits_of(type)) : bits, 0};
}

uint64_t encode_integer(const Number& number, const Conversion& conversion) {
    if (number.kind == Kind::nan) return 0;
    const unsigned width = bits_of(conversion.to);
    const uint64_t limit = kSigned.contains(conversion.to) ? low_bits(width - 1) + (number.negative ? 1 : 0)
                                                           : (number.negative ? 0 : low_bits(width));
    uint64_t magnitude = round_at(number, 0, conversion.rounding);
    const bool overflows = magnitude > limit || (number.significand != 0 && number.leading_exponent() >= 64);
    if (number.kind == Kind::infinite || (overflows && conversion.saturates)) magnitude = limit;
    return (number.negative ? -magnitude : magnitude) & low_bits(width);
}

// The last three are magnitudes' encodings. A format with no infinity or NaN gives what stands in for it.
struct Format {
    int mantissa_bits;
    int least_exponent;  // of a normal number
    uint64_t largest;
    uint64_t infinity;
    uint64_t nan;
};

constexpr Format ieee_format(int exponent_bits, int mantissa_bits) {
    const uint64_t infinity = low_bits(exponent_bits) << mantissa_bits;
    return {mantissa_bits, 2 - (1 << (exponent_bits - 1)), infinity - 1, infinity,
            infinity | uint64_t{1} << (mantissa_bits - 1)};
}

// The exponent and mantissa of hifloat8 taper; the functions below know how.
constexpr Format kHifloat8{3, -22, 0x6e, 0x6f, 0x80};

Format format_of(ElementType type) {
    switch (type) {
        case ElementType::float16: return ieee_format(5, 10);
        case ElementType::bfloat16: return ieee_format(8, 7);
        case ElementType::float32: return ieee_format(8, 23);
        case ElementType::float8_e5m2: return ieee_format(5, 2);
        case ElementType::float8_e4m3: return {3, -6, 0x7e, 0x7f, 0x7f};
        case ElementType::float4x2_e2m1: return {1, 0, 7, 7, 0};
        case ElementType::float4x2_e1m2: return {2, 0, 7, 7, 0};
        case ElementType::hifloat8: return kHifloat8;
        default: return ieee_format(11, 52);
    }
}

// Below the sign come a prefix, the exponent's sign, its magnitude without the leading 1, and the mantissa.
struct Taper {
    unsigned prefix;
    int exponent_bits;  // of the exponent's magnitude, its leading 1 included
    int mantissa_bits;
};
constexpr Taper kTapers[] = {{0x08, 0, 3}, {0x10, 1, 3}, {0x20, 2, 3}, {0x40, 3, 2}, {0x60, 4, 1}};
constexpr int kLastTaperedExponent = 15;

const Taper& taper_of(int exponent) { return kTapers[std::bit_width(static_cast<unsigned>(std::abs(exponent)))]; }

Number decode_hifloat8(uint64_t bits) {
    const bool negative = bits > 0x7f;
    const auto code = static_cast<unsigned>(bits & 0x7f);
    if (code == 0) return {negative ? Kind::nan : Kind::finite, false};
    if (code == kHifloat8.infinity) return {Kind::infinite, negative};
    if (code < kTapers[0].prefix)
        return {Kind::finite, negative, 1, kHifloat8.least_exponent - 1 + static_cast<int>(code)};
    const Taper* taper = std::end(kTapers) - 1;
    while (code < taper->prefix) --taper;
    const auto field = static_cast<int>((code - taper->prefix) >> taper->mantissa_bits);
    const int leading_one = 1 << taper->exponent_bits >> 1;
    const int exponent = field < leading_one ? leading_one + field : -field;
    return {Kind::finite, negative, (code & low_bits(taper->mantissa_bits)) | 1U << taper->mantissa_bits,
            exponent - taper->mantissa_bits};
}

// Hybrid rounding compares the top of the discarded fraction with the bottom of the source's mantissa.
uint64_t round_hybrid(const Number& number, int unit, ElementType source) {
    const uint64_t threshold =
        source == ElementType::float16 ? (number.significand << 1 | 1) << 62 : number.significand << 50;
    const auto [whole, fraction] = split_at(number, unit);
    return whole + (fraction >= threshold ? 1 : 0);
}

// As float_magnitude below.
uint64_t hifloat8_magnitude(const Number& number, const Conversion& conversion) {
    constexpr int kLastNearestExponent = 3;
    const int leading = number.leading_exponent();
    if (leading > kLastTaperedExponent) return kHifloat8.infinity;
    const int unit = leading < -kLastTaperedExponent ? std::max(leading, kHifloat8.least_exponent)
                                                     : leading - taper_of(leading).mantissa_bits;
    const bool hybrid = conversion.rounding == Rounding::hybrid && std::abs(leading) > kLastNearestExponent &&
                        leading >= kHifloat8.least_exponent - 1;
    const uint64_t units =
        hybrid ? round_hybrid(number, unit, conversion.from) : round_at(number, unit, conversion.rounding);
    if (units == 0) return 0;

    const Number rounded{Kind::finite, false, units, unit};
    const int exponent = rounded.leading_exponent();
    if (exponent > kLastTaperedExponent) return kHifloat8.infinity;
    if (exponent < -kLastTaperedExponent) return exponent - kHifloat8.least_exponent + 1;
    const Taper& taper = taper_of(exponent);
    const int field = exponent > 0 ? exponent - (1 << taper.exponent_bits >> 1) : -exponent;
    const uint64_t mantissa = split_at(rounded, exponent - taper.mantissa_bits).whole & low_bits(taper.mantissa_bits);
    return taper.prefix + (field << taper.mantissa_bits) + mantissa;
}

Number decode_float(ElementType type, uint64_t bits) {
    const Format format = format_of(type);
    const bool negative = bits >> (bits_of(type) - 1) != 0;
    const uint64_t magnitude = bits & low_bits(bits_of(type) - 1);
    if (magnitude > format.largest) {
        return {magnitude == format.infinity && magnitude != format.nan ? Kind::infinite : Kind::nan, negative};
    }
    const uint64_t steps = std::max<uint64_t>(magnitude >> format.mantissa_bits, 1) - 1;
    return {Kind::finite, negative, magnitude - (steps << format.mantissa_bits),
            format.least_exponent + static_cast<int>(steps) - format.mantissa_bits};
}

// The encoding of a finite magnitude other than 0, or of infinity if it rounds to that.
uint64_t float_magnitude(const Number& number, const Format& format, Rounding rounding) {
    const int leading = std::max(number.leading_exponent(), format.least_exponent);
    // A carry out of the mantissa steps the exponent, as it should.
    const uint64_t magnitude = (static_cast<uint64_t>(leading - format.least_exponent) << format.mantissa_bits) +
                               round_at(number, leading - format.mantissa_bits, rounding);
    if (magnitude <= format.largest) return magnitude;
    const bool inwards = rounding == Rounding::toward_zero || rounding == Rounding::odd ||
                         rounding == (number.negative ? Rounding::up : Rounding::down);
    return inwards ? format.largest : format.infinity;
}

uint64_t encode_float(const Number& number, const Conversion& conversion) {
    const Format format = format_of(conversion.to);
    const bool tapers = conversion.to == ElementType::hifloat8;
    uint64_t magnitude = 0;
    if (number.kind == Kind::nan) {
        if (format.nan == 0 || (conversion.saturates && !conversion.keeps_nan)) return 0;
        magnitude = format.nan;
    } else if (!number.is_zero()) {
        magnitude = number.kind == Kind::infinite ? format.infinity
                    : tapers                      ? hifloat8_magnitude(number, conversion)
                                                  : float_magnitude(number, format, conversion.rounding);
        if (magnitude == format.infinity && conversion.saturates) magnitude = format.largest;
    }
    const bool has_sign = number.negative && !(tapers && magnitude == 0);
    return magnitude | (has_sign ? uint64_t{1} << (bits_of(conversion.to) - 1) : 0);
}

// fp8_e8m0_t is a float's exponent field alone.
constexpr int kExponentOnlyBias = 127;
constexpr uint64_t kExponentOnlyNan = 0xff;

uint64_t encode_exponent_only(const Number& number) {
    if (number.kind != Kind::finite) return number.kind == Kind::nan ? kExponentOnlyNan : kExponentOnlyNan - 1;
    return number.is_zero() ? 0
                            : std::clamp<int>(number.leading_exponent() + kExponentOnlyBias, 0, kExponentOnlyNan - 1);
}

Number decode(ElementType type, uint64_t bits) {
    if (kWhole.contains(type)) return decode_integer(type, bits);
    if (type == ElementType::hifloat8) return decode_hifloat8(bits);
    if (type != ElementType::float8_e8m0) return decode_float(type, bits);
    return {bits == kExponentOnlyNan ? Kind::nan : Kind::finite, false, 1, static_cast<int>(bits) - kExponentOnlyBias};
}

}  // namespace

uint64_t convert_value(const Conversion& conversion, uint64_t bits) {
    Number number = decode(conversion.from, bits & low_bits(bits_of(conversion.from)));
    if (kWhole.contains(conversion.to)) return encode_integer(number, conversion);
    if (conversion.to == ElementType::float8_e8m0) return encode_exponent_only(number);
    if (conversion.from == conversion.to && number.exponent < 0) {
        if (number.is_zero() && conversion.drops_negative_zero) return 0;
        number = {number.kind, number.negative, round_at(number, 0, conversion.rounding), 0};
    }
    return encode_float(number, conversion);
}

}  // namespace ascrig::exec

namespace ascrig {

uint8_t encode_narrow_float(ElementType type, double value) {
    const Rounding rounding = type == ElementType::hifloat8 ? Rounding::nearest_away : Rounding::nearest_even;
    return exec::convert_value({ElementType::float64, type, rounding}, std::bit_cast<uint64_t>(value));
}

float decode_narrow_float(ElementType type, uint8_t bits) {
    return std::bit_cast<float>(static_cast<uint32_t>(exec::convert_value({type, ElementType::float32}, bits)));
}

}  // namespace ascrig
