// The documents' rules on a destination that shares bytes with a source.
#pragma once

#include "api/contracts.h"
#include "exec/elementwise/details.h"

namespace ascrig::api::elementwise {

// Whether some repeat reads bytes of `src` that an earlier one wrote through `dst`.
bool feeds_later_repeat(const Core& core, const Footprint& dst, const Footprint& src, const Lanes& lanes);

void check_overlap(Core& core, const Instruction& instruction, const exec::ElementwiseDetails& details);

}  // namespace ascrig::api::elementwise
