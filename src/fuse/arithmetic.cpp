// The vector API where the chip has it for the type, as isa's tables say, and otherwise the scalar unit.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "fuse/selector.h"
#include "isa/conversions.h"

namespace ascrig::fuse {
namespace {

using enum ElementType;

struct Api {
    const char* name = nullptr;
    bool is_library = false;
    Op op = Op::add;
    Op scalar_op = Op::add;
};

constexpr Api kApis[] = {
#define ASCRIG_BASIC(name, api, op, scalar_op) {api, false, Op::op, Op::scalar_op},
#define ASCRIG_LIBRARY(name, api) {api, true},
#define ASCRIG_OTHER(name) {},
#include "fuse/functions.def"
#undef ASCRIG_BASIC
#undef ASCRIG_LIBRARY
#undef ASCRIG_OTHER
};

std::string float_literal(double value) {
    if (std::isnan(value)) return "__builtin_nanf(\"\")";
    if (std::isinf(value)) return value < 0 ? "-__builtin_inff()" : "__builtin_inff()";
    const std::string digits = fmt::format("{}", static_cast<float>(value));
    return digits + (digits.find_first_of(".e") == std::string::npos ? ".0F" : "F");
}

bool is_comparison(const Step& step) {
    return step.kind == Kind::apply && step.function >= Function::less && step.function <= Function::equal;
}

// The operands' bits, as another type.
std::string as(const char* type, const char* operand) { return fmt::format("{}.ReinterpretCast<{}>()", operand, type); }

}  // namespace

std::string Selector::literal(int number) const {
    const Step& step = steps_[number];
    const ElementType type = compute_type(step.type);
    if (type == float32 && step.whole == 0) return float_literal(step.real());
    if (step.whole == INT64_MIN) return "INT64_MIN";
    std::string text = step.whole.text(symbols_);
    if (type == int32 && step.whole.constant_or(INT32_MIN) != INT32_MIN) return text;
    return fmt::format("static_cast<{}>({})", kernel_type(type), text);
}

int Selector::call(Op op, ElementType type, Axes axes, std::string text, std::vector<int> operands) {
    return add({.type = type,
                .axes = axes,
                .text = std::move(text),
                .operands = std::move(operands),
                .op = op,
                .works_in_place = op != Op::copy});
}

int Selector::scalar_loop(ElementType type, Axes axes, const std::string& expression, std::vector<int> operands) {
    const std::string text =
        fmt::format("for (Elements at(pipeline, tile, $a); at.next();) $d.SetValue(at, {})", expression);
    return add({.action = Action::scalar,
                .type = type,
                .axes = axes,
                .text = text,
                .operands = std::move(operands),
                .works_in_place = true});
}

int Selector::fill(ElementType type, Axes axes, const std::string& literal) {
    if (!has(Op::duplicate, type)) return scalar_loop(type, axes, literal, {});
    return call(Op::duplicate, type, axes, fmt::format("Duplicate($d, {}, $n)", literal), {});
}

// Floats round to nearest or, on the way to an integer, towards zero. An integer must fit its new type.
int Selector::convert(int from, ElementType type) {
    const ElementType source = at(from).type;
    const Axes axes = at(from).axes;
    // What was widened need not be narrowed again, nor reach a float by way of an integer.
    if (source == type) return from;
    for (int wide = from; at(wide).only_widens;) {
        wide = at(wide).operands[0];
        if (at(wide).type == type) return wide;
        if (at(wide).type == float16 && type == float32) return convert(wide, type);
    }
    const isa::RoundingSet modes = isa::cast_roundings(chip_, source, type);
    if (modes != 0 && !(source == int32 && type == float16)) {
        const bool is_exact = modes == isa::only(Rounding::unspecified);
        const char* mode = is_exact ? "NONE" : is_float(type) ? "RINT" : "TRUNC";
        const int result =
            call(Op::cast, type, axes, fmt::format("Cast($d, $0, RoundMode::CAST_{}, $n)", mode), {from});
        at(result).only_widens = is_exact && bits_of(source) < bits_of(type);
        return result;
    }
    if (bits_of(source) == 8 || (bits_of(type) == 8 && source == float32)) return convert(convert(from, float16), type);
    if (bits_of(type) == 8 || source == int16) return convert(convert(from, float32), type);
    if (source == float32 && is_unsigned(type))
        return scalar_loop(type, axes, "scalar::to_unsigned($0.GetValue(at))", {from});
    return scalar_loop(type, axes, type == float32 ? "scalar::to_float($0.GetValue(at))" : "$0.GetValue(at)", {from});
}

int Selector::widen(int loaded, ElementType type) {
    const int result = convert(loaded, type);
    for (int one = result; one != loaded; one = at(one).operands[0]) at(one).only_widens = true;
    return result;
}

int Selector::cast(const Step& step, Axes axes) {
    const ElementType source = steps_[step.operands[0]].type;
    const ElementType type = compute_type(step.type);
    const int from = value(step.operands[0], axes);
    if (is_float(step.type)) return convert(convert(convert(from, float32), step.type), float32);
    if (!is_integer(source)) return convert(from, type);
    // Between integers, Cast saturates where NumPy wraps round.
    const bool is_plain = at(from).type == type || (at(from).type == int32 && type == int64);
    const int result = is_plain ? convert(from, type) : scalar_loop(type, axes, "$0.GetValue(at)", {from});
    const bool fits = bits_of(source) < bits_of(step.type) && (is_unsigned(source) || !is_unsigned(step.type));
    return fits ? result : wrap_round(result, step.type);
}

int Selector::wrap_round(int from, ElementType type) {
    if (!is_integer(type) || bits_of(type) >= 32) return from;
    const unsigned spare = 32 - bits_of(type);
    const std::string bits = fmt::format("({}, {}, {}U, $n)", as("uint32_t", "$d"), as("uint32_t", "$0"), spare);
    const int high = call(Op::shift_left_scalar, int32, at(from).axes, "ShiftLeft" + bits, {from});
    return call(Op::shift_right_scalar, int32, at(from).axes,
                is_unsigned(type) ? "ShiftRight" + bits : fmt::format("ShiftRight($d, $0, {}, $n)", spare), {high});
}

int Selector::apply(int number, Axes axes) {
    const Step& step = steps_[number];
    const ElementType type = compute_type(step.type);
    const Api& api = kApis[static_cast<unsigned>(step.function)];
    if (step.function == Function::where) return choose(step, axes);
    if (is_comparison(step)) {
        const std::optional<Condition> bits = compare(number, axes);
        if (!bits) return apply_by_scalars(step, axes);
        return call(Op::select, float32, axes,
                    fmt::format("Select($d, $0, $1, {}, SELMODE::VSEL_TENSOR_SCALAR_MODE, $n)",
                                bits->is_inverted ? "1.0F" : "0.0F"),
                    {bits->bits, fill(float32, axes, bits->is_inverted ? "0.0F" : "1.0F")});
    }
    if (api.is_library && type == float32) {
        std::vector<int> operands = step.operands;
        for (int& operand : operands) operand = value(operand, axes);
        const bool takes_scratch = step.function != Function::silu && step.function != Function::log10;
        const std::string text = fmt::format("{}($d, {}, {}$n)", api.name, operands.size() == 1 ? "$0" : "$0, $1",
                                             takes_scratch ? "ub.rest(), " : "");
        return add({.type = type, .axes = axes, .text = text, .operands = operands, .library = api.name});
    }
    const std::optional<int> basic = api.is_library ? std::nullopt : apply_basic(step, axes);
    const int result = basic ? *basic : apply_by_scalars(step, axes);
    const bool stays_in_range = (step.function >= Function::maximum && step.function <= Function::bitwise_or) ||
                                step.function == Function::remainder || step.function == Function::right_shift;
    return stays_in_range ? result : wrap_round(result, step.type);
}

std::optional<int> Selector::apply_basic(const Step& step, Axes axes) {
    const ElementType type = compute_type(step.type);
    const Api& api = kApis[static_cast<unsigned>(step.function)];
    int a = step.operands.front();
    int b = step.operands.back();
    const auto with_scalar = [&](Op op, const std::string& name, int from, const std::string& number) {
        return call(op, type, axes, fmt::format("{}($d, $0, {}, $n)", name, number), {from});
    };
    if (api.name == nullptr) {
        const int64_t bits = is_constant(b) ? steps_[b].whole.constant_or(-1) : -1;
        if (bits_of(type) != 32 || bits < 0 || bits > 31) return std::nullopt;
        if (step.function == Function::right_shift)
            return with_scalar(Op::shift_right_scalar, "ShiftRight", value(a, axes), literal(b));
        if (step.function != Function::left_shift) return std::nullopt;
        return call(Op::shift_left_scalar, type, axes,
                    fmt::format("ShiftLeft({}, {}, {}U, $n)", as("uint32_t", "$d"), as("uint32_t", "$0"), bits),
                    {value(a, axes)});
    }
    if (api.op == Op::cast)
        return call(Op::cast, type, axes, fmt::format("Cast($d, $0, RoundMode::{}, $n)", api.name), {value(a, axes)});
    if (step.operands.size() == 1)
        return call(api.op, type, axes, fmt::format("{}($d, $0, $n)", api.name), {value(a, axes)});
    if (!has(api.op, type)) {
        if (api.op != Op::bit_and && api.op != Op::bit_or) return std::nullopt;
        const std::string text = fmt::format("{}({}, {}, {}, {} * $n)", api.name, as("uint16_t", "$d"),
                                             as("uint16_t", "$0"), as("uint16_t", "$1"), bits_of(type) / 16);
        return call(api.op, type, axes, text, {value(a, axes), value(b, axes)});
    }

    if (api.scalar_op != api.op && has(api.scalar_op, type)) {
        if (is_constant(a)) std::swap(a, b);
        if (api.op == Op::max && type == float32 && is_constant(b) && literal(b) == "0.0F")
            return call(Op::relu, type, axes, "Relu($d, $0, $n)", {value(a, axes)});
        if (is_constant(b)) return with_scalar(api.scalar_op, api.name + std::string("s"), value(a, axes), literal(b));
    } else if (type == float32 && is_constant(b) && steps_[b].whole == 0) {
        const double number = steps_[b].real();
        if (api.op == Op::sub) return with_scalar(Op::add_scalar, "Adds", value(a, axes), float_literal(-number));
        // Only the reciprocal of a power of two is exact.
        int exponent = 0;
        if (std::abs(std::frexp(number, &exponent)) == 0.5 && std::abs(exponent) < 100)
            return with_scalar(Op::mul_scalar, "Muls", value(a, axes), float_literal(1 / number));
    }
    return call(api.op, type, axes, fmt::format("{}($d, $0, $1, $n)", api.name), {value(a, axes), value(b, axes)});
}

int Selector::apply_by_scalars(const Step& step, Axes axes) {
    Names terms;
    std::vector<int> operands;
    for (const int operand : step.operands) {
        terms.push_back(is_constant(operand) ? literal(operand) : fmt::format("${}.GetValue(at)", operands.size()));
        if (!is_constant(operand)) operands.push_back(value(operand, axes));
    }
    const ElementType type = compute_type(step.type);
    std::string expression = fmt::format("scalar::{}<{}>({})", name_of(step.function), kernel_type(type), join(terms));
    if (step.function == Function::where)
        expression = fmt::format("{} != 0.0F ? {} : {}", terms[0], terms[1], terms[2]);
    if (is_comparison(step)) {
        const char* sign = step.function == Function::less ? "<" : step.function == Function::equal ? "==" : "<=";
        expression = fmt::format("{} {} {} ? 1.0F : 0.0F", terms[0], sign, terms[1]);
    }
    return scalar_loop(type, axes, expression, operands);
}

std::optional<Selector::Condition> Selector::compare(int number, Axes axes) {
    if (const auto known = conditions_.find(number); known != conditions_.end()) return known->second;
    const Step& step = steps_[number];
    int a = step.operands[0];
    int b = step.operands[1];
    const ElementType type = compute_type(steps_[a].type);
    if (!has(Op::compare, type)) return std::nullopt;
    const bool is_equality = step.function == Function::equal;
    const bool is_strict = step.function == Function::less;
    Condition result{0, false};
    if (is_equality && steps_[a].type == boolean && is_constant(b) && literal(b) == "0.0F") {
        result = condition(a, axes);
        result.is_inverted = !result.is_inverted;
    } else if (type == int32 && !is_equality && !chip_.has_register_api) {
        // It compares integers only for equality: a <= b if min(a, b) is a, and a < b unless b <= a.
        if (is_strict) std::swap(a, b);
        const int least = call(Op::min, type, axes, "Min($d, $0, $1, $n)", {value(a, axes), value(b, axes)});
        result = {call(Op::compare, boolean, axes, "Compare($d, $0, $1, CMPMODE::EQ, $c)", {least, value(a, axes)}),
                  is_strict};
    } else {
        const bool is_mirrored = is_constant(a);
        if (is_mirrored) std::swap(a, b);
        const char* mode = is_equality ? "EQ" : is_mirrored ? (is_strict ? "GT" : "GE") : (is_strict ? "LT" : "LE");
        result.bits =
            is_constant(b)
                ? call(Op::compare_scalar, boolean, axes,
                       fmt::format("Compares($d, $0, {}, CMPMODE::{}, $c)", literal(b), mode), {value(a, axes)})
                : call(Op::compare, boolean, axes, fmt::format("Compare($d, $0, $1, CMPMODE::{}, $c)", mode),
                       {value(a, axes), value(b, axes)});
    }
    return conditions_[number] = result;
}

// Bits cannot be broadcast, so a comparison along fewer axes goes by way of floats.
Selector::Condition Selector::condition(int step, Axes axes) {
    if (is_comparison(steps_[step]) && axes == axes_[step]) {
        if (const std::optional<Condition> bits = compare(step, axes)) return *bits;
    }
    return {call(Op::compare_scalar, boolean, axes, "Compares($d, $0, 0.0F, CMPMODE::EQ, $c)", {value(step, axes)}),
            true};
}

int Selector::choose(const Step& step, Axes axes) {
    const ElementType type = compute_type(step.type);
    if (bits_of(type) == 64 && !has(Op::select, type)) return apply_by_scalars(step, axes);
    const Condition test = condition(step.operands[0], axes);
    const int first = value(step.operands[test.is_inverted ? 2 : 1], axes);
    const int other = step.operands[test.is_inverted ? 1 : 2];
    if (type == float32 && is_constant(other)) {
        return call(Op::select, type, axes,
                    fmt::format("Select($d, $0, $1, {}, SELMODE::VSEL_TENSOR_SCALAR_MODE, $n)", literal(other)),
                    {test.bits, first});
    }
    const std::string operands = has(Op::select, type)
                                     ? "$d, $0, $1, $2"
                                     : join({as("float", "$d"), "$0", as("float", "$1"), as("float", "$2")});
    return call(Op::select, type, axes, fmt::format("Select({}, SELMODE::VSEL_TENSOR_TENSOR_MODE, $n)", operands),
                {test.bits, first, value(other, axes)});
}

}  // namespace ascrig::fuse
