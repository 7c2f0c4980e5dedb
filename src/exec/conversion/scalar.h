// Converts one value between any two real element types, exactly as defined. Every fast path must agree with it.
#pragma once

#include <cstdint>

#include "isa/conversions.h"

namespace ascrig::exec {

// The value is in the low bits; the others are ignored in the source and 0 in the result.
uint64_t convert_value(const isa::Conversion& conversion, uint64_t bits);

}  // namespace ascrig::exec
