// `ascrig fuse`: compiles an expression to Ascend C, runs that, and compares the result with the plain evaluator's.
#pragma once

#include "jobs/job.h"

namespace ascrig::jobs {

struct FuseRequest {
    std::string expression;  // or the path of a file that holds it
    Words inputs;            // as --in has them; a shape may have named sizes
    Words outputs;
    Words sizes;  // "S=7"
    std::string emit;
    std::string model = "mechanism";
    std::string path = "auto";
    bool explain = false;
    bool unfused = false;
    size_t grid = 0;   // candidates to run under the timing model
    size_t bench = 0;  // launches to time on the host
    runtime::Options options;
};

// The kernel runs in this process, whose session then writes the report and exits with the verdict.
[[noreturn]] void run_fuse(const FuseRequest& request);

}  // namespace ascrig::jobs
