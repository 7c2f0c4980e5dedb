// NumPy's element-wise functions and its promotion of types, in terms of the functions that a graph can hold.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "fuse/builder.h"
#include "fuse/functions.h"
#include "support/error.h"
#include "tensor/tensor_type.h"

namespace ascrig::fuse {
namespace {

using enum ElementType;

constexpr std::pair<std::string_view, std::string_view> kAliases[] = {
    {"abs", "absolute"}, {"fabs", "absolute"},      {"pow", "power"},          {"mod", "remainder"}, {"round", "rint"},
    {"around", "rint"},  {"true_divide", "divide"}, {"bitwise_not", "invert"}, {"asin", "arcsin"},   {"acos", "arccos"},
    {"atan", "arctan"},  {"asinh", "arcsinh"},      {"acosh", "arccosh"},      {"atanh", "arctanh"}, {"swish", "silu"}};

// By their numbers of arguments.
constexpr std::string_view kComposites[] = {
    "",
    " negative positive square reciprocal sign invert logical_not isnan isinf isfinite relu rsqrt exp2 expm1 log1p "
    "gelu "
    "softplus ",
    " greater greater_equal not_equal logical_and logical_or logical_xor bitwise_xor leaky_relu ", " clip "};

size_t composite_arity(std::string_view name) {
    const std::string word = fmt::format(" {} ", name);
    for (size_t arity = 1; arity < std::size(kComposites); ++arity) {
        if (kComposites[arity].find(word) != std::string_view::npos) return arity;
    }
    return 0;
}

std::string_view usual_name(std::string_view name) {
    for (const auto& [alias, usual] : kAliases) {
        if (name == alias) return usual;
    }
    return name;
}

std::optional<Function> find_function(std::string_view name) {
    for (unsigned index = 0; index < kFunctionCount; ++index) {
        if (name_of(static_cast<Function>(index)) == name) return static_cast<Function>(index);
    }
    return std::nullopt;
}

size_t arity_of(Function function) {
    if (function == Function::where) return 3;
    const bool is_unary = function >= Function::absolute && function <= Function::gelu_tanh;
    return is_unary && function != Function::power && function != Function::fmod ? 1 : 2;
}

ElementType promote(ElementType one, ElementType other) {
    if (one == other || other == boolean) return one;
    if (one == boolean) return other;
    if (is_float(one) || is_float(other)) {
        if (!is_float(one)) std::swap(one, other);
        return bits_of(other) == 8 ? one : float32;
    }
    if (bits_of(one) < bits_of(other) || (bits_of(one) == bits_of(other) && is_unsigned(other))) std::swap(one, other);
    if (!is_unsigned(one) || is_unsigned(other)) return one;
    return one == uint8 ? int16 : one == uint16 ? int32 : one == uint32 ? int64 : float32;
}

double real_of(const Value& number) {
    return is_float(number.type) ? number.real : static_cast<double>(number.whole.constant_or(0));
}

bool is_plain_number(const Value& value) { return value.is_number() && value.whole.constant(); }

// As Python computes with its own numbers.
std::optional<Value> fold(Function function, const Values& arguments) {
    if (!std::ranges::all_of(arguments, &Value::is_number) || function >= Function::less) return std::nullopt;
    const Value& a = arguments.front();
    const Value& b = arguments.back();
    if (!is_float(a.type) && !is_float(b.type)) {
        if (function == Function::add) return a.whole + b.whole;
        if (function == Function::subtract) return a.whole - b.whole;
        if (function == Function::multiply) return a.whole * b.whole;
        if (function == Function::floor_divide && b.whole != 0 && a.whole.exact_quotient(b.whole))
            return a.whole.quotient(b.whole);
    }
    if (!is_plain_number(a) || !is_plain_number(b)) return std::nullopt;
    const bool divides =
        function == Function::divide || function == Function::floor_divide || function == Function::remainder;
    if (divides && real_of(b) == 0) throw Error("a number is divided by zero");
    const bool has_real_result =
        is_float(a.type) || is_float(b.type) || (function == Function::power && real_of(b) < 0);
    if (!has_real_result && is_defined_on_integers(function)) {
        const double estimate = function == Function::power        ? std::pow(real_of(a), real_of(b))
                                : function == Function::left_shift ? real_of(a) * std::exp2(real_of(b))
                                                                   : 0;
        if (std::abs(estimate) >= 0x1p63) throw Error("an integer overflows 64 bits");
        return Size(apply_to_integers(function, int64, a.whole.constant_or(0), b.whole.constant_or(0)));
    }
    if (!is_defined_on_reals(function)) return std::nullopt;
    return apply_to_reals(function, real_of(a), real_of(b));
}

// No type holds both uint64 and a signed integer, and yet NumPy compares them exactly.
Value compare_across_signs(Builder& builder, Function function, const Value& x, const Value& y) {
    const Value& with_sign = is_unsigned(x.type) ? y : x;
    const Value by_bits = builder.call(name_of(function), {builder.astype(x, uint64), builder.astype(y, uint64)});
    const bool holds_if_negative = function != Function::equal && !is_unsigned(x.type);
    return holds_if_negative ? builder.call("logical_or", {builder.call("less", {with_sign, 0}), by_bits})
                             : builder.call("logical_and", {builder.call("less_equal", {0, with_sign}), by_bits});
}

Value by_operator(std::string_view name, const Value& left, const Value& right) {
    Builder numbers_only;
    Builder* builder = left.builder != nullptr ? left.builder : right.builder;
    Value result = (builder != nullptr ? *builder : numbers_only).call(name, {left, right});
    if (result.builder == &numbers_only) throw Error(fmt::format("use Builder::call to {} named sizes", name));
    return result;
}

}  // namespace

ElementType result_type(const Values& values) {
    ElementType type = boolean;
    for (const Value& value : values) type = value.is_weak ? type : promote(type, value.type);
    for (const Value& value : values) {
        if (value.is_weak && (type == boolean || (is_float(value.type) && !is_float(type)))) type = value.type;
    }
    return type;
}

Value operator+(const Value& left, const Value& right) { return by_operator("add", left, right); }
Value operator-(const Value& left, const Value& right) { return by_operator("subtract", left, right); }
Value operator*(const Value& left, const Value& right) { return by_operator("multiply", left, right); }
Value operator/(const Value& left, const Value& right) { return by_operator("divide", left, right); }

bool Builder::is_function(std::string_view name) {
    return find_function(usual_name(name)) || composite_arity(usual_name(name)) != 0;
}

Value Builder::call(std::string_view given_name, const Values& arguments) {
    const std::string_view name = usual_name(given_name);
    const std::optional<Function> function = find_function(name);
    const size_t arity = function ? arity_of(*function) : composite_arity(name);
    if (arity == 0) throw Error(fmt::format("there is no function {}", name));
    if (arguments.size() != arity) {
        throw Error(
            fmt::format("{} takes {} argument{}, not {}", given_name, arity, arity == 1 ? "" : "s", arguments.size()));
    }
    Value result = function ? call_primitive(*function, arguments) : call_composite(name, arguments);
    result.is_weak = std::ranges::all_of(arguments, &Value::is_weak);
    return result;
}

// `type` is that of the operands, apart from a condition.
Value Builder::apply(Function function, ElementType type, const Values& arguments) {
    std::vector<Shape> shapes;
    for (const Value& argument : arguments) shapes.push_back(argument.shape);
    const bool compares = function >= Function::less && function <= Function::equal;
    Node node{{.kind = Kind::apply, .type = compares ? boolean : type, .function = function}, common_shape(shapes)};
    for (const Value& argument : arguments) {
        const bool is_condition = function == Function::where && node.operands.empty();
        node.operands.push_back(is_condition ? operand(astype(argument, boolean), boolean, node.shape)
                                             : operand(argument, type, node.shape));
    }
    return add(node);
}

Value Builder::call_primitive(Function function, const Values& arguments) {
    if (std::optional<Value> number = fold(function, arguments)) return *number;
    const Value& x = arguments.front();
    const Value& y = arguments.back();
    ElementType type = function == Function::where ? result_type({arguments[1], y}) : result_type(arguments);
    const auto refuse = [&] {
        throw Error(fmt::format("{} does not take {}", name_of(function), tensor::short_name(type)));
    };
    switch (function) {
        case Function::add: return apply(type == boolean ? Function::maximum : function, type, arguments);
        case Function::subtract:
            if (type == boolean) refuse();
            [[fallthrough]];
        case Function::multiply:
        case Function::maximum:
        case Function::minimum:
        case Function::where: return apply(function, type, arguments);
        case Function::less:
        case Function::less_equal:
        case Function::equal:
            if (is_float(type) && is_integer(x.type) && is_integer(y.type))
                return compare_across_signs(*this, function, x, y);
            // A number need not fit the type that it is compared with.
            for (const Value& one : arguments) {
                const int64_t whole = one.whole.constant_or(0);
                if (is_integer(type) && (wrap(whole, type) != whole || (is_unsigned(type) && whole < 0)))
                    type = promote(type, int64);
                // Nor need one that is made of named sizes.
                if (one.is_weak && !is_plain_number(one) && is_integer(type)) type = compute_type(type);
            }
            return apply(function, type, arguments);
        case Function::divide: return apply(function, is_float(type) ? type : float32, arguments);
        case Function::bitwise_and:
        case Function::bitwise_or:
            if (is_float(type)) refuse();
            if (type != boolean) return apply(function, type, arguments);
            return apply(function == Function::bitwise_and ? Function::minimum : Function::maximum, type, arguments);
        case Function::left_shift:
        case Function::right_shift:
            if (is_float(type)) refuse();
            return apply(function, type == boolean ? int8 : type, arguments);
        case Function::floor_divide:
        case Function::remainder:
            if (!is_float(type)) return apply(function, type == boolean ? int8 : type, arguments);
            return call_on_floats(name_of(function), x, y);
        case Function::fmod:
            if (is_float(type)) return apply(function, type, arguments);
            throw Error("fmod of integers is not supported: use %", Verdict::unsupported);
        case Function::power: return power(x, y);
        case Function::absolute:
            if (is_float(type)) return apply(function, type, arguments);
            return type == boolean || is_unsigned(type) ? x : call("maximum", {x, x * -1});
        case Function::floor:
        case Function::ceil:
        case Function::trunc:
        case Function::rint:
            if (!is_float(type)) return x;
            [[fallthrough]];
        default: return apply(function, is_float(type) ? type : promote(type, float16), arguments);
    }
}

Value Builder::power(const Value& base, const Value& exponent) {
    ElementType type = result_type({base, exponent});
    if (type == boolean) type = int8;
    if (is_plain_number(exponent)) {
        const double number = real_of(exponent);
        if (!is_float(type) && number < 0) throw Error("an integer cannot be raised to a negative power");
        if (number == 2 || number == 3) {
            const Value square = apply(Function::multiply, type, {base, base});
            return number == 2 ? square : apply(Function::multiply, type, {square, base});
        }
        if (number == 0.5) return apply(Function::sqrt, type, {base});
        if (number == -1) return apply(Function::divide, type, {1, base});
    }
    return apply(Function::power, type, {base, exponent});
}

Value Builder::call_composite(std::string_view name, const Values& arguments) {
    const Value& x = arguments.front();
    const Value& y = arguments.back();
    const auto truth = [&](const Value& value) { return astype(value, boolean); };
    const auto negate = [&](const Value& value) { return call("equal", {value, 0.0}); };
    if (name == "greater") return call("less", {y, x});
    if (name == "greater_equal") return call("less_equal", {y, x});
    if (name == "not_equal") return negate(call("equal", {x, y}));
    if (name == "logical_not") return x.type == boolean ? negate(x) : call("equal", {x, 0});
    if (name == "logical_and") return call("minimum", {truth(x), truth(y)});
    if (name == "logical_or") return call("maximum", {truth(x), truth(y)});
    if (name == "logical_xor") return call("not_equal", {truth(x), truth(y)});
    if (name == "bitwise_xor") {
        if (result_type(arguments) == boolean) return call("not_equal", {x, y});
        return call("bitwise_or", {x, y}) - call("bitwise_and", {x, y});
    }
    if (name == "positive") return x;
    if (name == "square") return power(x, 2);
    if (name == "relu") return call("maximum", {x, 0});
    if (name == "leaky_relu") return call("where", {call("less", {x, 0}), x * y, x});
    if (name == "clip") return call("minimum", {call("maximum", {x, arguments[1]}), y});
    if (name == "isnan") return negate(call("equal", {x, x}));
    if (name == "isinf") return call("equal", {call("absolute", {x}), HUGE_VAL});
    if (name == "isfinite") return call("less", {call("absolute", {x}), HUGE_VAL});
    if (name == "invert" && x.type == boolean) return negate(x);
    if (name == "negative" || name == "invert" || name == "sign") {
        if (x.type == boolean || (name == "invert" && is_float(x.type)))
            throw Error(fmt::format("{} does not take {}", name, tensor::short_name(x.type)));
        if (name == "negative") return is_unsigned(x.type) ? 0 - x : x * -1;
        if (name == "invert") return 0 - x - 1;
        const Value rest = is_unsigned(x.type) ? x : call("where", {call("less", {x, 0}), -1, x});
        return call("where", {call("less", {0, x}), 1, rest});
    }
    if (name == "reciprocal" && !is_float(x.type) && !x.is_weak)
        throw Error("reciprocal of integers is not supported: write 1 / x", Verdict::unsupported);
    return call_on_floats(name, is_float(x.type) || x.is_number() ? x : astype(x, promote(x.type, float16)), y);
}

Value Builder::call_on_floats(std::string_view name, const Value& x, const Value& y) {
    const auto of = [&](const char* function, const Value& value) { return call(function, {value}); };
    if (name == "reciprocal") return call("divide", {1, x});
    if (name == "rsqrt") return 1 / of("sqrt", x);
    if (name == "exp2") return call("power", {2.0, x});
    if (name == "expm1") return of("tanh", call("multiply", {x, 0.5})) * (of("exp", x) + 1);
    if (name == "gelu") {
        return call("multiply", {x, 0.5}) * (of("erf", call("multiply", {x, std::numbers::sqrt2 / 2})) + 1);
    }
    if (name == "softplus") return of("relu", x) + of("log1p", of("exp", of("absolute", x) * -1));
    if (name == "log1p") {
        // The second term restores what the sum has rounded away.
        const Value sum = x + 1;
        const Value lost = call("divide", {x - (sum - 1), of("absolute", sum) + 1e-30});
        return of("log", sum) + call("where", {of("isfinite", lost), lost, 0});
    }
    const Value rest = call("fmod", {x, y});
    const Value differs = call("not_equal", {call("less", {rest, 0}), call("less", {y, 0})});
    const Value overshoots = call("logical_and", {differs, rest});
    if (name == "remainder") return call("where", {overshoots, rest + y, rest});
    const Value quotient = of("rint", (x - rest) / y);
    return call("where", {call("equal", {y, 0}), call("divide", {x, y}), quotient - overshoots});
}

}  // namespace ascrig::fuse
