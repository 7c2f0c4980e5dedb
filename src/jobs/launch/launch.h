// `ascrig launch`: runs one kernel of a source on tensors, with no host program.
#pragma once

#include <cstdint>
#include <string>

#include "jobs/job.h"
#include "jobs/launch/bindings.h"

namespace ascrig::jobs {

struct LaunchRequest {
    Words files;         // the first defines the kernel
    std::string kernel;  // "add", "ops::add<float,8>"; empty if the source has only one
    uint64_t blocks = 1;
    uint64_t tiling_key = 0;
    Bindings bindings;
    BuildOptions build;
    runtime::Options options;
    Words own_command;  // this process's command line, which --gdb runs again under the debugger
};

// Throws Error if the files or the options cannot serve.
driver::BuildRequest kernel_build_request(const LaunchRequest& request);

report::Report launch(const LaunchRequest& request);

}  // namespace ascrig::jobs
