// The element types of 8 and 4 bits that C++ lacks. They hold a value and convert; they have no arithmetic.
#pragma once

#include <cstdint>
#include <type_traits>

#include "ascrig/element_type.h"

namespace ascrig {

// Rounds to nearest and does not saturate, where the type has an infinity or a NaN to overflow to.
uint8_t encode_narrow_float(ElementType type, double value);
float decode_narrow_float(ElementType type, uint8_t bits);

// A 4-bit format keeps two values in the byte; conversions see the low one.
template <ElementType kType>
class NarrowFloat {
public:
    NarrowFloat() = default;

    template <class T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
    NarrowFloat(T value) : bits_(encode_narrow_float(kType, static_cast<double>(value))) {}

    operator float() const { return decode_narrow_float(kType, bits_); }

    static constexpr NarrowFloat from_bits(uint8_t bits) { return __builtin_bit_cast(NarrowFloat, bits); }
    constexpr uint8_t bits() const { return bits_; }

private:
    uint8_t bits_;
};

template <ElementType kType>
struct ElementTypeOf<NarrowFloat<kType>> {
    static constexpr ElementType value = kType;
};

// One value in the low nibble. Like C++'s own integers, it wraps round.
class Int4 {
public:
    Int4() = default;
    constexpr Int4(int value) : bits_(value & 0xf) {}

    constexpr operator int() const { return ((bits_ & 0xf) ^ 8) - 8; }

private:
    uint8_t bits_;
};

struct Int4Pair {
    uint8_t bits;
};

ASCRIG_ELEMENT_TYPE(Int4, int4);
ASCRIG_ELEMENT_TYPE(Int4Pair, int4);

}  // namespace ascrig
