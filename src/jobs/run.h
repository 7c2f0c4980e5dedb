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

// Its parts: the path of the program, built if need be, and the options with the chip that it is built for.
std::string program_for(const RunRequest& request);
runtime::Options options_for(const RunRequest& request);

}  // namespace ascrig::jobs
