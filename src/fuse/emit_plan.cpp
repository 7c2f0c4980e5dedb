// The tiling data, the workspace, and the host's choice of a plan.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "fuse/emit.h"

namespace ascrig::fuse {
namespace {

size_t total_count(const Schedule& schedule) {
    return std::ranges::count(schedule.buffers, Buffer::Role::total, &Buffer::role);
}

// NumPy has no extreme of nothing, and indices have 32 bits.
std::string refusals_text(const Graph& graph, const Names& fields) {
    std::set<std::string> lines;
    for (const Node& node : graph.nodes) {
        if (!node.length.constant())
            lines.insert(fmt::format("    if ({} >= INT32_MAX) return {{\"a gathered axis is too long\"}};\n",
                                     node.length.text(fields)));
        if (node.kind != Kind::reduce || node.function <= Function::multiply) continue;
        for (size_t axis = 0; axis < node.shape.size(); ++axis) {
            const Size& size = graph.nodes[node.operands[0]].shape[axis];
            if (size == node.shape[axis] || size.constant()) continue;
            lines.insert(fmt::format("    if ({} == 0) return {{\"an empty axis has no {}\"}};\n", size.text(fields),
                                     name_of(node.function)));
        }
    }
    return join({lines.begin(), lines.end()}, "");
}

}  // namespace

uint64_t exchange_offset(const Compiled& compiled, size_t nest, size_t total) {
    for (size_t earlier = 0; earlier < nest; ++earlier) {
        size_t most = 0;
        for (size_t number = 0; number < compiled.nests[earlier].schedules.size(); ++number) {
            const Schedule& schedule = compiled.nests[earlier].schedules[number];
            if (compiled.is_emitted(earlier, number) && schedule.folding == Folding::across_cores)
                most = std::max(most, total_count(schedule));
        }
        total += most;
    }
    return total * compiled.target.chip->vector_cores * fusion::kExchangeBytes;
}

std::string tiling_text(const Compiled& compiled, const OperatorName& name) {
    const Program& program = compiled.program;
    std::string text =
        fmt::format("#pragma once\n\n#include \"fusion/plan.h\"\n\nstruct {}Tiling {{\n    fusion::Plan plans[{}];\n",
                    name.camel, std::max<size_t>(compiled.nests.size(), 1));
    for (const std::string& symbol : field_names(program.graph)) text += fmt::format("    int64_t {};\n", symbol);
    if (const size_t count = program.tensors.size() - program.parameter_count(); count != 0)
        text += fmt::format("    int64_t offsets[{}];  // of tensors in the workspace\n", count);
    return text + "};\n";
}

std::string plan_text(const Compiled& compiled, const OperatorName& name) {
    const Program& program = compiled.program;
    const Names fields = field_names(program.graph, "data.");
    std::string body = refusals_text(program.graph, fields);
    for (size_t number = 0; number < compiled.nests.size(); ++number) {
        const TiledNest& nest = compiled.nests[number];
        for (const Choice& choice : nest.choices) {
            Names tests;
            for (size_t symbol = 0; symbol < fields.size(); ++symbol) {
                if (choice.bounds[symbol] >= 0)
                    tests.push_back(fmt::format("{} <= {}", fields[symbol], choice.bounds[symbol]));
            }
            const fusion::Plan& plan = choice.plan;
            const Schedule& schedule = nest.schedules[plan.schedule];
            const std::string assignment = fmt::format(
                "data.plans[{}] = {{{}, {}, {}, {}, {{{}}}}};  // {}\n", number, plan.schedule, plan.cores, plan.parts,
                plan.piece, to_text({plan.tile, plan.tile + schedule.nest.sizes.size()}, {}), schedule.name());
            if (nest.choices.size() == 1) {
                body += "    " + assignment;
            } else {
                body += fmt::format("    {}{}{{\n        {}{}", &choice == nest.choices.data() ? "" : "} else ",
                                    tests.empty() ? "" : "if (" + join(tests, " && ") + ") ", assignment,
                                    tests.empty() ? "    }\n" : "");
            }
        }
    }
    body +=
        fmt::format("    fusion::Launch launch{{nullptr, 1, {}}};\n", exchange_offset(compiled, compiled.nests.size()));
    for (size_t index = program.parameter_count(); index < program.tensors.size(); ++index) {
        const Tensor& tensor = program.tensors[index];
        body += fmt::format("    data.offsets[{}] = launch.reserve({});\n", index - program.parameter_count(),
                            (product_of(tensor.shape) * (bits_of(tensor.type) / 8)).text(fields));
    }
    return fmt::format(
        R"(// The plans of {0}, as a model of the {2} ranked them: {{schedule, cores, parts, piece, tile}}.
#pragma once

#include "../op_kernel/{1}_tiling.h"

// Fills in all of `data` but the named sizes.
inline fusion::Launch plan_{1}({0}Tiling& data, uint32_t cores) {{
{3}    for (const fusion::Plan& plan : data.plans) launch.use_cores(plan.cores < cores ? plan.cores : cores);
    return launch;
}}
)",
        name.camel, name.snake, compiled.target.chip->soc_name, body);
}

}  // namespace ascrig::fuse
