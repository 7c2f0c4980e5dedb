// One rank's part of `ascrig op --project`: its tensors, its plan and its launch.
#pragma once

#include <deque>

#include "jobs/operator.h"
#include "jobs/tensor_store.h"
#include "project/launch.h"
#include "tensor/output.h"

namespace ascrig::jobs {

// Each step throws Error. The calling thread's device is the rank's during each.
class Rank {
public:
    // Reads the inputs, runs inference and tiling, and has the kernel compiled. `groups` fill the group attributes.
    Rank(const OperatorRequest& request, const std::shared_ptr<const project::Operator>& op, unsigned rank,
         const std::vector<std::string>& groups, TensorStore& tensors);
    ~Rank();
    Rank(const Rank&) = delete;
    Rank& operator=(const Rank&) = delete;

    const project::Plan& plan() const { return plan_; }
    std::string explain() const;

    void launch();
    bool finish();  // false if the launch stopped

    // Their paths are empty where --out gives none.
    const std::vector<tensor::Output>& outputs() const { return outputs_; }
    const std::vector<std::string>& output_names() const { return output_names_; }

private:
    std::vector<gert::Tensor> open_input(const project::Parameter& parameter, const project::Call& so_far);
    std::vector<gert::Tensor> declare_output(const project::Parameter& parameter, const project::Call& so_far);
    void complete_outputs(project::Call& call);
    void place_outputs();
    void add_inputs_asked_for();

    const OperatorRequest& request_;
    const project::Definition& definition_;
    unsigned rank_;
    TensorStore& tensors_;
    std::deque<std::vector<std::byte>> literals_;
    std::vector<tensor::Spec> output_specs_;  // one for each output that is present
    std::vector<tensor::Output> outputs_;
    std::vector<std::string> output_names_;
    project::Plan plan_;
    void* workspace_ = nullptr;
    std::shared_ptr<machine::Stream> stream_;
    std::map<size_t, gert::Shape> shapes_from_kernel_;
};

}  // namespace ascrig::jobs
