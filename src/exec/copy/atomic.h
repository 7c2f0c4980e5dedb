// Stores to GM that combine with what is there.
#pragma once

#include "ascrig/instruction.h"

namespace ascrig::exec {

// Each element is updated atomically with respect to the atomic stores of other threads.
void store_atomically(const Instruction& instruction);
void combine_atomically(AtomicOp op, ElementType type, bool saturates_halves, std::byte* to, const std::byte* from,
                        uint64_t bytes);

}  // namespace ascrig::exec
