#include <map>

#include "fuse/passes/passes.h"

namespace ascrig::fuse {

Graph rebuild(const Graph& graph, const std::function<int(Graph&, Node, int)>& rewrite) {
    Graph result{graph.symbols, graph.inputs, graph.outputs, {}, {}};
    const std::vector<int> uses = graph.uses();
    std::vector<int> renamed(graph.nodes.size());
    for (size_t old = 0; old < graph.nodes.size(); ++old) {
        if (uses[old] == 0) continue;
        Node node = graph.nodes[old];
        for (int& operand : node.operands) operand = renamed[operand];
        renamed[old] = rewrite(result, std::move(node), static_cast<int>(old));
        if (graph.ends_operator[old]) result.ends_operator[renamed[old]] = true;
    }
    for (Tensor& output : result.outputs) output.node = renamed[output.node];
    return result;
}

Graph share_common_subexpressions(const Graph& graph) {
    std::map<Node, int> known;
    return rebuild(graph, [&](Graph& into, Node node, int) {
        const bool commutes =
            node.kind == Kind::apply && (node.function == Function::add || node.function == Function::multiply);
        if (commutes && node.operands[0] > node.operands[1]) std::swap(node.operands[0], node.operands[1]);
        const auto [place, is_new] = known.try_emplace(node, into.nodes.size());
        return is_new ? into.add(std::move(node)) : place->second;
    });
}

}  // namespace ascrig::fuse
