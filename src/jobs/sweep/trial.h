// One case of a sweep: its inputs, the operator's run, the reference, and the comparison.
#pragma once

#include "jobs/sweep/inputs.h"
#include "jobs/sweep/subject.h"

namespace ascrig::jobs::sweep {

Outcome skipped(const std::string& reason);

class Trials {
public:
    Trials(const SweepRequest& request, const Space& space);  // throws Error

    double timeout() const { return timeout_; }  // of one run of the operator; 0: none
    bool has_reference() const { return function_ || !expression_.empty(); }

    // Throws Error for what ends the sweep, and Interrupted.
    Outcome run(const Case& point, double timeout);

    // Writes the case's inputs to the folder, and returns the arguments with which `ascrig op` runs it.
    Words keep(const Case& point, const std::string& folder);
    // --attr, --value and --format, as the user gave them or for one case.
    Words settings(const Case* point) const;

private:
    struct Results {
        Tensors outputs;
        Tensors references;
    };

    void check_names() const;
    void choose_reference();
    Tolerance tolerance_for(const std::string& output) const;

    OperatorRequest request_for(const Case& point, const Tensors& inputs, const std::string& folder) const;
    Tensors evaluate(const Case& point, const Tensors& inputs) const;
    Tensors references_for(const Case& point, const Tensors& inputs);
    Outcome run_once(const Case& point, uint64_t draw, double timeout, Results& results);
    std::string mismatch_in(const Results& results) const;
    bool agrees_with_more_draws(const Case& point, double timeout, Results results);

    const SweepRequest& request_;
    const Space& space_;
    driver::ScratchFolder scratch_;
    double timeout_;
    Python python_;
    Inputs inputs_;
    Subject subject_;
    Words outputs_;  // those that are asked for
    std::optional<PythonFunction> function_;
    std::string expression_;
    std::string expression_origin_ = "--ref";
};

}  // namespace ascrig::jobs::sweep
