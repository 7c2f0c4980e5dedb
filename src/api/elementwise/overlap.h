// The documents' rules on a destination that shares bytes with a source.
#pragma once

#include "api/contracts.h"
#include "exec/elementwise/details.h"

namespace ascrig::api::elementwise {

void check_overlap(Core& core, const Instruction& instruction, const exec::ElementwiseDetails& details);

}  // namespace ascrig::api::elementwise
