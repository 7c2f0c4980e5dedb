// Runs a kernel on lanes that are masked, strided, or fewer than it takes at once.
#pragma once

#include "ascrig/instruction.h"
#include "exec/elementwise/kernel.h"

namespace ascrig::exec::elementwise {

// The operands behind a batch's destination and its sources; null where a source is a scalar or absent.
struct Streams {
    const Operand* destination;
    const Operand* sources[kSourceCount];
};

// Executes the repeats from `first_repeat` on, one at a time. `batch` brings the scalars and the modes.
void run_repeats(const Kernel& kernel, Batch batch, const Streams& streams, const Lanes& lanes, uint64_t first_repeat);

}  // namespace ascrig::exec::elementwise
