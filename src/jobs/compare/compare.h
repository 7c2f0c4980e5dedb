// `ascrig compare`: two builds or reports with each other, or the models with a table of measurements.
#pragma once

#include <optional>

#include "jobs/job.h"

namespace ascrig::jobs {

struct CompareRequest {
    Words files;  // a baseline and a candidate, or one table
    bool as_json = false;
    runtime::Options options;

    double least_speedup = 0;
    std::vector<std::string> cases;  // each the arguments of one run, quoted as in a shell
    Words arguments;                 // for every run, before the case's own
    BuildOptions build;
    Words baseline_flags;
    Words candidate_flags;
    bool needs_same_output = false;

    std::string model = "mechanism";
    std::string refit_path;
    bool is_dry_run = false;
};

// Both print their result on stdout, and throw Error for bad input.
Verdict compare_pair(const CompareRequest& request);
Verdict compare_with_measurements(const CompareRequest& request);

// As opposed to a source or a program.
bool holds_reports(const std::string& path);

}  // namespace ascrig::jobs
