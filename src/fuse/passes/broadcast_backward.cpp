#include <utility>

#include "fuse/passes/passes.h"

namespace ascrig::fuse {
namespace {

// The axes of `node` along which some operand varies keep their sizes, and the others get 1.
Shape varying_shape(const Graph& graph, const Node& node) {
    Shape shape(node.shape.size(), 1);
    for (const int index : node.operands) {
        const Node& operand = graph.nodes[index];
        if (operand.kind == Kind::constant) continue;
        if (operand.kind != Kind::broadcast) return node.shape;
        for (size_t axis = 0; axis < shape.size(); ++axis) {
            if (operand.strides[axis] != 0 || node.shape[axis] == 0) shape[axis] = node.shape[axis];
        }
    }
    return shape;
}

}  // namespace

Node broadcast_node(const Graph& graph, int operand, const Shape& shape) {
    Node node{{.kind = Kind::broadcast, .type = graph.nodes[operand].type, .operands = {operand}}, shape};
    node.strides = broadcast_strides(graph.nodes[operand].shape, shape);
    return node;
}

Graph move_broadcasts_backward(const Graph& graph) {
    return rebuild(graph, [](Graph& into, Node node, int) {
        if (node.kind == Kind::broadcast && into.nodes[node.operands[0]].kind == Kind::broadcast)
            return into.add(broadcast_node(into, into.nodes[node.operands[0]].operands[0], node.shape));
        if ((node.kind != Kind::apply && node.kind != Kind::cast) || product_of(node.shape) == 0) return into.add(node);
        const Shape full = std::exchange(node.shape, varying_shape(into, node));
        if (node.shape == full) return into.add(node);
        for (int& index : node.operands) {
            Node operand = into.nodes[index];
            operand.shape = node.shape;
            if (operand.kind == Kind::constant) {
                index = into.add(operand);
            } else {
                index = operand.operands[0];
                if (into.nodes[index].shape != node.shape) index = into.add(broadcast_node(into, index, node.shape));
            }
        }
        const int small = into.add(node);
        return into.add(broadcast_node(into, small, full));
    });
}

}  // namespace ascrig::fuse
