// The operator that is swept. Each call of it runs in a forked process, as `ascrig op` would run it.
#pragma once

#include <map>

#include "driver/process.h"
#include "jobs/operator.h"

namespace ascrig::jobs::sweep {

// The numbers and the choices that --explain gives, each under a name that lasts from case to case.
using Tiling = std::map<std::string, int64_t>;

enum class Status : uint8_t { passed, refused, skipped, failed };

struct Outcome {
    Status status = Status::passed;
    report::Report report{};  // its message says why a case was refused or skipped, or how its result is wrong
    std::string log{};        // what the run printed
    Tiling tiling{};          // empty if the run did not get so far
    double seconds = 0;
};

class Subject {
public:
    // Builds a project's host code. Throws Error.
    Subject(const OperatorRequest& request, const driver::ScratchFolder& scratch);

    const Words& inputs() const { return inputs_; }
    const Words& outputs() const { return outputs_; }
    const Words& required_outputs() const { return required_outputs_; }
    bool is_built_in() const { return is_built_in_; }

    // A case that passed has written its outputs. Throws Error for a stop that no other case would escape.
    Outcome run(OperatorRequest request) const;

private:
    void read_definition(const OperatorRequest& request);
    bool is_refusal(const report::Report& report) const;

    const driver::ScratchFolder& scratch_;
    bool is_built_in_;
    Words inputs_{"x", "y"};
    Words outputs_{"z"};
    Words required_outputs_{"z"};
};

}  // namespace ascrig::jobs::sweep
