// Kernels are compiled when a call first needs them: one for each column and tiling key.
#pragma once

#include "ascrig/operator_entry.h"
#include "project/kernel_order.h"

namespace ascrig::project {

// Any thread may call it. The compiler's messages go to stderr. Throws Error, with the verdict of the build.
KernelEntry load_kernel(const KernelOrder& order);

}  // namespace ascrig::project
