// `ascrig sweep`: runs an operator over many shapes and types against a reference, and shrinks the first failure.
#pragma once

#include <optional>

#include "jobs/operator.h"

namespace ascrig::jobs {

// Its texts are those of the options, which docs/sweep.md describes.
struct SweepRequest {
    OperatorRequest op;      // with no tensors
    bool has_ranks = false;  // tensors then have the rank as a first axis, for a reference or a generator
    bool has_timeout = false;
    std::vector<NamedText> inputs;
    std::vector<NamedText> outputs;  // the text may be empty
    std::vector<NamedText> sizes;
    std::vector<NamedText> ranges;
    std::vector<NamedText> generators;
    std::optional<uint64_t> max_elements;
    uint64_t seed = 0;

    std::string reference;
    std::string python = "python3";
    std::vector<NamedText> accuracies;  // with no name: for every output
    std::optional<double> rtol;
    std::optional<double> atol;

    std::optional<uint64_t> cases;
    std::optional<double> seconds;
    std::string keep;
    std::string report_path;

    // For the commands that repeat a case: the options that `ascrig op` has too, but for --attr, --value and --format;
    // and those of the sweep that bear on a single case, but for --in, --out and --size.
    std::string program;
    Words op_words;
    Words case_words;
};

// A Job. It writes `report_path` itself, since that report has more in it than a run's.
report::Report run_sweep(const SweepRequest& request);

}  // namespace ascrig::jobs
