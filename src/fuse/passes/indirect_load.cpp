#include <algorithm>

#include "fuse/passes/passes.h"

namespace ascrig::fuse {
namespace {

// The place of the one operand that is not a constant, if the node is element-wise and has just one.
std::optional<size_t> only_operand(const Graph& graph, const Node& node) {
    const auto varies = [&](int operand) { return graph.nodes[operand].kind != Kind::constant; };
    if ((node.kind != Kind::apply && node.kind != Kind::cast) || std::ranges::count_if(node.operands, varies) != 1)
        return std::nullopt;
    return std::ranges::find_if(node.operands, varies) - node.operands.begin();
}

}  // namespace

Graph rewrite_indirect_loads(const Graph& graph) {
    const std::vector<int> uses = graph.uses();
    std::vector<bool> is_shared;
    return rebuild(graph, [&](Graph& into, Node gather, int old) {
        const auto finish = [&](int node) {
            is_shared.resize(into.nodes.size());
            is_shared[node] = uses[old] > 1;
            return node;
        };
        if (gather.kind != Kind::gather) return finish(into.add(gather));
        std::vector<Node> views;
        std::vector<Node> functions;
        int source = gather.operands[0];
        // Each step can uncover work for another, and the walk ends where none applies: the fixed point.
        for (bool is_private = true;;) {
            const Node& node = into.nodes[source];
            is_private &= !is_shared[source];
            if (node.is_view()) {
                if (node.kind != Kind::broadcast || !views.empty()) views.push_back(node);
                source = node.operands[0];
            } else if (const std::optional<size_t> place = only_operand(into, node); place && is_private) {
                functions.push_back(node);
                source = node.operands[*place];
            } else {
                break;
            }
        }
        gather.type = into.nodes[source].type;
        for (; !views.empty(); views.pop_back()) {
            views.back().type = gather.type;
            views.back().operands = {source};
            source = into.add(views.back());
        }
        gather.operands[0] = source;
        int result = into.add(gather);
        for (; !functions.empty(); functions.pop_back()) {
            Node& function = functions.back();
            function.shape = gather.shape;
            for (int& index : function.operands) {
                Node operand = into.nodes[index];
                operand.shape = gather.shape;
                index = operand.kind == Kind::constant ? into.add(operand) : result;
            }
            result = into.add(function);
        }
        return finish(result);
    });
}

}  // namespace ascrig::fuse
