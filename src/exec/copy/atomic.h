// Stores to GM that combine with what is there.
#pragma once

#include "ascrig/instruction.h"

namespace ascrig::exec {

// Each element is updated atomically with respect to the atomic stores of other threads.
void store_atomically(const Instruction& instruction);

}  // namespace ascrig::exec
