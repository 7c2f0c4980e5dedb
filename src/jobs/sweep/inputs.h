// The values of a case's inputs: random, from a range, from a generator or from a file.
#pragma once

#include "jobs/sweep/python.h"
#include "jobs/sweep/space.h"

namespace ascrig::jobs::sweep {

bool has_empty(const Tensors& tensors);

class Inputs {
public:
    Inputs(const SweepRequest& request, const Space& space, Python& python);  // throws Error

    // None if the case has no such inputs. Each `draw` has other values.
    std::optional<Tensors> make(const Case& point, uint64_t draw);

    // What a Python function may ask for, beside tensors.
    std::vector<NamedText> python_arguments(const Case& point) const;

private:
    struct Bound {
        double number = 0;
        std::optional<Formula> formula{};
    };
    struct Source {
        std::optional<Tensor> fixed{};
        std::optional<PythonFunction> generator{};
        std::vector<Bound> range{};
    };

    Source source_for(const Operand& input) const;
    std::optional<Tensor> generate(const PythonFunction& generator, const Tensor& wanted, uint64_t seed,
                                   const Case& point, const Tensors& earlier);

    const SweepRequest& request_;
    const Space& space_;
    Python& python_;
    std::vector<Source> sources_;
};

}  // namespace ascrig::jobs::sweep
