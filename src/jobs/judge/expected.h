// Compares what a kernel wrote with what --expect says that it should have.
#pragma once

#include <string>
#include <vector>

#include "jobs/judge/judge.h"

namespace ascrig::jobs::judge {

class ExpectedOutputs {
public:
    // Binds each to an output of the trial's kernel, in a file of `scratch`. Throws Error if it cannot be compared.
    ExpectedOutputs(Trial& trial, const driver::ScratchFolder& scratch);

    bool were_written() const;

    // What differs, or nothing. An output for which --out names a file is also written there.
    std::string differences() const;

private:
    struct Pair {
        tensor::Spec expected;
        tensor::Spec written;
        std::string kept_path;
    };

    const Trial& trial_;
    std::vector<Pair> pairs_;
};

}  // namespace ascrig::jobs::judge
