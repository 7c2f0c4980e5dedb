// Kernels are compiled when a call first needs them: one for each column and tiling key.
#pragma once

#include "ascrig/operator_entry.h"
#include "project/kernel_order.h"

namespace ascrig::project {

// Like kBuildKernelCommand, but the order is the name of a built-in operator and the library has its aclnn pair.
inline constexpr const char* kBuildOperatorCommand = "build-operator";

// Has `ascrig` carry out an order, and returns its answer. `product` is for messages. Throws as load_kernel does.
std::string run_builder(const char* command, const std::string& order, const std::string& product);

// Any thread may call it. The compiler's messages go to stderr. Throws Error, with the verdict of the build.
KernelEntry load_kernel(const KernelOrder& order);

}  // namespace ascrig::project
