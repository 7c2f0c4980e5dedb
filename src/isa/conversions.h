// What a converting instruction carries.
#pragma once

#include <cstdint>

#include "ascrig/element_type.h"
#include "ascrig/rounding.h"

namespace ascrig::isa {

// Between equal float types, it rounds to a whole number.
struct Conversion {
    ElementType from;
    ElementType to;
    Rounding rounding = Rounding::nearest_even;
    // Integers: clamp instead of wrapping round. Floats: infinities become the largest value, and NaN becomes 0.
    bool saturates = false;
    bool keeps_nan = false;            // even when saturating
    bool drops_negative_zero = false;  // when rounding to a whole number
};

// The details of every instruction of the family. `scalar` holds a factor, or the DEQSCALE register.
struct ConversionDetails {
    Conversion conversion;
    // CastDequant to bytes fills one half of each destination block. Strides are in bytes.
    uint32_t half_block_offset = 0;
    uint32_t block_stride = 0;
    uint32_t repeat_stride = 0;
};

// How CastDequant takes an int16_t to a byte: the DEQSCALE register, or one of the 16 entries of a table in UB.
struct Quantiser {
    static constexpr unsigned kTableEntries = 16;

    uint64_t scale_bits : 32;  // a float, of whose mantissa the top 10 bits count
    uint64_t reserved : 5;
    int64_t offset : 9;
    uint64_t is_signed : 1;
    uint64_t unused : 17;
};

}  // namespace ascrig::isa
