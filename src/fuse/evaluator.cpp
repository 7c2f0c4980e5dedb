#include "fuse/evaluator.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <cstring>
#include <utility>

#include "ascrig/float16.h"
#include "fuse/functions.h"

namespace ascrig::fuse {
namespace {

using enum ElementType;

constexpr double kRounding = 0x1p-23;
constexpr double kFunctionError = 0x1p-20;
constexpr double kSumError = 0x1p-18;

struct Number {
    double real = 0;  // of floats and bools
    int64_t whole = 0;
    double error = 0;  // how far a right kernel's value may lie from it

    bool is_undecided() const { return !(error < HUGE_VAL); }
};
constexpr Number kUndecided{0, 0, HUGE_VAL};

template <class T>
T element_of(const void* data, int64_t index) {
    T value;
    std::memcpy(&value, static_cast<const char*>(data) + index * sizeof(T), sizeof(T));
    return value;
}

Number read(const void* data, ElementType type, int64_t index) {
    if (type == float32) return {element_of<float>(data, index)};
    if (type == float16) return {element_of<Float16>(data, index)};
    if (type == bfloat16) return {element_of<BFloat16>(data, index)};
    if (type == boolean) return {static_cast<double>(element_of<uint8_t>(data, index))};
    const int64_t bits = bits_of(type) == 8    ? element_of<int8_t>(data, index)
                         : bits_of(type) == 16 ? element_of<int16_t>(data, index)
                         : bits_of(type) == 32 ? element_of<int32_t>(data, index)
                                               : element_of<int64_t>(data, index);
    return {0, wrap(bits, type)};
}

double round_to(ElementType type, double value) {
    const auto single = static_cast<float>(value);
    return type == float16    ? static_cast<float>(Float16(single))
           : type == bfloat16 ? static_cast<float>(BFloat16(single))
                              : single;
}

bool is_same(double one, double other) { return one == other || (std::isnan(one) && std::isnan(other)); }

// The function's value, and how far it strays at the ends of its arguments' ranges.
template <class Real>
Number through(const Number& a, const Number& b, Real function) {
    Number result{function(a.real, b.real)};
    if (a.error == 0 && b.error == 0) return result;
    for (const double one : {a.real - a.error, a.real + a.error}) {
        for (const double other : {b.real - b.error, b.real + b.error}) {
            const double end = function(one, other);
            if (is_same(end, result.real)) continue;
            if (!std::isfinite(end - result.real)) return kUndecided;
            result.error = std::max(result.error, std::abs(end - result.real));
        }
    }
    return result;
}

bool is_tiny(double value) { return value != 0 && std::abs(value) < FLT_MIN; }

Number apply_real(Function function, const Number& a, const Number& b) {
    using enum Function;
    if (function >= less && function <= equal && a.error + b.error > 0 &&
        std::abs(a.real - b.real) <= a.error + b.error)
        return kUndecided;
    const bool is_exact = function == maximum || function == minimum || function == absolute || function >= less ||
                          (function >= floor && function <= trunc);
    const bool is_rounded = function <= divide || function == sqrt;
    // The ends of a range say nothing of a pole, a jump or a turn between them.
    if (function == divide && b.error >= std::abs(b.real) && b.error > 0) return kUndecided;
    if (!is_exact && !is_rounded && a.error + b.error > (function == fmod ? 0 : 0.01)) return kUndecided;
    if (function == power && a.error + b.error > 0 && a.real <= a.error) return kUndecided;
    // The 950 flushes subnormal numbers in some functions.
    if (!is_exact && function > multiply && (is_tiny(a.real) || is_tiny(b.real))) return kUndecided;
    Number result =
        through(a, b, [&](double x, double y) { return round_to(float32, apply_to_reals(function, x, y)); });
    if (is_exact || !std::isfinite(result.real)) return result;
    if (is_tiny(result.real)) result.error += FLT_MIN;
    if (is_rounded) {
        if (result.error > 0) result.error += std::abs(result.real) * kRounding;
    } else {
        const double sensitivity = function >= sigmoid ? 1 + std::abs(a.real) + a.real * a.real : 1;
        result.error += std::abs(result.real) * kFunctionError * std::min(sensitivity, 1e3) + FLT_MIN * 128;
    }
    return result;
}

Number convert(const Number& from, ElementType source, ElementType type) {
    if (is_integer(source)) {
        if (is_integer(type)) return {0, wrap(from.whole, type)};
        return {round_to(type, source == uint64 ? static_cast<float>(static_cast<uint64_t>(from.whole))
                                                : static_cast<float>(from.whole))};
    }
    if (!is_integer(type)) return through(from, {}, [&](double x, double) { return round_to(type, x); });
    // NumPy does not say what becomes of a float that the type cannot hold.
    const Number cut = through(from, {}, [](double x, double) { return std::trunc(x); });
    if (cut.error != 0 || !(std::abs(cut.real) < 0x1p63)) return kUndecided;
    const auto whole = static_cast<int64_t>(cut.real);
    return wrap(whole, type) != whole || (is_unsigned(type) && whole < 0) ? kUndecided : Number{0, whole};
}

class Evaluator {
public:
    Evaluator(const Graph& graph, const Numbers& symbols, const std::vector<const void*>& inputs)
        : graph_(graph), symbols_(symbols), inputs_(inputs) {
        for (const Node& node : graph.nodes) {
            State& state = states_.emplace_back();
            state.shape = evaluate(node.shape, symbols);
            state.strides = evaluate(node.strides, symbols);
            if (node.kind == Kind::reduce || node.kind == Kind::gather)
                state.strides = evaluate(broadcast_strides(graph.nodes[node.operands[0]].shape, node.shape), symbols);
            const uint64_t most = node.kind == Kind::reduce ? 1 << 18 : 1 << 8;
            state.recent.resize(std::bit_ceil(std::min<uint64_t>(product_of(node.shape).evaluate(symbols), most)));
        }
    }

    Number at(int node, int64_t index) {
        auto& recent = states_[node].recent;
        auto& [known, number] = recent[(index ^ index >> 8 ^ index >> 16) & (recent.size() - 1)];
        if (known != index + 1) {
            number = compute(graph_.nodes[node], states_[node], index);
            known = index + 1;
        }
        return number;
    }

private:
    struct State {
        Numbers shape;
        Numbers strides;
        std::vector<std::pair<int64_t, Number>> recent;
    };

    static int64_t follow(int64_t index, const Numbers& shape, const Numbers& strides) {
        int64_t place = 0;
        for (size_t axis = shape.size(); axis-- > 0; index /= shape[axis]) place += index % shape[axis] * strides[axis];
        return place;
    }

    Number compute(const Node& node, const State& state, int64_t index) {
        switch (node.kind) {
            case Kind::input: return read(inputs_[node.tensor], node.type, index);
            case Kind::constant: {
                const int64_t whole = node.whole.evaluate(symbols_);
                if (is_integer(node.type)) return {0, wrap(whole, node.type)};
                return {node.whole == 0 ? node.real() : static_cast<float>(whole)};
            }
            case Kind::cast: {
                const Number from = at(node.operands[0], index);
                return from.is_undecided() ? from : convert(from, graph_.nodes[node.operands[0]].type, node.type);
            }
            case Kind::apply: return apply(node, index);
            case Kind::view:
            case Kind::broadcast:
                return at(node.operands[0], node.offset.evaluate(symbols_) + follow(index, state.shape, state.strides));
            case Kind::concatenate: return concatenated(node, state, index);
            case Kind::reduce: return reduce(node, state, index);
            case Kind::gather: break;
        }
        const Number picked = at(node.operands[1], index);
        const int64_t length = node.length.evaluate(symbols_);
        if (picked.is_undecided() || picked.whole < -length || picked.whole >= length) return kUndecided;
        Numbers strides = state.strides;
        const int64_t step = std::exchange(strides[node.axis], 0);
        return at(node.operands[0], follow(index, state.shape, strides) + (picked.whole + length) % length * step);
    }

    Number apply(const Node& node, int64_t index) {
        const Number a = at(node.operands.front(), index);
        if (a.is_undecided()) return a;
        if (node.function == Function::where) return at(node.operands[a.real != 0 ? 1 : 2], index);
        const Number b = node.operands.size() == 1 ? Number{} : at(node.operands[1], index);
        if (b.is_undecided()) return b;
        const ElementType type = graph_.nodes[node.operands[0]].type;
        if (!is_integer(type)) return apply_real(node.function, a, b);
        const int64_t whole = apply_to_integers(node.function, compute_type(type), a.whole, b.whole);
        return node.type == boolean ? Number{static_cast<double>(whole)} : Number{0, wrap(whole, node.type)};
    }

    Number concatenated(const Node& node, const State& state, int64_t index) {
        int64_t inner = 1;
        for (size_t axis = node.axis + 1; axis < state.shape.size(); ++axis) inner *= state.shape[axis];
        const int64_t outer = index / (inner * state.shape[node.axis]);
        int64_t within = index % (inner * state.shape[node.axis]);
        for (const int operand : node.operands) {
            const int64_t size = states_[operand].shape[node.axis] * inner;
            if (within < size) return at(operand, outer * size + within);
            within -= size;
        }
        return kUndecided;
    }

    Number reduce(const Node& node, const State& state, int64_t index) {
        Numbers folded = states_[node.operands[0]].shape;
        int64_t count = 1;
        for (size_t axis = 0; axis < folded.size(); ++axis) {
            if (node.shape[axis] != 1) folded[axis] = 1;
            count *= folded[axis];
        }
        const int64_t first = follow(index, state.shape, state.strides);
        const int start = node.function == Function::multiply ? 1 : 0;
        Number total{static_cast<double>(start), start};
        double magnitude = start;  // of the sum's terms, or of the product with each factor at its largest
        double highest = 1;        // the most and the least that part of a product can be
        double lowest = 1;
        bool are_whole = true;
        for (int64_t step = 0; step < count; ++step) {
            const Number term = at(node.operands[0], first + follow(step, folded, state.strides));
            if (term.is_undecided()) return term;
            const bool restarts = step == 0 && node.function > Function::multiply;
            if (is_integer(node.type)) {
                total.whole =
                    restarts ? term.whole : apply_to_integers(node.function, node.type, total.whole, term.whole);
                continue;
            }
            total.real = restarts ? term.real : apply_to_reals(node.function, total.real, term.real);
            total.error = node.function == Function::add ? total.error + term.error : std::max(total.error, term.error);
            are_whole &= term.error == 0 && term.real == std::trunc(term.real);
            const double size = std::abs(term.real);
            magnitude = node.function == Function::add ? magnitude + size : magnitude * (size + term.error);
            if (size != 0) (size > 1 ? highest : lowest) *= size;
        }
        if (is_integer(node.type) || node.function > Function::multiply) return total;
        if (node.function == Function::multiply) {
            if (highest > FLT_MAX || (total.error > 0 && !std::isfinite(magnitude))) return kUndecided;
            total.error = magnitude * (1 + static_cast<double>(count) * kRounding) - std::abs(total.real);
            if (lowest < FLT_MIN) total.error += highest * FLT_MIN;
        } else {
            if (std::isfinite(magnitude) ? magnitude > FLT_MAX : false) return kUndecided;
            total.error += magnitude * kSumError;
        }
        if (!std::isfinite(total.real) || (are_whole && magnitude <= 0x1p24)) total.error = 0;
        total.real = round_to(float32, total.real);
        return total;
    }

    const Graph& graph_;
    const Numbers& symbols_;
    const std::vector<const void*>& inputs_;
    std::vector<State> states_;
};

}  // namespace

Comparison compare_with_evaluator(const Graph& graph, const Numbers& symbols, const std::vector<const void*>& inputs,
                                  const std::vector<const void*>& outputs) {
    constexpr int64_t kRun = 512;
    Evaluator evaluator(graph, symbols, inputs);
    Comparison comparison;
    for (size_t which = 0; which < outputs.size(); ++which) {
        const Tensor& output = graph.outputs[which];
        const int64_t count = product_of(output.shape).evaluate(symbols);
        const int64_t skipped = std::max<int64_t>(count - kMostCompared, 0);
        for (int64_t sample = 0; sample < count - skipped; ++sample) {
            const int64_t index = sample + sample / kRun * skipped / (kMostCompared / kRun - 1);
            Number expected = evaluator.at(output.node, index);
            if (is_half(output.type) && !expected.is_undecided()) expected = convert(expected, float32, output.type);
            ++(expected.is_undecided() ? comparison.undecided : comparison.compared);
            const Number got = read(outputs[which], output.type, index);
            const bool is_near =
                is_same(got.real, expected.real) || std::abs(got.real - expected.real) <= expected.error;
            if (expected.is_undecided() || (is_integer(output.type) ? got.whole == expected.whole : is_near)) continue;
            const auto text = [&](const Number& number) {
                return is_integer(output.type) ? std::to_string(number.whole) : fmt::format("{:.9g}", number.real);
            };
            comparison.mismatch =
                fmt::format("element {} of {} is {}, and should be {}", index, output.name, text(got), text(expected));
            return comparison;
        }
    }
    return comparison;
}

std::vector<Evaluated> evaluate_outputs(const Graph& graph, const Numbers& symbols,
                                        const std::vector<const void*>& inputs) {
    Evaluator evaluator(graph, symbols, inputs);
    std::vector<Evaluated> results;
    for (const Tensor& output : graph.outputs) {
        const int64_t count = product_of(output.shape).evaluate(symbols);
        Evaluated& result = results.emplace_back();
        result.bytes.resize(count * sizeof(int64_t));
        result.errors.resize(count);
        const bool is_whole = is_integer(output.type);
        for (int64_t index = 0; index < count; ++index) {
            const Number number = evaluator.at(output.node, index);
            const int64_t bits = is_whole ? number.whole : std::bit_cast<int64_t>(number.real);
            std::memcpy(result.bytes.data() + index * sizeof bits, &bits, sizeof bits);
            result.errors[index] = number.is_undecided() ? HUGE_VAL : number.error;
        }
    }
    return results;
}

}  // namespace ascrig::fuse
