// From a graph to Ascend C. docs/fusion.md has the steps.
#pragma once

#include <map>

#include "fuse/tiling.h"

namespace ascrig::fuse {

struct Settings {
    bool fuses = true;  // otherwise each operator is a launch of its own
    CopyPath path = CopyPath::any;
    bool keeps_all_schedules = false;  // in the source, so that any candidate can run
};

struct Compiled {
    Target target;
    Settings settings;
    Program program;
    std::vector<TiledNest> nests;

    size_t launch_count() const;
    size_t launch_of(size_t nest) const { return settings.fuses ? 0 : program.nests[nest].level; }
    bool is_emitted(size_t nest, size_t schedule) const;
};

Compiled compile(const Graph& graph, const Target& target, const Settings& settings = {});

// The graph, the nests, and for each the candidates at these sizes.
std::string explain(const Compiled& compiled, const Numbers& symbols);
std::string describe(const TiledNest& nest, const fusion::Plan& plan);

struct OperatorName {
    std::string snake;
    std::string camel;
};
using Files = std::map<std::string, std::string>;  // by their paths within a project

// op_kernel/NAME.cpp, op_kernel/NAME_tiling.h and op_host/NAME_plan.h. They need ops/fusion as op_kernel/fusion.
// `statements` head the kernel as a comment.
Files emit_kernel(const Compiled& compiled, const OperatorName& name, const Names& statements);

// What a project has besides: the definition, a test, and a README.
Files emit_project(const Compiled& compiled, const OperatorName& name, const Names& statements,
                   const std::string& compute_unit);

}  // namespace ascrig::fuse
