// Makes one nest, by asking each node for the element at an index that is affine in the nest's axes. A view only
// changes the index, so by the time that the question reaches a tensor in GM, it is a load's offset and strides.
#pragma once

#include "fuse/nest.h"

namespace ascrig::fuse {

// A place in a packed tensor: offset + sum(steps[a] * axis a).
struct Index {
    Size offset = 0;
    Shape steps{};

    auto operator<=>(const Index&) const = default;
};

// Part of a node, to be stored in a tensor.
struct Piece {
    int node;
    int tensor;
    Index index;
};

// What one nest is to store. Folding splits and adds axes as the graph needs.
struct Group {
    Shape sizes;
    Axes reduced = 0;
    std::vector<Piece> pieces{};
};

// A nest, or else the node that is in the way: it must go through GM first. If it is a concatenation, it may do instead
// to part the group at a position along an axis.
struct Folded {
    std::optional<Nest> nest{};
    int obstacle = -1;
    int axis = -1;
    Size position = 0;
};

// `homes` has for each node the tensor that holds it, or -1.
Folded fold_views(const Program& program, const std::vector<int>& homes, Group& group);

// Lays the one piece of `other` over these axes of the group, in row-major order. False if it does not fit them.
bool add_piece(Group& group, Axes axes, const Group& other);

}  // namespace ascrig::fuse
