// BilinearInterpolation on bytes.
#pragma once

#include "ascrig/instruction.h"

namespace ascrig::exec::elementwise {

void interpolate(const Instruction& instruction);

}  // namespace ascrig::exec::elementwise
