// The two 16-bit floating-point types. They are classes, since host compilers disagree on _Float16 and __bf16.
#pragma once

#include <cstdint>
#include <type_traits>

#include "ascrig/element_type.h"

namespace ascrig {

// A sign, `kExponentBits` of exponent and the rest mantissa. Conversions round to nearest, ties to even.
template <int kExponentBits>
class Float16Format {
public:
    Float16Format() = default;

    template <class T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
    constexpr Float16Format(T value) : bits_(encode(static_cast<double>(value))) {}

    template <int kOtherExponentBits>
    constexpr Float16Format(Float16Format<kOtherExponentBits> value) : Float16Format(static_cast<float>(value)) {}

    constexpr operator float() const {
        const uint32_t sign = static_cast<uint32_t>(bits_ & kSignBit) << 16;
        const uint32_t magnitude = static_cast<uint32_t>(bits_ & ~kSignBit) << (23 - kMantissaBits);
        if ((bits_ & kInfinity) == kInfinity) return __builtin_bit_cast(float, sign | 0x7f800000U | magnitude);
        constexpr float kRebias = __builtin_bit_cast(float, static_cast<uint32_t>(254 - kBias) << 23);
        return __builtin_bit_cast(float, sign | magnitude) * kRebias;
    }

    static constexpr Float16Format from_bits(uint16_t bits) { return __builtin_bit_cast(Float16Format, bits); }
    constexpr uint16_t bits() const { return bits_; }

private:
    static constexpr int kMantissaBits = 15 - kExponentBits;
    static constexpr int kBias = (1 << (kExponentBits - 1)) - 1;
    static constexpr uint16_t kSignBit = 0x8000;
    static constexpr uint16_t kInfinity = ((1 << kExponentBits) - 1) << kMantissaBits;

    static constexpr uint16_t encode(double value) {
        const auto bits = __builtin_bit_cast(uint64_t, value);
        const auto sign = static_cast<uint16_t>((bits >> 48) & kSignBit);
        if (__builtin_isnan(value)) return sign | kInfinity | (1 << (kMantissaBits - 1));
        const int exponent = static_cast<int>((bits >> 52) & 0x7ff) - 1023 + kBias;
        if (exponent >= (1 << kExponentBits) - 1) return sign | kInfinity;
        const int shift = 52 - kMantissaBits + (exponent < 1 ? 1 - exponent : 0);
        if (shift > 54) return sign;
        const uint64_t significand = (bits & ((1ULL << 52) - 1)) | (1ULL << 52);
        const uint64_t rounded = (significand + (1ULL << (shift - 1)) - 1 + ((significand >> shift) & 1)) >> shift;
        return sign | static_cast<uint16_t>(rounded + (exponent < 1 ? 0 : (exponent - 1) << kMantissaBits));
    }

    uint16_t bits_;
};

using Float16 = Float16Format<5>;
using BFloat16 = Float16Format<8>;

ASCRIG_ELEMENT_TYPE(Float16, float16);
ASCRIG_ELEMENT_TYPE(BFloat16, bfloat16);

}  // namespace ascrig
