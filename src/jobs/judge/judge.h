// `ascrig judge`: many sources in one call, each built and run in processes of its own, under limits.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "jobs/launch/launch.h"

namespace ascrig::jobs::judge {

// What to do with one source.
struct Trial {
    LaunchRequest request;   // of a program, only the files, the build and the options count
    bool is_kernel = false;  // else it is a program
    Words arguments;         // a program's
    std::string folder;      // where a program runs; empty: here
    std::vector<tensor::Spec> expected;
    std::optional<double> rtol;  // by default, the element type's
    std::optional<double> atol;
    uint64_t build_seconds = 0;
    uint64_t memory_megabytes = 0;
};

struct Request {
    Words sources;  // files and folders
    Words lists;
    Words options;    // of every case, as on a command line
    Words arguments;  // of every program
    // From a case's command line, in which a program's arguments follow "--". Throws Error.
    std::function<Trial(const Words&)> parse;
    unsigned jobs = 0;         // 0: one for each processor
    std::string results_path;  // empty: the lines go to stdout
    std::string junit_path;
    std::string version;  // ascrig's, since another may judge otherwise
};

// `clean` if every case is, and otherwise `failed`.
report::Report judge_all(const Request& request);

}  // namespace ascrig::jobs::judge
