// Makes a graph, with NumPy's rules for types and shapes. The parser has no other way to make one.
//
//     Builder builder;
//     const Value x = builder.input("x", ElementType::float16, {builder.symbol("S"), 4096});
//     builder.output("z", builder.call("tanh", {x + 1}) * 0.5);
//     const Graph graph = builder.finish();
#pragma once

#include "fuse/graph.h"

namespace ascrig::fuse {

inline constexpr size_t kMaxNodes = 4000;
inline constexpr size_t kMaxTensors = 128;
inline constexpr size_t kMaxAxes = 16;

class Builder;

// A node, or a plain number, which like Python's takes the type of what it meets.
struct Value {
    Value(int value) : Value(Size(value)) {}
    Value(Size value) : type(ElementType::int64), whole(std::move(value)) {}
    Value(double value) : type(ElementType::float32), real(value) {}
    Value(Builder& owner, int index);

    bool is_number() const { return node < 0; }

    Builder* builder = nullptr;
    int node = -1;
    ElementType type;
    Shape shape;
    bool is_weak = true;  // also for a node that is computed from numbers alone
    Size whole;
    double real = 0;
};
using Values = std::vector<Value>;

// Python's start:stop:step.
struct Slice {
    std::optional<int64_t> start{};
    std::optional<int64_t> stop{};
    int64_t step = 1;
};

// Every function throws Error for what NumPy would refuse. A negative axis counts from the end.
class Builder {
public:
    Size symbol(const std::string& name);
    Value input(const std::string& name, ElementType type, const Shape& shape);
    void output(const std::string& name, const Value& value);
    Graph finish() const;

    // An element-wise function, by NumPy's name.
    Value call(std::string_view name, const Values& arguments);
    static bool is_function(std::string_view name);
    Value astype(const Value& value, ElementType type);

    Value broadcast_to(const Value& value, const Shape& shape);
    Value reshape(const Value& value, Shape shape);
    Value transpose(const Value& value, const Numbers& axes);
    Value slice(const Value& value, int64_t axis, const Slice& slice);
    Value concatenate(const Values& values, int64_t axis);

    // sum, mean, prod, max, min, any, all, var or std; along all axes unless some are given.
    Value reduce(std::string_view name, const Value& value, const std::optional<Numbers>& axes, bool keepdims);
    Value softmax(const Value& value, int64_t axis);
    Value take(const Value& value, const Value& indices, int64_t axis);
    Value take_along_axis(const Value& value, const Value& indices, int64_t axis);

    // Unfused, this is a result that is written to memory. The nodes before it are steps within its operator.
    Value end_operator(const Value& value);
    const Graph& graph() const { return graph_; }
    static size_t axis_of(int64_t axis, size_t rank);

private:
    Value add(Node node);
    Value view(const Value& value, Shape shape, Shape strides, Size offset);
    // A node of this shape whose values are computed as those of this type are.
    int operand(const Value& value, ElementType type, const Shape& shape);
    Value as_tensor(const Value& value);
    Shape common_shape(const std::vector<Shape>& shapes) const;
    std::string text_of(const Shape& shape) const;

    Value apply(Function function, ElementType type, const Values& arguments);
    Value call_primitive(Function function, const Values& arguments);
    Value call_composite(std::string_view name, const Values& arguments);
    Value call_on_floats(std::string_view name, const Value& x, const Value& y);
    Value power(const Value& base, const Value& exponent);

    Graph graph_;
};

// NumPy's result type, with float32 in place of float64.
ElementType result_type(const Values& values);

Value operator+(const Value& left, const Value& right);
Value operator-(const Value& left, const Value& right);
Value operator*(const Value& left, const Value& right);
Value operator/(const Value& left, const Value& right);

}  // namespace ascrig::fuse
