// From an instruction's footprint in GM to the few numbers that the memory system needs.
#pragma once

#include <cstdint>

#include "ascrig/instruction.h"
#include "timing/record.h"

namespace ascrig::timing {

// `offset` is that of the footprint's base in its allocation.
Span span_of(const Footprint& footprint, uint64_t offset);

// The runs that touch one more line than their length needs. An allocation starts on a line.
double count_unaligned_rows(const Span& span, uint32_t line_bytes);

}  // namespace ascrig::timing
