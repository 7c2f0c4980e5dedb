// What every job shares: the options of a build, and how a job ends.
#pragma once

#include <functional>
#include <string>

#include "driver/build.h"
#include "report/report.h"
#include "runtime/options.h"

namespace ascrig::jobs {

using driver::Words;

// Prints its own findings, and returns them. What it throws is printed for it.
using Job = std::function<report::Report()>;

// Runs a job, writes the reports that `options` ask for, and returns the exit code.
int conclude(const Job& job, const runtime::Options& options = {});

struct BuildOptions {
    std::string npu_arch;  // empty: that of the chip
    Words compiler_flags;
    Words linker_flags;
    bool gdb = false;                  // build without optimisation, and run under the debugger
    std::function<void()> on_built{};  // for one who limits the build and the run apart
};

// Throws Error if a file is missing or a suppression bad, or if the chip is not of the architecture.
driver::BuildRequest build_request(const Words& inputs, const BuildOptions& build, const runtime::Options& options);

}  // namespace ascrig::jobs
