// `ascrig coverage`: what ascrig has of the vendor's APIs, and what a user's sources need beyond that.
#pragma once

#include <string>

#include "jobs/job.h"

namespace ascrig::jobs {

// A line for each API; with a chip, only for those that it has.
std::string coverage_listing(const std::string& chip);

// docs/coverage.md.
std::string coverage_page();

// Prints its findings. What is absent is an error, and makes the verdict "unsupported".
report::Report check_coverage(const Words& sources, const BuildOptions& build, const runtime::Options& options);

}  // namespace ascrig::jobs
