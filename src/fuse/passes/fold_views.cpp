#include "fuse/passes/fold_views.h"

#include <algorithm>
#include <map>
#include <utility>

#include "support/error.h"

namespace ascrig::fuse {
namespace {

constexpr size_t kMostAxes = 30;
constexpr int kMostLoads = 24;
constexpr size_t kMostRecomputations = 4;

// Thrown to start again, with the axis as two, or with a new axis.
struct Split {
    size_t axis;
    Size inner;
};
struct NewReducedAxis {
    Size size;
};
// Thrown where an index has no affine digits.
struct Tangle {};

Size magnitude_of(const Size& step) { return step.is_surely_at_least(0) ? step : step * -1; }

void add_scaled(Index& sum, const Index& index, const Size& factor) {
    sum.offset = sum.offset + index.offset * factor;
    for (size_t axis = 0; axis < index.steps.size(); ++axis)
        sum.steps[axis] = sum.steps[axis] + index.steps[axis] * factor;
}

struct Range {
    Size low;
    Size span = 0;

    Range(const Index& index, const Shape& sizes) : low(index.offset) {
        for (size_t axis = 0; axis < sizes.size(); ++axis) {
            const Size reach = magnitude_of(index.steps[axis]) * (sizes[axis] - 1);
            span = span + reach;
            if (!index.steps[axis].is_surely_at_least(0)) low = low - reach;
        }
    }
};

// Returns index % base, and leaves index / base.
Index take_digit(Index& index, const Size& base, const Shape& sizes) {
    Index digit{index.offset, Shape(sizes.size())};
    for (size_t axis = 0; axis < sizes.size(); ++axis) {
        const Size step = sizes[axis] == 1 ? 0 : index.steps[axis];
        const std::optional<Size> carried = step.exact_quotient(base);
        index.steps[axis] = carried.value_or(0);
        if (carried) continue;
        digit.steps[axis] = step;
        const std::optional<Size> inner = base.exact_quotient(magnitude_of(step));
        if (inner && *inner != sizes[axis] && sizes[axis].exact_quotient(*inner)) throw Split{axis, *inner};
    }
    const Range range(digit, sizes);
    index.offset = range.low.quotient(base);
    if (!range.low.is_surely_at_least(index.offset * base)) index.offset = index.offset - 1;
    const Size start = index.offset * base;
    if (!range.low.is_surely_at_least(start) || !(start + base - 1).is_surely_at_least(range.low + range.span))
        throw Tangle{};
    digit.offset = digit.offset - start;
    return digit;
}

// From a place in a packed tensor of `shape` to where `strides` have that element.
Index follow(Index index, const Shape& shape, const Shape& strides, const Shape& sizes) {
    Index result{0, Shape(sizes.size())};
    Size base = 1;
    Size stride = 0;
    for (size_t axis = shape.size(); axis-- > 0;) {
        if (shape[axis] == 1) continue;
        if (base != 1 && strides[axis] != stride * base)
            add_scaled(result, take_digit(index, std::exchange(base, 1), sizes), stride);
        if (base == 1) stride = strides[axis];
        base = base * shape[axis];
    }
    add_scaled(result, index, stride);
    return result;
}

// Counts through these axes in row-major order, and gives their product.
Index count_through(Axes axes, const Shape& sizes, Size& product) {
    Index index{0, Shape(sizes.size())};
    product = 1;
    for (size_t axis = sizes.size(); axis-- > 0;) {
        if ((axes >> axis & 1) != 0) index.steps[axis] = std::exchange(product, product * sizes[axis]);
    }
    return index;
}

void insert_axis(Group& group, size_t place, const Size& size, bool is_reduced) {
    if (group.sizes.size() == kMostAxes) throw Error("a nest of so many axes is not supported", Verdict::unsupported);
    const Axes before = (1U << place) - 1;
    group.reduced = (group.reduced & before) | (group.reduced & ~before) << 1 | (is_reduced ? 1U << place : 0);
    const auto at = static_cast<std::ptrdiff_t>(place);
    group.sizes.insert(group.sizes.begin() + at, size);
    for (Piece& piece : group.pieces) piece.index.steps.insert(piece.index.steps.begin() + at, 0);
}

void split_axis(Group& group, const Split& split) {
    insert_axis(group, split.axis, group.sizes[split.axis].quotient(split.inner),
                (group.reduced >> split.axis & 1) != 0);
    group.sizes[split.axis + 1] = split.inner;
    for (Piece& piece : group.pieces) piece.index.steps[split.axis] = piece.index.steps[split.axis + 1] * split.inner;
}

class Folder {
public:
    Folder(const Program& program, const std::vector<int>& homes, Group& group)
        : program_(program), nodes_(program.graph.nodes), homes_(homes), group_(group), visits_(nodes_.size()) {}

    Nest fold() {
        for (const Piece& piece : group_.pieces) {
            root_ = homes_[piece.node] == piece.tensor ? piece.node : -1;
            Step store = access(Kind::view, piece.tensor, piece.index);
            store.operands = {visit(piece.node, piece.index)};
            nest_.stores.push_back(store);
        }
        nest_.sizes = group_.sizes;
        nest_.reduced = group_.reduced;
        return nest_;
    }

private:
    bool is_in_gm(int node) const { return homes_[node] >= 0 && node != root_; }

    Step access(Kind kind, int tensor, const Index& index) const {
        Step step{{.kind = kind, .type = program_.tensors[tensor].type, .offset = index.offset, .tensor = tensor}};
        for (size_t axis = 0; axis < group_.sizes.size(); ++axis)
            step.strides.push_back(group_.sizes[axis] == 1 ? 0 : index.steps[axis]);
        return step;
    }

    int add(const Step& step) {
        const auto [place, is_new] = known_.try_emplace(step, nest_.steps.size());
        if (is_new) nest_.steps.push_back(step);
        loads_ += is_new && step.tensor >= 0 ? 1 : 0;
        return place->second;
    }

    int visit(int node, const Index& index) {
        if (is_in_gm(node)) return add(access(Kind::input, homes_[node], index));
        for (const auto& [asked, step] : visits_[node]) {
            if (asked == index) return step;
        }
        if (visits_[node].size() == kMostRecomputations && !nodes_[node].is_view() &&
            nodes_[node].kind != Kind::constant)
            throw Folded{.obstacle = node};
        const int step = compute(node, index);
        visits_[node].emplace_back(index, step);
        return step;
    }

    Index follow_in(int node, const Index& index, const Shape& shape, const Shape& strides, const Shape& sizes) const {
        try {
            return follow(index, shape, strides, sizes);
        } catch (const Tangle&) {
            throw Folded{.obstacle = node};
        }
    }

    Index through_view(int node, const Index& index, const Shape& sizes) const {
        Index inner = follow_in(node, index, nodes_[node].shape, nodes_[node].strides, sizes);
        inner.offset = inner.offset + nodes_[node].offset;
        return inner;
    }

    int compute(int number, const Index& index) {
        const Node& node = nodes_[number];
        if (node.is_view()) return visit(node.operands[0], through_view(number, index, group_.sizes));
        if (node.kind == Kind::concatenate) return concatenate(number, index);
        if (node.kind == Kind::gather) return gather(number, index);
        Step step{node};
        const Index inner = node.kind == Kind::reduce ? reduced_index(number, index) : index;
        int varying = 0;
        int latest = -1;
        for (int& operand : step.operands) {
            varying += nodes_[operand].kind != Kind::constant ? 1 : 0;
            if (nodes_[operand].kind != Kind::constant && !is_in_gm(operand)) latest = std::max(latest, operand);
            operand = visit(operand, inner);
        }
        if (loads_ > kMostLoads && varying > 1) throw Folded{.obstacle = number == root_ ? latest : number};
        return add(step);
    }

    // The reduced axes are those that the index does not use, so that no result is computed twice.
    Index reduced_index(int number, const Index& index) {
        const Node& node = nodes_[number];
        Shape folded = nodes_[node.operands[0]].shape;
        const Shape strides = packed_strides(folded);
        for (size_t axis = 0; axis < folded.size(); ++axis) {
            if (node.shape[axis] != 1) folded[axis] = 1;
        }
        Axes unused = 0;
        for (size_t axis = 0; axis < group_.sizes.size(); ++axis)
            unused |= index.steps[axis] == 0 && group_.sizes[axis] != 1 ? 1U << axis : 0;
        if (unused == 0 && group_.reduced == 0) throw NewReducedAxis{product_of(folded)};
        Size count;
        const Index through = count_through(unused, group_.sizes, count);
        if (count != product_of(folded) || (group_.reduced != 0 && group_.reduced != unused))
            throw Folded{.obstacle = number};
        group_.reduced = unused;
        Index inner = follow_in(number, index, node.shape, strides, group_.sizes);
        add_scaled(inner, follow_in(number, through, folded, strides, group_.sizes), 1);
        return inner;
    }

    int concatenate(int number, const Index& index) {
        const Node& node = nodes_[number];
        const Size inner = packed_strides(node.shape)[node.axis];
        const Size whole = inner * node.shape[node.axis];
        Index outer = index;
        Index within;
        try {
            within =
                whole == product_of(node.shape) ? std::exchange(outer, {}) : take_digit(outer, whole, group_.sizes);
        } catch (const Tangle&) {
            throw Folded{.obstacle = number};
        }
        const Range range(within, group_.sizes);
        Size end = 0;
        for (const int operand : node.operands) {
            const Size size = nodes_[operand].shape[node.axis] * inner;
            end = end + size;
            if (range.low.is_surely_at_least(end)) continue;
            if (!(end - 1).is_surely_at_least(range.low + range.span)) break;
            within.offset = within.offset - (end - size);
            add_scaled(within, outer, size);
            return visit(operand, within);
        }
        throw parting(number, within, range, end);
    }

    // Along the axis of the longest steps, if all before some position lie below `border`, and all from there on do
    // not.
    Folded parting(int node, const Index& index, const Range& range, const Size& border) const {
        int widest = -1;
        Size step = 0;
        for (int axis = 0; axis < std::ssize(group_.sizes); ++axis) {
            if (group_.sizes[axis] == 1 || !magnitude_of(index.steps[axis]).is_surely_at_least(step)) continue;
            widest = axis;
            step = magnitude_of(index.steps[axis]);
        }
        if (step == 0 || (group_.reduced >> widest & 1) != 0) return {.obstacle = node};
        const Size& size = group_.sizes[widest];
        const Size below = (border - range.low).exact_quotient(step).value_or((border - range.low).quotient(step) + 1);
        const bool parts = below != 0 && below != size && below.is_surely_at_least(0) &&
                           size.is_surely_at_least(below) && (range.low + below * step).is_surely_at_least(border) &&
                           (border - 1).is_surely_at_least(range.low + range.span - (size - below) * step);
        if (!parts) return {.obstacle = node};
        return {.obstacle = node, .axis = widest, .position = step == index.steps[widest] ? below : size - below};
    }

    // The gathered axis is one more axis while the source's views are followed.
    int gather(int number, const Index& index) {
        const Node& node = nodes_[number];
        int source = node.operands[0];
        Shape strides = broadcast_strides(nodes_[source].shape, node.shape);
        const Size along = std::exchange(strides[node.axis], 0);
        Index inner = follow_in(number, index, node.shape, strides, group_.sizes);
        Shape sizes = group_.sizes;
        sizes.push_back(node.length);
        inner.steps.push_back(along);
        for (; !is_in_gm(source); source = nodes_[source].operands[0]) {
            if (!nodes_[source].is_view()) throw Folded{.obstacle = source};
            try {
                inner = through_view(source, inner, sizes);
            } catch (const Split& split) {
                if (split.axis == group_.sizes.size()) throw Folded{.obstacle = source};
                throw;
            }
        }
        Step step = access(Kind::gather, homes_[source], inner);
        step.length = node.length;
        step.gathered_stride = inner.steps.back();
        step.operands = {visit(node.operands[1], index)};
        return add(step);
    }

    const Program& program_;
    const std::vector<Node>& nodes_;
    const std::vector<int>& homes_;
    Group& group_;
    std::vector<std::vector<std::pair<Index, int>>> visits_;
    std::map<Step, int> known_;
    Nest nest_;
    int root_ = -1;
    int loads_ = 0;
};

}  // namespace

Folded fold_views(const Program& program, const std::vector<int>& homes, Group& group) {
    while (true) {
        try {
            return {Folder(program, homes, group).fold()};
        } catch (const Split& split) {
            split_axis(group, split);
        } catch (const NewReducedAxis& added) {
            insert_axis(group, group.sizes.size(), added.size, true);
        } catch (const Folded& failure) {
            return failure;
        }
    }
}

bool add_piece(Group& group, Axes axes, const Group& other) {
    Piece piece = other.pieces[0];
    Shape shape = other.sizes;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
        if (piece.index.steps[axis] == 0) shape[axis] = 1;
    }
    Size count;
    const Index through = count_through(axes, group.sizes, count);
    if (count != product_of(shape)) return false;
    try {
        piece.index.steps = follow(through, shape, piece.index.steps, group.sizes).steps;
    } catch (const Split& split) {
        split_axis(group, split);
        return add_piece(group, (axes & ((2U << split.axis) - 1)) | axes >> split.axis << (split.axis + 1), other);
    } catch (const Tangle&) {
        return false;
    }
    group.pieces.push_back(piece);
    return true;
}

}  // namespace ascrig::fuse
