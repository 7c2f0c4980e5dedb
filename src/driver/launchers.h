// What ascendc_library() adds to a source: a C function for each kernel, which ACLRT_LAUNCH_KERNEL names.
#pragma once

#include <filesystem>

#include "driver/toolchain.h"

namespace ascrig::driver {

// It defines the functions, and declares each in `headers`/aclrtlaunch_<kernel>.h. Kernels that are templates or
// overloaded get none.
Epilogue launchers(const std::filesystem::path& headers);

}  // namespace ascrig::driver
