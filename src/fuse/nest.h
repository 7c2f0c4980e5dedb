// A graph as loops. All steps of a nest share its axes, and reach GM by an offset and a stride for each.
#pragma once

#include "fuse/graph.h"

namespace ascrig::fuse {

using Axes = uint32_t;  // bit a stands for axis a

// A load has Kind::input. There are no views or concatenations, and a gather's one operand is its indices.
struct Step : Computation {
    Size gathered_stride = 0;

    Axes strided_axes() const;
    auto operator<=>(const Step&) const = default;
};

struct Nest {
    Shape sizes;
    Axes reduced = 0;  // every reduction is along all of these
    std::vector<Step> steps{};
    std::vector<Step> stores{};
    int level = 0;  // it reads only what nests of lower levels have written

    Axes all_axes() const { return (1U << sizes.size()) - 1; }
    // Keeps these axes, in this order. -1 is a new one of size 1, along which every access is contiguous.
    Nest with_axes(const std::vector<int>& order) const;
};

struct Program {
    Graph graph;
    std::vector<Tensor> tensors;  // the inputs, the outputs, then those in the workspace
    std::vector<Nest> nests;      // by level
    bool is_one_launch = true;

    size_t parameter_count() const { return graph.inputs.size() + graph.outputs.size(); }
    std::string text_of(const Nest& nest) const;
};

}  // namespace ascrig::fuse
