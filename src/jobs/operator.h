// `ascrig op`: runs a built-in operator on tensors.
#pragma once

#include <string>
#include <vector>

#include "jobs/job.h"
#include "jobs/project/arguments.h"
#include "runtime/options.h"
#include "tensor/spec.h"

namespace ascrig::jobs {

struct OperatorRequest {
    std::string name;
    std::vector<tensor::Spec> inputs;
    std::vector<tensor::Spec> outputs;  // with no file among them, a summary of the result is printed
    std::string path = "auto";
    bool explain = false;
    runtime::Options options;

    // For an operator project.
    std::string project{};
    std::vector<NamedText> attributes{};
    std::vector<NamedText> formats{};
    std::vector<NamedText> values{};
    unsigned ranks = 1;
    BuildOptions build{};
    Words own_command{};
    bool house_rules = false;
    bool is_built_in = false;
};

// "add, sub, ...", for messages.
std::string operator_names();

// The kernel runs in this process, whose session then writes the report and exits with the verdict.
[[noreturn]] void run_operator(const OperatorRequest& request);

}  // namespace ascrig::jobs
