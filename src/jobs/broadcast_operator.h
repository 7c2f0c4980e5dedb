// One call of a built-in operator that broadcasts, on the session's machine. Failures throw Error.
#pragma once

#include "broadcast/host/plan.h"
#include "operators/kernels.h"
#include "tensor/tensor_type.h"

namespace ascrig::jobs {

class BroadcastOperator {
public:
    BroadcastOperator(const std::string& name, const std::string& path);

    // Returns the output's type.
    tensor::TensorType plan(const tensor::TensorType& x, const tensor::TensorType& y);
    std::string explain() const { return broadcast::explain(plan_); }

    // False if the launch stopped.
    bool run(void* x, void* y, void* z) const;

private:
    std::vector<operators::Kernel> kernels_;  // one for each type
    broadcast::Options options_;
    operators::Kernel kernel_{};
    broadcast::Plan plan_{};
};

}  // namespace ascrig::jobs
