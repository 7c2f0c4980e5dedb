// Compiles expressions in one run of the compiler, and runs them with the checker on and auto-sync off.
#pragma once

#include <deque>

#include "fuse/evaluator.h"
#include "fuse/parser.h"
#include "jobs/fuse/kernel.h"

namespace ascrig::test {

// Inputs are written as "x=f16[S,8]".
fuse::Parsed parse_expression(const std::string& source, const fuse::Names& inputs);

struct FusedCase {
    std::string text;  // as a command line, for messages
    fuse::Graph graph;
    fuse::Compiled compiled;
    std::string name;
};

struct FusedOutcome {
    std::string findings;
    fuse::Comparison comparison;
};

class FusedBatch {
public:
    explicit FusedBatch(const chip::Chip& chip) : chip_(chip) {}

    const FusedCase& add(const std::string& source, const fuse::Names& inputs, const fuse::Settings& settings = {});
    const std::deque<FusedCase>& cases() const { return cases_; }

    // With the emitted tiling, unless `plans` has one for each nest.
    FusedOutcome run(const FusedCase& one, const fuse::Numbers& symbols = {},
                     const std::vector<fusion::Plan>& plans = {},
                     const std::shared_ptr<machine::Observer>& observer = nullptr);

private:
    const chip::Chip& chip_;
    std::deque<FusedCase> cases_;
    jobs::FusedLibrary sources_;
    std::string library_;
};

struct RandomExpression {
    std::string source;
    fuse::Names inputs;
    fuse::Numbers symbols;
};
RandomExpression random_expression(uint32_t seed);

}  // namespace ascrig::test
