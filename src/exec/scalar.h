// The scalar pipe's accesses, which move a value between memory and the kernel's own variables.
#pragma once

#include <cstddef>

#include "ascrig/instruction.h"

namespace ascrig::exec {

// `value` is what a store or an atomic brings, and what a load or an atomic takes back.
// AtomicCas compares with the instruction's `scalar`.
void execute_scalar(const Instruction& instruction, std::byte* value);

}  // namespace ascrig::exec
