#include "fuse/numpy.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "support/error.h"
#include "tensor/tensor_type.h"

namespace ascrig::fuse {
namespace {

using Form = Object::Form;

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, name) != 0;
}

ElementType type_of(const Object& object) {
    if (object.word == "float64") throw Error("float64 is not supported: use float32", Verdict::unsupported);
    const std::optional<ElementType> type = tensor::find_element_type(object.word == "bool_" ? "bool" : object.word);
    if (!type || !(is_float(*type) || is_integer(*type) || type == ElementType::boolean))
        throw Error("a type is needed here, such as float32, bfloat16, int8 or bool");
    return *type;
}

std::vector<Object> items_of(const Object& object) {
    return object.form == Form::list ? object.items : std::vector{object};
}

Numbers integers_of(const Object& object) {
    Numbers numbers;
    for (const Object& item : items_of(object)) numbers.push_back(item.as_integer());
    return numbers;
}

Shape shape_of(const Object& object) {
    Shape shape;
    for (const Object& item : items_of(object)) {
        if (!item.as_value().is_number() || !is_integer(item.value.type)) throw Error("a shape has whole numbers");
        shape.push_back(item.value.whole);
    }
    return shape;
}

Numbers all_axes(const Value& value) {
    Numbers axes(value.shape.size());
    std::iota(axes.begin(), axes.end(), 0);
    return axes;
}

Value with_unit_axis(Builder& builder, const Value& value, int64_t axis) {
    Shape shape = value.shape;
    shape.insert(shape.begin() + static_cast<std::ptrdiff_t>(Builder::axis_of(axis, shape.size() + 1)), 1);
    return builder.reshape(value, shape);
}

// Matches arguments to parameters, as Python does.
class Call {
public:
    Call(Builder& builder, const std::string& name, const std::vector<Argument>& arguments)
        : builder_(builder), name_(name), arguments_(arguments) {}

    Object run() {
        if (is_among(name_, {"sum", "mean", "prod", "max", "min", "amax", "amin", "any", "all", "var", "std"}))
            return Object::of(reduce());
        if (is_among(name_, {"split", "array_split"})) return split();
        if (const std::optional<Value> value = reshaped()) return Object::of(*value);
        if (const std::optional<Value> value = combined()) return Object::of(*value);
        return Object::of(element_wise());
    }

private:
    // The first `required` must be given. Those from `positional` on are taken only by keyword.
    void bind(std::initializer_list<std::string_view> names, size_t required, size_t positional = SIZE_MAX) {
        bound_.assign(names.size(), std::nullopt);
        size_t next = 0;
        for (const Argument& argument : arguments_) {
            const size_t place =
                argument.keyword.empty() ? next++ : std::ranges::find(names, argument.keyword) - names.begin();
            if (argument.keyword.empty() && place >= std::min(names.size(), positional))
                throw Error(fmt::format("{} is given too many arguments by position", name_));
            if (place >= names.size()) throw Error(fmt::format("{} has no parameter {}", name_, argument.keyword));
            if (bound_[place]) throw Error(fmt::format("{} is given {} twice", name_, argument.keyword));
            bound_[place] = argument.object;
        }
        for (size_t place = 0; place < required; ++place) {
            if (!bound_[place]) throw Error(fmt::format("{} needs its argument {}", name_, names.begin()[place]));
        }
    }

    Object object(size_t place) const { return bound_[place].value_or(Object{}); }
    bool has(size_t place) const { return object(place).form != Form::none; }
    Value value(size_t place) const { return object(place).as_value(); }
    int64_t integer(size_t place, int64_t otherwise) const {
        return bound_[place] ? object(place).as_integer() : otherwise;
    }

    Value reduce() {
        bind({"a", "axis", "keepdims"}, 1, 2);
        const std::string name = name_ == "amax" || name_ == "amin" ? name_.substr(1) : name_;
        if (has(1) && object(1).form == Form::value && (!value(1).is_number() || is_float(value(1).type)))
            throw Error(
                fmt::format("the second argument of {} is an axis; maximum and minimum compare two tensors", name_));
        return builder_.reduce(name, value(0), has(1) ? std::optional(integers_of(object(1))) : std::nullopt,
                               integer(2, 0) != 0);
    }

    Object split() {
        bind({"ary", "indices_or_sections", "axis"}, 2);
        const Value whole = value(0);
        const int64_t axis = integer(2, 0);
        const std::optional<int64_t> size = whole.shape[Builder::axis_of(axis, whole.shape.size())].constant();
        if (!size) throw Error("splitting an axis whose size is named is not supported", Verdict::unsupported);
        Numbers ends = integers_of(object(1));
        if (object(1).form != Form::list) {
            const int64_t sections = std::exchange(ends, {})[0];
            if (sections <= 0 || sections > static_cast<int64_t>(kMaxNodes) ||
                (name_ == "split" && *size % sections != 0))
                throw Error(fmt::format("an axis of {} cannot be split into {} equal parts", *size, sections));
            for (int64_t part = 1; part < sections; ++part)
                ends.push_back(part * (*size / sections) + std::min(part, *size % sections));
        }
        ends.push_back(*size);
        std::vector<Object> parts;
        int64_t start = 0;
        for (const int64_t end : ends)
            parts.push_back(Object::of(builder_.slice(whole, axis, {std::exchange(start, end), end})));
        return Object::list_of(parts);
    }

    std::optional<Value> reshaped() {
        if (name_ == "reshape" || name_ == "broadcast_to") {
            bind({"a", "shape"}, 2);
            return name_ == "reshape" ? builder_.reshape(value(0), shape_of(object(1)))
                                      : builder_.broadcast_to(value(0), shape_of(object(1)));
        }
        if (name_ == "ravel" || name_ == "flatten") {
            bind({"a"}, 1);
            return builder_.reshape(value(0), {product_of(value(0).shape)});
        }
        if (name_ == "transpose") {
            bind({"a", "axes"}, 1);
            const Numbers axes = all_axes(value(0));
            return builder_.transpose(value(0), has(1) ? integers_of(object(1)) : Numbers(axes.rbegin(), axes.rend()));
        }
        if (name_ == "swapaxes") {
            bind({"a", "axis1", "axis2"}, 3);
            Numbers axes = all_axes(value(0));
            std::swap(axes[Builder::axis_of(integer(1, 0), axes.size())],
                      axes[Builder::axis_of(integer(2, 0), axes.size())]);
            return builder_.transpose(value(0), axes);
        }
        if (name_ == "expand_dims") {
            bind({"a", "axis"}, 2);
            return with_unit_axis(builder_, value(0), integer(1, 0));
        }
        if (name_ != "flip" && name_ != "squeeze") return std::nullopt;
        bind({"a", "axis"}, 1);
        Value result = value(0);
        Shape shape = result.shape;
        for (const int64_t axis : has(1) ? integers_of(object(1)) : all_axes(result)) {
            Size& size = shape[Builder::axis_of(axis, shape.size())];
            if (name_ == "flip") {
                result = builder_.slice(result, axis, {.step = -1});
            } else if (size == 1) {
                size = -1;
            } else if (has(1)) {
                throw Error(fmt::format("the axis {} does not have the size 1", axis));
            }
        }
        std::erase(shape, Size(-1));
        return builder_.reshape(result, shape);
    }

    std::optional<Value> combined() {
        if (is_among(name_, {"concatenate", "concat", "stack"})) {
            bind({"arrays", "axis"}, 1);
            if (object(0).form != Form::list) throw Error(name_ + " takes a list of tensors, as in ([a, b], axis=0)");
            Values values;
            for (const Object& item : object(0).items)
                values.push_back(name_ == "stack" ? with_unit_axis(builder_, item.as_value(), integer(1, 0))
                                                  : item.as_value());
            return builder_.concatenate(values, integer(1, 0));
        }
        if (name_ == "take" || name_ == "take_along_axis") {
            bind({"a", "indices", "axis"}, name_ == "take" ? 2 : 3);
            const Value source = has(2) ? value(0) : builder_.reshape(value(0), {product_of(value(0).shape)});
            const int64_t axis = has(2) ? integer(2, 0) : 0;
            return name_ == "take" ? builder_.take(source, value(1), axis)
                                   : builder_.take_along_axis(source, value(1), axis);
        }
        if (name_ != "softmax") return std::nullopt;
        bind({"x", "axis"}, 2);
        return builder_.softmax(value(0), integer(1, 0));
    }

    Value element_wise() {
        if (name_ == "astype") {
            bind({"x", "dtype"}, 2);
            return builder_.astype(value(0), type_of(object(1)));
        }
        if (const std::optional<Object> type = numpy_constant(name_); type && type->form == Form::word) {
            bind({"x"}, 1);
            return builder_.astype(value(0), type_of(*type));
        }
        if (name_ == "clip") {
            bind({"a", "min", "max"}, 1);
            const Value raised = has(1) ? builder_.call("maximum", {value(0), value(1)}) : value(0);
            return has(2) ? builder_.call("minimum", {raised, value(2)}) : raised;
        }
        if (name_ == "gelu") {
            bind({"x", "approximate"}, 1);
            if (has(1) && !is_among(object(1).word, {"tanh", "none"})) throw Error("approximate is 'tanh' or 'none'");
            return builder_.call(object(1).word == "tanh" ? "gelu_tanh" : "gelu", {value(0)});
        }
        if (name_ == "leaky_relu") {
            bind({"x", "negative_slope"}, 1);
            return builder_.call(name_, {value(0), has(1) ? value(1) : 0.01});
        }
        if (is_among(name_, {"matmul", "dot", "einsum", "cumsum", "cumprod", "argmax", "argmin", "sort", "argsort",
                             "arange", "pad", "tile", "repeat", "roll", "zeros", "ones", "full", "arctan2"}))
            throw Error(name_ + " is not supported", Verdict::unsupported);
        if (!Builder::is_function(name_)) throw Error("there is no function " + name_);
        Values values;
        for (const Argument& argument : arguments_) {
            if (!argument.keyword.empty()) throw Error(fmt::format("{} has no parameter {}", name_, argument.keyword));
            values.push_back(argument.object.as_value());
        }
        return builder_.call(name_, values);
    }

    Builder& builder_;
    const std::string& name_;
    const std::vector<Argument>& arguments_;
    std::vector<std::optional<Object>> bound_;
};

Slice slice_of(const Object& object) {
    const auto part = [&](size_t place) {
        return object.items[place].form == Form::none ? std::nullopt : std::optional(object.items[place].as_integer());
    };
    return {part(0), part(1), part(2).value_or(1)};
}

Value pick(Builder& builder, const Value& value, int64_t axis, int64_t index) {
    const int64_t size = value.shape[axis].constant_or(INT64_MAX);
    if (index < -size || index >= size)
        throw Error(fmt::format("the index {} is out of range for an axis of {}", index, size));
    Shape shape = value.shape;
    shape.erase(shape.begin() + axis);
    return builder.reshape(builder.slice(value, axis, {index, index == -1 ? std::nullopt : std::optional(index + 1)}),
                           shape);
}

}  // namespace

const Value& Object::as_value() const {
    if (form != Form::value) throw Error("a tensor or a number is needed here");
    return value;
}

int64_t Object::as_integer() const {
    if (form != Form::value || !value.is_number() || is_float(value.type)) throw Error("a whole number is needed here");
    if (!value.whole.constant())
        throw Error("a named size as an index or an axis is not supported", Verdict::unsupported);
    return value.whole.constant_or(0);
}

std::optional<Object> numpy_constant(std::string_view name) {
    if (name == "None" || name == "newaxis") return Object{};
    if (name == "inf") return Object::of(HUGE_VAL);
    if (name == "nan") return Object::of(std::nan(""));
    if (name == "pi") return Object::of(std::numbers::pi);
    if (name == "True" || name == "False") {
        Value truth = name == "True" ? 1 : 0;
        truth.type = ElementType::boolean;
        return Object::of(truth);
    }
    if (!is_among(name, {"float16", "bfloat16", "float32", "float64", "int8", "int16", "int32", "int64", "uint8",
                         "uint16", "uint32", "uint64", "bool", "bool_"}))
        return std::nullopt;
    return Object{.form = Form::word, .word = std::string(name)};
}

Object numpy_call(Builder& builder, const std::string& name, std::vector<Argument> arguments, bool is_method) {
    // As methods, these also take a list's items one by one.
    if (is_method && is_among(name, {"reshape", "transpose"}) && arguments.size() > 2) {
        std::vector<Object> items;
        for (size_t place = 1; place < arguments.size(); ++place) items.push_back(arguments[place].object);
        arguments = {arguments[0], {"", Object::list_of(items)}};
    }
    Object result = Call(builder, name, arguments).run();
    if (result.form == Form::value) builder.end_operator(result.value);
    return result;
}

Object numpy_attribute(Builder& builder, const Object& object, std::string_view name) {
    const Value& value = object.as_value();
    if (name == "T") return numpy_call(builder, "transpose", {{"", object}}, false);
    if (name == "ndim") return Object::of(static_cast<int>(value.shape.size()));
    if (name == "size") return Object::of(product_of(value.shape));
    if (name == "dtype") return {.form = Form::word, .word = std::string(tensor::short_name(value.type))};
    if (name != "shape") throw Error(fmt::format("a tensor has no attribute {}", name));
    std::vector<Object> sizes;
    for (const Size& size : value.shape) sizes.push_back(Object::of(size));
    return Object::list_of(sizes);
}

Object numpy_subscript(Builder& builder, const Object& object, const std::vector<Object>& subscripts) {
    if (object.form == Form::list) {
        const int64_t index = subscripts.size() == 1 ? subscripts[0].as_integer() : INT64_MAX;
        const int64_t count = std::ssize(object.items);
        if (index < -count || index >= count) throw Error(fmt::format("a list of {} has no such item", count));
        return object.items[(index + count) % count];
    }
    Value value = object.as_value();
    const auto count = [&](Form form) { return std::ranges::count(subscripts, form, &Object::form); };
    const int64_t named = std::ssize(subscripts) - count(Form::none) - count(Form::ellipsis);
    if (named > std::ssize(value.shape) || count(Form::ellipsis) > 1)
        throw Error(fmt::format("these are too many indices for a tensor of {} axes", value.shape.size()));
    const int64_t skipped = std::ssize(value.shape) - named;
    int64_t axis = 0;
    for (const Object& subscript : subscripts) {
        if (subscript.form == Form::ellipsis) {
            axis += skipped;
        } else if (subscript.form == Form::none) {
            value = with_unit_axis(builder, value, axis++);
        } else if (subscript.form == Form::slice) {
            value = builder.slice(value, axis++, slice_of(subscript));
        } else if (subscript.form == Form::list) {
            throw Error("a list as an index is not supported", Verdict::unsupported);
        } else if (subscript.as_value().is_number()) {
            value = pick(builder, value, axis, subscript.as_integer());
        } else if (count(Form::value) > 1 || subscript.value.type == ElementType::boolean) {
            throw Error("indexing by a mask, or by a tensor and another index, is not supported", Verdict::unsupported);
        } else {
            value = builder.end_operator(builder.take(value, subscript.value, axis));
            axis += std::ssize(subscript.value.shape);
        }
    }
    return Object::of(value);
}

}  // namespace ascrig::fuse
