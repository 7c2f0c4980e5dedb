// What `launch` shares with `judge`.
#pragma once

#include "jobs/launch/launch.h"

namespace ascrig::cli {

// --kernel, --blocks, and those that bind the kernel's parameters.
void add_kernel_options(CLI::App& command, jobs::LaunchRequest& request);

}  // namespace ascrig::cli
