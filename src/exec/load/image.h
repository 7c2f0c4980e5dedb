// Op::load_image: a feature map's expansion for a convolution.
#pragma once

#include "ascrig/instruction.h"

namespace ascrig::exec {

void load_image(const Instruction& instruction);

}  // namespace ascrig::exec
