// `ascrig op NAME --project DIR`: runs a project's own tiling and kernel, with no host program.
#pragma once

#include "jobs/operator.h"

namespace ascrig::jobs {

// As run_operator, it runs in this process and exits with the verdict.
[[noreturn]] void run_project(const OperatorRequest& request);

}  // namespace ascrig::jobs
