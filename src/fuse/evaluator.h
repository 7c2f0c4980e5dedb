// The plain meaning of a graph, an element at a time. It shares nothing with the passes or the kernels.
#pragma once

#include "fuse/graph.h"

namespace ascrig::fuse {

struct Comparison {
    uint64_t compared = 0;
    uint64_t undecided = 0;  // elements that rounding may turn into anything, as after a comparison of near equals
    std::string mismatch;    // the first, or empty
};

inline constexpr int64_t kMostCompared = 65536;

// Each float may be off by what float32 arithmetic can lose on the way to it. Of an output with more than
// kMostCompared elements, so many are taken, in runs from its start to its end.
Comparison compare_with_evaluator(const Graph& graph, const Numbers& symbols, const std::vector<const void*>& inputs,
                                  const std::vector<const void*>& outputs);

struct Evaluated {
    std::string bytes;           // doubles, or 64-bit integers for an output of integers
    std::vector<double> errors;  // how far a right kernel's value may lie from each; HUGE_VAL where it is undecided
};

// Every element of each output, before it is rounded to a type of 16 bits.
std::vector<Evaluated> evaluate_outputs(const Graph& graph, const Numbers& symbols,
                                        const std::vector<const void*>& inputs);

}  // namespace ascrig::fuse
