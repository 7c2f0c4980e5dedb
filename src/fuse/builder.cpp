// Tensors, views, reductions and gathers. builder_calls.cpp has the element-wise functions.
#include "fuse/builder.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "fuse/passes/passes.h"
#include "support/error.h"
#include "tensor/tensor_type.h"

namespace ascrig::fuse {

using enum ElementType;

Value::Value(Builder& owner, int index)
    : builder(&owner),
      node(index),
      type(owner.graph().nodes[index].type),
      shape(owner.graph().nodes[index].shape),
      is_weak(false) {}

Value Builder::add(Node node) {
    if (graph_.nodes.size() == kMaxNodes) throw Error(fmt::format("the graph has more than {} nodes", kMaxNodes));
    if (node.shape.size() > kMaxAxes) throw Error(fmt::format("a tensor has more than {} axes", kMaxAxes));
    product_of(node.shape);
    return {*this, graph_.add(std::move(node))};
}

std::string Builder::text_of(const Shape& shape) const { return "[" + to_text(shape, graph_.symbols) + "]"; }

size_t Builder::axis_of(int64_t axis, size_t rank) {
    const auto count = static_cast<int64_t>(rank);
    if (axis < -count || axis >= count) throw Error(fmt::format("there is no axis {} among {}", axis, rank));
    return axis < 0 ? axis + count : axis;
}

Size Builder::symbol(const std::string& name) {
    Names& symbols = graph_.symbols;
    const size_t index = std::ranges::find(symbols, name) - symbols.begin();
    if (index == kMaxSymbols) throw Error(fmt::format("{}: there are more than {} named sizes", name, kMaxSymbols));
    if (index == symbols.size()) symbols.push_back(name);
    return Size::symbol(index);
}

Value Builder::input(const std::string& name, ElementType type, const Shape& shape) {
    if (!is_float(type) && !is_integer(type) && type != boolean) {
        throw Error(fmt::format("{} is {}: use float32, float16, bfloat16, an integer type or bool", name,
                                tensor::short_name(type)));
    }
    if (std::ranges::count(graph_.inputs, name, &Tensor::name) != 0) throw Error(name + " is given twice");
    if (graph_.inputs.size() == kMaxTensors) throw Error(fmt::format("there are more than {} inputs", kMaxTensors));
    graph_.inputs.push_back({name, type, shape});
    return add({{.kind = Kind::input, .type = type, .tensor = static_cast<int>(graph_.inputs.size()) - 1}, shape});
}

void Builder::output(const std::string& name, const Value& value) {
    if (std::ranges::count(graph_.inputs, name, &Tensor::name) != 0)
        throw Error(fmt::format("{} is an input: give the output a name of its own", name));
    if (std::ranges::count(graph_.outputs, name, &Tensor::name) != 0) throw Error(name + " is an output twice");
    if (graph_.outputs.size() == kMaxTensors) throw Error(fmt::format("there are more than {} outputs", kMaxTensors));
    const Value tensor = as_tensor(value);
    graph_.outputs.push_back({name, tensor.type, tensor.shape, tensor.node});
}

Graph Builder::finish() const { return share_common_subexpressions(graph_); }

Value Builder::end_operator(const Value& value) {
    if (!value.is_number()) graph_.ends_operator[value.node] = true;
    return value;
}

Value Builder::as_tensor(const Value& value) {
    return {*this, value.is_number() ? operand(value, value.type, {}) : value.node};
}

int Builder::operand(const Value& value, ElementType type, const Shape& shape) {
    if (!value.is_number()) {
        const bool converts = compute_type(value.type) != compute_type(type);
        return broadcast_to(converts ? astype(value, is_half(type) ? float32 : type) : value, shape).node;
    }
    Node node{{.kind = Kind::constant, .type = type}, shape};
    const std::optional<int64_t> whole = value.whole.constant();
    if (is_integer(type) || !whole) {
        if (whole && (wrap(*whole, type) != *whole || (is_unsigned(type) && *whole < 0)))
            throw Error(fmt::format("{} is out of the range of {}", *whole, tensor::short_name(type)));
        node.whole = value.whole;
    } else {
        node.set_real(static_cast<float>(is_float(value.type) ? value.real : static_cast<double>(*whole)));
    }
    return add(node).node;
}

Value Builder::astype(const Value& value, ElementType type) {
    if (type == boolean) return value.type == boolean ? as_tensor(value) : as_tensor(call("not_equal", {value, 0}));
    if (value.is_number() && (type == float32 || (is_integer(type) && !is_float(value.type))))
        return {*this, operand(value, type, {})};
    Value tensor = as_tensor(value);
    // A half may hold a float32's digits until it is asked to drop them.
    if (tensor.type == type && !is_half(type)) return tensor;
    return add({{.kind = Kind::cast, .type = type, .operands = {tensor.node}}, tensor.shape});
}

Shape Builder::common_shape(const std::vector<Shape>& shapes) const {
    Shape common;
    for (const Shape& shape : shapes) {
        const Shape before = common;
        if (shape.size() > common.size()) common.insert(common.begin(), shape.size() - common.size(), 1);
        for (size_t back = 1; back <= shape.size(); ++back) {
            const Size& size = shape[shape.size() - back];
            Size& into = common[common.size() - back];
            if (into == 1) into = size;
            if (size != 1 && size != into)
                throw Error(fmt::format("the shapes {} and {} do not broadcast", text_of(before), text_of(shape)));
        }
    }
    return common;
}

Value Builder::view(const Value& value, Shape shape, Shape strides, Size offset) {
    Value tensor = as_tensor(value);
    if (shape == tensor.shape && strides == packed_strides(shape) && offset == 0) return tensor;
    Node node{{.kind = Kind::view, .type = tensor.type, .operands = {tensor.node}}, std::move(shape)};
    node.offset = std::move(offset);
    node.strides = std::move(strides);
    return add(node);
}

Value Builder::broadcast_to(const Value& value, const Shape& shape) {
    for (const Size& size : shape) {
        if (!size.is_surely_at_least(0)) throw Error(fmt::format("the shape {} has a negative size", text_of(shape)));
    }
    Value tensor = as_tensor(value);
    if (tensor.shape == shape) return tensor;
    if (common_shape({tensor.shape, shape}) != shape)
        throw Error(fmt::format("the shape {} does not broadcast to {}", text_of(tensor.shape), text_of(shape)));
    return add(broadcast_node(graph_, tensor.node, shape));
}

Value Builder::reshape(const Value& value, Shape shape) {
    const std::string wanted = text_of(shape);
    const Size count = product_of(value.shape);
    if (const auto open = std::ranges::find(shape, Size(-1)); open != shape.end()) {
        *open = 1;
        *open = product_of(shape) == 0 ? -1 : count.exact_quotient(product_of(shape)).value_or(-1);
    }
    const bool is_valid = std::ranges::all_of(shape, [](const Size& size) { return size.is_surely_at_least(0); });
    if (!is_valid || product_of(shape) != count)
        throw Error(fmt::format("the shape {} cannot be reshaped to {}", text_of(value.shape), wanted));
    return view(value, shape, packed_strides(shape), 0);
}

Value Builder::transpose(const Value& value, const Numbers& axes) {
    const Shape packed = packed_strides(value.shape);
    std::vector<bool> seen(packed.size());
    Shape shape;
    Shape strides;
    for (const int64_t given : axes) {
        const size_t axis = axis_of(given, packed.size());
        if (seen[axis]) throw Error(fmt::format("the axis {} is repeated", given));
        seen[axis] = true;
        shape.push_back(value.shape[axis]);
        strides.push_back(packed[axis]);
    }
    if (axes.size() != packed.size()) throw Error(fmt::format("{} axes cannot order {}", axes.size(), packed.size()));
    return view(value, shape, strides, 0);
}

Value Builder::slice(const Value& value, int64_t given_axis, const Slice& slice) {
    const size_t axis = axis_of(given_axis, value.shape.size());
    if (slice.step == 0) throw Error("a slice's step cannot be 0");
    Shape shape = value.shape;
    Shape strides = packed_strides(shape);
    const bool backwards = slice.step < 0;
    Size first = backwards ? shape[axis] - 1 : 0;
    int64_t step = slice.step;
    if (const std::optional<int64_t> size = shape[axis].constant()) {
        const int64_t low = backwards ? -1 : 0;
        const auto bound = [&](std::optional<int64_t> given, int64_t otherwise) {
            return given ? std::clamp(*given < 0 ? *given + *size : *given, low, *size + low) : otherwise;
        };
        const int64_t start = bound(slice.start, backwards ? *size - 1 : 0);
        const int64_t distance = (bound(slice.stop, backwards ? -1 : *size) - start) * (backwards ? -1 : 1);
        step = std::clamp(step, -*size - 1, *size + 1);
        shape[axis] = distance <= 0 ? 0 : (distance - 1) / std::abs(step) + 1;
        first = start;
    } else if (slice.start || slice.stop || (step != 1 && step != -1)) {
        throw Error("taking part of an axis whose size is named is not supported", Verdict::unsupported);
    }
    const Size offset = first * strides[axis];
    strides[axis] = strides[axis] * step;
    return view(value, shape, strides, offset);
}

Value Builder::concatenate(const Values& values, int64_t given_axis) {
    if (values.empty()) throw Error("there is nothing to concatenate");
    Values tensors;
    for (const Value& value : values) tensors.push_back(as_tensor(value));
    Node node{{.kind = Kind::concatenate, .type = result_type(tensors)}, values[0].shape};
    node.axis = axis_of(given_axis, node.shape.size());
    node.shape[node.axis] = 0;
    for (const Value& value : tensors) {
        Shape others = value.shape;
        if (others.size() == node.shape.size()) others[node.axis] = node.shape[node.axis];
        if (others != node.shape) {
            throw Error(fmt::format("the shapes {} and {} differ in more than the axis {}", text_of(values[0].shape),
                                    text_of(value.shape), given_axis));
        }
        node.shape[node.axis] = node.shape[node.axis] + value.shape[node.axis];
        if (value.shape[node.axis] != 0) node.operands.push_back(operand(value, node.type, value.shape));
    }
    return node.operands.empty() ? Value(*this, operand(0, node.type, node.shape)) : add(node);
}

Value Builder::reduce(std::string_view name, const Value& given, const std::optional<Numbers>& axes, bool keepdims) {
    const Value value = as_tensor(given);
    std::vector<bool> is_reduced(value.shape.size(), !axes);
    for (const int64_t axis : axes.value_or(Numbers{})) {
        if (is_reduced[axis_of(axis, is_reduced.size())]) throw Error(fmt::format("the axis {} is repeated", axis));
        is_reduced[axis_of(axis, is_reduced.size())] = true;
    }
    Shape kept = value.shape;
    Shape dropped;
    Size count = 1;
    for (size_t axis = 0; axis < kept.size(); ++axis) {
        if (is_reduced[axis]) count = count * std::exchange(kept[axis], 1);
        if (!is_reduced[axis] || keepdims) dropped.push_back(kept[axis]);
    }

    if (name == "mean" || name == "var" || name == "std") {
        const Value real = is_float(value.type) ? value : astype(value, float32);
        if (name == "mean") return reduce("sum", real, axes, keepdims) / count;
        const Value variance =
            reduce("mean", call("square", {real - reduce("mean", real, axes, true)}), axes, keepdims);
        return name == "var" ? variance : call("sqrt", {variance});
    }
    if (name == "any" || name == "all") {
        // By a sum or a product, which unlike an extreme has a value for an empty axis.
        const Value total =
            reduce(name == "any" ? "sum" : "prod", astype(astype(value, boolean), float32), axes, keepdims);
        return call("greater", {total, 0});
    }
    const bool is_extreme = name == "max" || name == "min";
    if (!is_extreme && name != "sum" && name != "prod") throw Error(fmt::format("there is no reduction {}", name));
    if (is_extreme && count == 0) throw Error(fmt::format("an empty axis has no {}", name));
    Node node{{.kind = Kind::reduce, .type = value.type}, kept};
    if (!is_extreme && !is_float(value.type)) node.type = is_unsigned(value.type) ? uint64 : int64;
    if (count == 0) return {*this, operand(name == "sum" ? 0 : 1, node.type, dropped)};
    node.function = name == "sum"    ? Function::add
                    : name == "prod" ? Function::multiply
                    : name == "max"  ? Function::maximum
                                     : Function::minimum;
    node.operands = {operand(value, node.type, value.shape)};
    return reshape(count == 1 ? Value(*this, node.operands[0]) : add(node), dropped);
}

Value Builder::softmax(const Value& value, int64_t axis) {
    const Value real = is_float(value.type) ? value : astype(value, float32);
    const Value powers = call("exp", {real - reduce("max", real, Numbers{axis}, true)});
    return powers / reduce("sum", powers, Numbers{axis}, true);
}

Value Builder::take(const Value& value, const Value& indices, int64_t given_axis) {
    const auto axis = static_cast<std::ptrdiff_t>(axis_of(given_axis, value.shape.size()));
    const Shape picks = indices.shape.empty() ? Shape{1} : indices.shape;
    Shape source = value.shape;
    source.insert(source.begin() + axis + 1, picks.size() - 1, 1);
    Shape placed(source.size(), 1);
    std::ranges::copy(picks, placed.begin() + axis);
    const Value taken = take_along_axis(reshape(value, source), reshape(indices, placed), axis);
    Shape shape = taken.shape;
    if (indices.shape.empty()) shape.erase(shape.begin() + axis);
    return reshape(taken, shape);
}

Value Builder::take_along_axis(const Value& value, const Value& indices, int64_t given_axis) {
    if (!is_integer(indices.type))
        throw Error(fmt::format("indices must be integers, not {}", tensor::short_name(indices.type)));
    if (indices.shape.size() != value.shape.size()) {
        throw Error(fmt::format("the tensor {} and the indices {} must have as many axes", text_of(value.shape),
                                text_of(indices.shape)));
    }
    Node node{{.kind = Kind::gather, .type = value.type}};
    node.axis = axis_of(given_axis, value.shape.size());
    Shape others = value.shape;
    node.length = std::exchange(others[node.axis], 1);
    if (node.length.constant_or(0) >= INT32_MAX)
        throw Error("gathering from 2^31 - 1 elements or more is not supported", Verdict::unsupported);
    node.shape = common_shape({others, indices.shape});
    if (node.length == 0 && product_of(node.shape) != 0) throw Error("nothing can be taken from an empty axis");
    node.operands = {value.node, broadcast_to(indices, node.shape).node};
    return add(node);
}

}  // namespace ascrig::fuse
