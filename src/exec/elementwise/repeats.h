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

// Executes one repeat at a time. `batch` brings the scalars and the modes, and is used up.
void run_repeats(const Kernel& kernel, Batch& batch, const Streams& streams, const Lanes& lanes);

// For contiguous operands whose last lanes do not fill a granule, or a comparison's destination.
void run_with_tail(const Kernel& kernel, Batch& batch, const Streams& streams, const Lanes& lanes);

}  // namespace ascrig::exec::elementwise
