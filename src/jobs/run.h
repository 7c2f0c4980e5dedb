// `ascrig run`: builds sources into a program and runs it, or runs a program that is already built.
#pragma once

#include "jobs/job.h"

namespace ascrig::jobs {

struct RunRequest {
    Words files;
    Words arguments;  // the program's own
    BuildOptions build;
    runtime::Options options;
};

report::Report run(const RunRequest& request);

}  // namespace ascrig::jobs
