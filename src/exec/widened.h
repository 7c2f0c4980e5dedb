// Arithmetic on bfloat16 by way of float: two Casts up, one operation, and a Cast down.
// Done in one pass on bfloat16, it gives the same bits.
#pragma once

#include <cstddef>
#include <cstdint>

#include "ascrig/instruction.h"

namespace ascrig::exec {

// Each of these is true only of an instruction whose operands are contiguous, and that has no special modes.
bool is_plain_widening(const Instruction& instruction);
bool is_plain_narrowing(const Instruction& instruction);
bool is_plain_float_arithmetic(const Instruction& instruction);

void widen(std::byte* to, const std::byte* from, uint64_t count);
// `op` is that of a plain float arithmetic, and `type` is float or bfloat16.
void combine(Op op, ElementType type, std::byte* to, const std::byte* first, const std::byte* second, uint64_t count);

}  // namespace ascrig::exec
