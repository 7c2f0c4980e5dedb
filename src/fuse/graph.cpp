#include "fuse/graph.h"

#include <fmt/core.h>

#include <bit>

#include "tensor/tensor_type.h"

namespace ascrig::fuse {

using enum ElementType;

std::string_view name_of(Function function) {
    static constexpr std::string_view kNames[] = {
#define ASCRIG_BASIC(name, ...) #name,
#define ASCRIG_LIBRARY(name, ...) #name,
#define ASCRIG_OTHER(name) #name,
#include "fuse/functions.def"
#undef ASCRIG_BASIC
#undef ASCRIG_LIBRARY
#undef ASCRIG_OTHER
    };
    return kNames[static_cast<unsigned>(function)];
}

bool is_half(ElementType type) { return type == float16 || type == bfloat16; }
bool is_float(ElementType type) { return is_half(type) || type == float32; }
bool is_unsigned(ElementType type) { return type == uint8 || type == uint16 || type == uint32 || type == uint64; }
bool is_integer(ElementType type) { return type >= int8 && type <= uint64; }

ElementType compute_type(ElementType type) {
    if (!is_integer(type)) return float32;
    return bits_of(type) < 32 ? int32 : type;
}

int64_t wrap(int64_t value, ElementType type) {
    const unsigned spare = 64 - bits_of(type);
    const uint64_t high = static_cast<uint64_t>(value) << spare;
    return is_unsigned(type) ? static_cast<int64_t>(high >> spare) : static_cast<int64_t>(high) >> spare;
}

double Computation::real() const { return std::bit_cast<double>(real_bits); }
void Computation::set_real(double value) { real_bits = std::bit_cast<uint64_t>(value); }

int Graph::add(Node node) {
    nodes.push_back(std::move(node));
    ends_operator.push_back(false);
    return static_cast<int>(nodes.size()) - 1;
}

std::vector<int> Graph::uses() const {
    std::vector<int> counts(nodes.size());
    for (const Tensor& output : outputs) ++counts[output.node];
    for (size_t node = nodes.size(); node-- > 0;) {
        if (counts[node] == 0) continue;
        for (const int operand : nodes[node].operands) ++counts[operand];
    }
    return counts;
}

std::optional<Size> indexed_length(const Graph& graph, int input) {
    std::optional<Size> least;
    for (const Node& node : graph.nodes) {
        if (node.kind != Kind::gather) continue;
        int indices = node.operands[1];
        while (graph.nodes[indices].is_view()) indices = graph.nodes[indices].operands[0];
        if (graph.nodes[indices].tensor == input && (!least || least->is_surely_at_least(node.length)))
            least = node.length;
    }
    return least;
}

std::string describe(const Computation& computation, const Names& symbols) {
    Names operands;
    for (const int operand : computation.operands) operands.push_back(fmt::format("t{}", operand));
    const std::string list = join(operands);
    switch (computation.kind) {
        case Kind::constant:
            return is_integer(computation.type) || computation.whole != 0
                       ? computation.whole.text(symbols)
                       : fmt::format("{}", static_cast<float>(computation.real()));
        case Kind::cast: return fmt::format("astype({})", list);
        case Kind::apply: return fmt::format("{}({})", name_of(computation.function), list);
        case Kind::broadcast: return fmt::format("broadcast({})", list);
        case Kind::concatenate: return fmt::format("concatenate({})", list);
        case Kind::reduce: return fmt::format("{}.reduce({})", name_of(computation.function), list);
        case Kind::gather: return fmt::format("gather({}) from {}", list, computation.length.text(symbols));
        case Kind::view:
            return fmt::format("view({}) at {} by [{}]", list, computation.offset.text(symbols),
                               to_text(computation.strides, symbols));
        case Kind::input: break;
    }
    return "input";
}

std::string describe(ElementType type, const Shape& shape, const Names& symbols) {
    return fmt::format("{}[{}]", tensor::short_name(type), to_text(shape, symbols));
}

std::string Graph::text() const {
    std::string text;
    for (size_t index = 0; index < nodes.size(); ++index) {
        const Node& node = nodes[index];
        const bool has_axis = node.kind == Kind::concatenate || node.kind == Kind::gather;
        text += fmt::format("  t{}: {} = {}{}\n", index, describe(node.type, node.shape, symbols),
                            node.kind == Kind::input ? inputs[node.tensor].name : describe(node, symbols),
                            has_axis ? fmt::format(" along {}", node.axis) : "");
    }
    for (const Tensor& output : outputs) text += fmt::format("  {} = t{}\n", output.name, output.node);
    return text;
}

}  // namespace ascrig::fuse
