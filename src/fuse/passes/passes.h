// The passes from a graph to its loop nests, in their order. None changes a result.
#pragma once

#include <functional>

#include "fuse/nest.h"

namespace ascrig::fuse {

// Equal nodes become one, and those that no output needs go.
Graph share_common_subexpressions(const Graph& graph);

// An element-wise function whose operands all repeat along an axis runs before the repeating, on the small tensors.
Graph move_broadcasts_backward(const Graph& graph);

// A gather reads its source from GM. So broadcasts of the source become zero strides, and functions of it alone move
// behind the gather, until neither is left.
Graph rewrite_indirect_loads(const Graph& graph);

// Folds views into loads, and cuts the graph where one nest cannot hold it. What is cut goes through the workspace.
// Without `fuses`, it is also cut after every operator.
Program partition(const Graph& graph, bool fuses);

// Drops axes of size 1, puts the reduced ones last, and joins neighbours that every access walks as one.
Nest merge_axes(const Nest& nest);

// Copies the nodes that outputs need. `rewrite` gets each with its new operands, and returns what stands for it.
Graph rebuild(const Graph& graph, const std::function<int(Graph& into, Node node, int old)>& rewrite);
Node broadcast_node(const Graph& graph, int operand, const Shape& shape);

}  // namespace ascrig::fuse
