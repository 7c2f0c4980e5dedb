// The two 16-bit floating-point types. They are classes, since host compilers disagree on _Float16 and __bf16.
#pragma once

#include <cstdint>
#include <type_traits>

#include "ascrig/element_type.h"

namespace ascrig {

// A sign, `kExponentBits` of exponent and the rest mantissa. Conversions round to nearest, ties to even.
// Arithmetic on two values of one format gives that format; any other mixture goes through the conversion to float.
template <int kExponentBits>
class Float16Format {
public:
    Float16Format() = default;

    template <class T, std::enable_if_t<std::is_arithmetic_v<T> || std::is_enum_v<T>, int> = 0>
    constexpr Float16Format(T value) : bits_(encode(to_double(value))) {}

    template <int kOtherExponentBits>
    constexpr Float16Format(Float16Format<kOtherExponentBits> value) : Float16Format(static_cast<float>(value)) {}

    // Being templates, the two volatile copies leave the class trivial.
    template <class T, std::enable_if_t<std::is_same_v<T, Float16Format>, int> = 0>
    Float16Format(const volatile T& value) : bits_(value.bits_) {}

    template <class = void>
    void operator=(Float16Format value) volatile {
        bits_ = value.bits_;
    }

    // No step has a subnormal float as an operand, so a host that flushes those gets the same answer.
    constexpr operator float() const {
        const uint32_t sign = static_cast<uint32_t>(bits_ & kSignBit) << 16;
        const uint32_t magnitude = static_cast<uint32_t>(bits_ & ~kSignBit) << (23 - kMantissaBits);
        if (kBias == 127) return __builtin_bit_cast(float, sign | magnitude);
        if ((bits_ & kInfinity) == kInfinity) return __builtin_bit_cast(float, sign | 0x7f800000U | magnitude);
        if ((bits_ & kInfinity) != 0) return __builtin_bit_cast(float, sign | (magnitude + ((127U - kBias) << 23)));
        const float least_normal = __builtin_bit_cast(float, sign | (128U - kBias) << 23);
        return static_cast<float>(magnitude) * 0x1p-23F * least_normal;
    }
    operator float() const volatile { return from_bits(bits_); }

    constexpr Float16Format operator+() const { return *this; }
    constexpr Float16Format operator-() const { return from_bits(bits_ ^ kSignBit); }

    constexpr Float16Format& operator++() { return *this = *this + 1; }
    constexpr Float16Format& operator--() { return *this = *this - 1; }
    constexpr Float16Format operator++(int) { return exchange(*this + 1); }
    constexpr Float16Format operator--(int) { return exchange(*this - 1); }

    static constexpr Float16Format from_bits(uint16_t bits) { return __builtin_bit_cast(Float16Format, bits); }
    constexpr uint16_t bits() const { return bits_; }

private:
    static constexpr int kMantissaBits = 15 - kExponentBits;
    static constexpr int kBias = (1 << (kExponentBits - 1)) - 1;
    static constexpr uint16_t kSignBit = 0x8000;
    static constexpr uint16_t kInfinity = ((1 << kExponentBits) - 1) << kMantissaBits;

    // What a double cannot hold is rounded to odd, so that encode's rounding is the only one that shows.
    template <class T>
    static constexpr double to_double(T value) {
        const auto nearest = static_cast<double>(value);
        if constexpr (sizeof(T) >= sizeof(double) && !std::is_same_v<T, double>) {
            const long double error = static_cast<long double>(value) - nearest;
            const auto bits = __builtin_bit_cast(uint64_t, nearest);
            if (error < 0 || error > 0) {
                const bool overshot = (error < 0) != (bits >> 63 != 0);
                return __builtin_bit_cast(double, (bits - (overshot ? 1 : 0)) | 1);
            }
        }
        return nearest;
    }

    static constexpr uint16_t encode(double value) {
        const auto bits = __builtin_bit_cast(uint64_t, value);
        const auto sign = static_cast<uint16_t>((bits >> 48) & kSignBit);
        const int exponent = static_cast<int>((bits >> 52) & 0x7ff) - 1023 + kBias;
        if (exponent >= (1 << kExponentBits) - 1) {
            const bool is_nan = bits << 1 > uint64_t{0x7ff} << 53;
            return sign | kInfinity | (is_nan ? 1 << (kMantissaBits - 1) : 0);
        }
        const int shift = 52 - kMantissaBits + (exponent < 1 ? 1 - exponent : 0);
        if (shift > 54) return sign;
        const uint64_t significand = (bits & ((1ULL << 52) - 1)) | (1ULL << 52);
        const uint64_t rounded = (significand + (1ULL << (shift - 1)) - 1 + ((significand >> shift) & 1)) >> shift;
        return sign | static_cast<uint16_t>(rounded + (exponent < 1 ? 0 : (exponent - 1) << kMantissaBits));
    }

    constexpr Float16Format exchange(Float16Format next) {
        const Float16Format old = *this;
        *this = next;
        return old;
    }

    uint16_t bits_;
};

// Templates, so that `h * 2.0f` has the built-in operator as its only candidate.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is an operator
#define ASCRIG_FLOAT16_OPERATOR(op)                                                              \
    template <int kBits>                                                                         \
    constexpr Float16Format<kBits> operator op(Float16Format<kBits> a, Float16Format<kBits> b) { \
        return static_cast<float>(a) op static_cast<float>(b);                                   \
    }                                                                                            \
    template <int kBits, class T>                                                                \
    constexpr Float16Format<kBits>& operator op##=(Float16Format<kBits>& a, T b) {               \
        return a = a op b;                                                                       \
    }                                                                                            \
    template <int kBits, class T>                                                                \
    void operator op##=(volatile Float16Format<kBits>& a, T b) {                                 \
        a = a op b;                                                                              \
    }
// NOLINTEND(bugprone-macro-parentheses)

ASCRIG_FLOAT16_OPERATOR(+)
ASCRIG_FLOAT16_OPERATOR(-)
ASCRIG_FLOAT16_OPERATOR(*)
ASCRIG_FLOAT16_OPERATOR(/)
#undef ASCRIG_FLOAT16_OPERATOR

using Float16 = Float16Format<5>;
using BFloat16 = Float16Format<8>;

ASCRIG_ELEMENT_TYPE(Float16, float16);
ASCRIG_ELEMENT_TYPE(BFloat16, bfloat16);

}  // namespace ascrig
