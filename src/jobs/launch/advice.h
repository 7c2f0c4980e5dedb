// Tells someone who has a bare kernel how to run it.
#pragma once

#include <string>

#include "driver/kernels.h"
#include "jobs/job.h"

namespace ascrig::jobs {

// An `ascrig launch` command for each kernel that a source defines, each after a line break.
std::string launch_commands(const std::string& file, const driver::Tokens& tokens, const driver::Outline& outline,
                            const BuildOptions& build, const runtime::Options& options);

}  // namespace ascrig::jobs
