// The two steps of a package's build for which the npu_op_* CMake functions call `ascrig`.
#pragma once

#include "driver/text.h"

namespace ascrig::jobs {

inline constexpr const char* kPackageCommand = "build-package";

// The argument is a file with one "key=value" on a line, of which `step` is "generate" or "kernels". Returns an exit
// code.
int serve_package_step(const std::string& file);

}  // namespace ascrig::jobs
