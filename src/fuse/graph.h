// An expression as NumPy sees it: nodes with types and shapes, each after its operands.
#pragma once

#include <string_view>

#include "ascrig/element_type.h"
#include "fuse/size.h"

namespace ascrig::fuse {

enum class Function : uint8_t {
#define ASCRIG_BASIC(name, ...) name,
#define ASCRIG_LIBRARY(name, ...) name,
#define ASCRIG_OTHER(name) name,
#include "fuse/functions.def"
#undef ASCRIG_BASIC
#undef ASCRIG_LIBRARY
#undef ASCRIG_OTHER
};
inline constexpr unsigned kFunctionCount = static_cast<unsigned>(Function::where) + 1;
std::string_view name_of(Function function);

bool is_float(ElementType type);
bool is_half(ElementType type);
bool is_unsigned(ElementType type);
bool is_integer(ElementType type);
// What a value is computed in: float32 for bool and the floats, int32 for narrower integers, else the type itself.
ElementType compute_type(ElementType type);
// The low bits of `value`, as an integer of the type has them.
int64_t wrap(int64_t value, ElementType type);

enum class Kind : uint8_t {
    input,
    constant,
    cast,
    apply,        // its operands have its shape
    view,         // reshape, transpose or slice: `offset` and `strides` lead into the packed operand
    broadcast,    // a view that only repeats
    concatenate,  // along `axis`
    reduce,       // by `function`, along the axes whose size becomes 1
    gather,       // as take_along_axis(source, indices, axis); the source broadcasts, and has `length` along the axis
};

// What nodes and the steps of a nest have in common.
struct Computation {
    Kind kind = Kind::constant;
    ElementType type = ElementType::float32;
    Function function = Function::add;
    std::vector<int> operands{};
    uint64_t real_bits = 0;  // a constant's double, so that NaN equals itself
    Size whole = 0;          // that of an integer, or of a float that depends on a symbol
    Size offset = 0;
    Shape strides{};
    Size length = 0;
    int tensor = -1;  // which input

    double real() const;
    void set_real(double value);
    auto operator<=>(const Computation&) const = default;
};

struct Node : Computation {
    Shape shape{};
    size_t axis = 0;

    bool is_view() const { return kind == Kind::view || kind == Kind::broadcast; }
    auto operator<=>(const Node&) const = default;
};

struct Tensor {
    std::string name;
    ElementType type;
    Shape shape;
    int node = -1;  // for an output
};

struct Graph {
    Names symbols;
    std::vector<Tensor> inputs;
    std::vector<Tensor> outputs;
    std::vector<Node> nodes;
    std::vector<bool> ends_operator;  // for each node: NumPy would write it to memory

    int add(Node node);
    // How often each node is an operand or an output. A node that no output needs has 0, and counts for nothing.
    std::vector<int> uses() const;
    std::string text() const;
};

// The shortest axis that an input's values index, if they are a gather's indices.
std::optional<Size> indexed_length(const Graph& graph, int input);

std::string describe(const Computation& computation, const Names& symbols);        // "add(t1, t2)"
std::string describe(ElementType type, const Shape& shape, const Names& symbols);  // "f16[S, 4096]"

}  // namespace ascrig::fuse
