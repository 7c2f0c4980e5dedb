// Under a cap on memory, running out is no fault of the program or its kernels, and is not reported as their crash.
#pragma once

namespace ascrig::runtime {

// Call it before any thread starts.
void prepare_for_memory_caps();

}  // namespace ascrig::runtime
