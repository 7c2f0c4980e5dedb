// Builds an operator's kernel for one column and one tiling key.
#pragma once

#include "driver/build.h"
#include "project/kernel_order.h"

namespace ascrig::jobs {

// Everything but the entry point and the tiling structs.
driver::BuildRequest kernel_request(const project::KernelOrder& order);

enum class Instantiation { of_key, none };

// The path of a library that has project::kKernelSymbol. Throws as driver::build does.
std::string build_kernel(const project::KernelOrder& order, Instantiation instantiation = Instantiation::of_key);

// The whole of the command that project::kBuildKernelCommand names. Returns its exit code.
int serve_kernel_order();

}  // namespace ascrig::jobs
