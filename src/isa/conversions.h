// What a converting instruction carries, and which conversions each chip has.
#pragma once

#include <cstdint>

#include "ascrig/element_type.h"
#include "ascrig/op.h"
#include "ascrig/rounding.h"
#include "chip/chip.h"
#include "isa/type_set.h"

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

// One bit for each Rounding.
using RoundingSet = uint8_t;

constexpr RoundingSet only(Rounding rounding) { return 1U << static_cast<unsigned>(rounding); }

// The modes that the documents list for Cast between two types; none if the chip lacks the pair.
RoundingSet cast_roundings(const chip::Architecture& architecture, ElementType from, ElementType to);

// The types to which an operation of the family takes `from`.
TypeSet conversion_targets(const chip::Architecture& architecture, Op op, ElementType from);

}  // namespace ascrig::isa
