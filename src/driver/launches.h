// Turns kernel<<<blocks, ub, stream>>>(arguments) into C++, which include/ascrig/launch_syntax.h completes.
#pragma once

#include <vector>

#include "driver/edits.h"
#include "driver/kernels.h"

namespace ascrig::driver {

// Throws CompileError for a launch that is malformed.
void rewrite_launches(const Tokens& tokens, const std::vector<Kernel>& kernels, Edits& edits);

}  // namespace ascrig::driver
