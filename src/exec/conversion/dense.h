// Conversions of elements that lie side by side.
#pragma once

#include <cstddef>
#include <cstdint>

#include "isa/conversions.h"

namespace ascrig::exec {

// Elements of 4 bits are packed, the first in the low nibble. `to` may equal `from` if the result is no wider.
void convert_dense(const isa::Conversion& conversion, std::byte* to, const std::byte* from, uint64_t count);

// As convert_dense, on the best SIMD target. If it has no way to this result, it does nothing and returns false.
bool convert_with_simd(const isa::Conversion& conversion, std::byte* to, const std::byte* from, uint64_t count);

// The element of `width` bits that starts `bit` bits from `base`.
uint64_t load_bits(const std::byte* base, int64_t bit, unsigned width);
void store_bits(std::byte* base, int64_t bit, unsigned width, uint64_t value);

}  // namespace ascrig::exec
