#include "elementwise/reference.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>

#include "ascrig/float16.h"
#include "isa/type_set.h"

namespace ascrig::test {
namespace {

__extension__ using Wide = __int128;
using Real = long double;
using enum ElementType;

uint64_t all_ones(ElementType type) { return ~uint64_t{0} >> (64 - bits_of(type)); }
uint64_t sign_bit(ElementType type) { return uint64_t{1} << (bits_of(type) - 1); }
bool is_signed(ElementType type) { return (isa::kI8 | isa::kI16 | isa::kI32 | isa::kI64).contains(type); }

Wide integer_of(ElementType type, uint64_t bits) {
    bits &= all_ones(type);
    return is_signed(type) && (bits & sign_bit(type)) != 0 ? Wide{bits} - all_ones(type) - 1 : Wide{bits};
}

Op tensor_form(Op op) {
    switch (op) {
        case Op::add_scalar: return Op::add;
        case Op::sub_scalar: return Op::sub;
        case Op::mul_scalar: return Op::mul;
        case Op::div_scalar: return Op::div;
        case Op::max_scalar: return Op::max;
        case Op::min_scalar: return Op::min;
        case Op::bit_and_scalar: return Op::bit_and;
        case Op::bit_or_scalar: return Op::bit_or;
        case Op::shift_left_scalar: return Op::shift_left;
        case Op::shift_right_scalar: return Op::shift_right;
        case Op::axpy: return Op::mul_add_dst;
        default: return op;
    }
}

// One place at a time, as the documents describe it.
uint64_t shifted(ElementType type, bool left, uint64_t bits, uint64_t places) {
    if (left && places > bits_of(type)) return 0;
    const uint64_t sign = is_signed(type) ? bits & sign_bit(type) : 0;
    const uint64_t movable = is_signed(type) ? sign_bit(type) - 1 : all_ones(type);
    for (uint64_t step = 0; step < std::min<uint64_t>(places, 64); ++step) {
        bits = sign | ((left ? bits << 1 : bits >> 1) & movable);
    }
    return bits;
}

Wide integer_result(const Reference& reference, Wide a, Wide b, Wide old) {
    const ElementType type = reference.source;
    const Wide most = is_signed(type) ? sign_bit(type) - 1 : all_ones(type);
    const Wide least = is_signed(type) ? -most - 1 : 0;
    const auto fit = [&](Wide value) {
        return reference.saturates ? std::clamp(value, least, most) : integer_of(type, static_cast<uint64_t>(value));
    };
    const auto times = [&](Wide x, Wide y) {
        if (!reference.saturates) return fit(static_cast<uint64_t>(x) * static_cast<uint64_t>(y));
        return x > 0 && y > most / x ? most : fit(x * y);
    };
    switch (tensor_form(reference.op)) {
        case Op::add: return fit(a + b);
        case Op::sub: return fit(a - b);
        case Op::mul: return times(a, b);
        case Op::div: return b == 0 ? -1 : fit(a / b);
        case Op::reciprocal: return a == 0 ? -1 : 1 / a;
        case Op::max: return a > b ? a : b;
        case Op::min: return a < b ? a : b;
        case Op::abs: return fit(a < 0 ? -a : a);
        case Op::neg: return fit(-a);
        case Op::relu: return a < 0 ? 0 : a;
        case Op::bit_and: return a & b;
        case Op::bit_or: return a | b;
        case Op::mul_add_dst: return fit(times(a, b) + old);
        case Op::fused_mul_add: return fit(times(a, old) + b);
        case Op::mul_add_relu: return std::max<Wide>(fit(times(a, old) + b), 0);
        case Op::add_relu: return std::max<Wide>(fit(a + b), 0);
        case Op::sub_relu: return std::max<Wide>(fit(a - b), 0);
        default: std::abort();
    }
}

Real stored(const Reference& reference, Real value) {
    constexpr Real kLargestHalf = 65504;
    if (reference.saturates && reference.destination == float16) {
        value = std::isnan(value) ? 0 : std::clamp(value, -kLargestHalf, kLargestHalf);
    }
    return value_of(reference.destination, bits_for(reference.destination, value));
}

Real flushed(ElementType type, Real value) {
    return std::fabs(value) < (type == float16 ? 0x1p-14L : 0x1p-126L) ? std::copysign(0.0L, value) : value;
}

Real float_result(const Reference& reference, Real a, Real b, Real old) {
    const auto relu = [](Real value) { return value <= 0 ? 0 : value; };
    const bool unordered = std::isnan(a) || std::isnan(b);
    const bool below = a < b || (a == b && std::signbit(a));
    switch (tensor_form(reference.op)) {
        case Op::add: return a + b;
        case Op::sub: return a - b;
        case Op::mul: return a * b;
        case Op::div: return a / b;
        case Op::max: return unordered ? NAN : below ? b : a;
        case Op::min: return unordered ? NAN : below ? a : b;
        case Op::prelu: return a >= 0 ? a : a * b;
        case Op::leaky_relu: return std::signbit(a) ? a * b : a;
        case Op::abs: return std::fabs(a);
        case Op::neg: return -a;
        case Op::relu: return relu(a);
        case Op::exp: return std::exp(a);
        case Op::ln: return std::log(a);
        case Op::sqrt: return std::sqrt(a);
        case Op::rsqrt: return 1 / std::sqrt(a);
        case Op::reciprocal: return 1 / a;
        case Op::mul_add_dst: return stored(reference, a * b) + old;
        case Op::fused_mul_add: return stored(reference, a * old) + b;
        case Op::mul_add_relu: return relu(stored(reference, a * old) + b);
        case Op::add_relu: return relu(a + b);
        case Op::sub_relu: return relu(a - b);
        case Op::abs_sub: return std::fabs(a - b);
        case Op::exp_sub: return std::exp(Real{static_cast<float>(a - b)});
        default: std::abort();
    }
}

}  // namespace

bool is_float(ElementType type) { return !isa::kIntegers.contains(type); }

Real value_of(ElementType type, uint64_t bits) {
    switch (type) {
        case float16: return static_cast<float>(Float16::from_bits(bits));
        case bfloat16: return static_cast<float>(BFloat16::from_bits(bits));
        case float32: return std::bit_cast<float>(static_cast<uint32_t>(bits));
        case float64: return std::bit_cast<double>(bits);
        default: return static_cast<Real>(integer_of(type, bits));
    }
}

uint64_t bits_for(ElementType type, Real value) {
    switch (type) {
        case float16: return Float16(static_cast<double>(value)).bits();
        case bfloat16: return BFloat16(static_cast<double>(value)).bits();
        case float32: return std::bit_cast<uint32_t>(static_cast<float>(value));
        case float64: return std::bit_cast<uint64_t>(static_cast<double>(value));
        default: return static_cast<uint64_t>(static_cast<int64_t>(value)) & all_ones(type);
    }
}

uint64_t Reference::result(uint64_t a, uint64_t b, uint64_t old) const {
    const Op form = tensor_form(op);
    if (form == Op::bit_not) return ~a & all_ones(source);
    if (form == Op::shift_left || form == Op::shift_right) return shifted(source, form == Op::shift_left, a, b);
    if (!is_float(source)) {
        const Wide value = integer_result(*this, integer_of(source, a), integer_of(source, b), integer_of(source, old));
        return static_cast<uint64_t>(value) & all_ones(source);
    }
    const bool to_zero = flushes && (form == Op::div || (form >= Op::exp && form <= Op::reciprocal));
    const auto seen = [&](Real value) { return to_zero ? flushed(source, value) : value; };
    const Real exact =
        float_result(*this, seen(value_of(source, a)), seen(value_of(source, b)), value_of(destination, old));
    return bits_for(destination, seen(stored(*this, exact)));
}

bool Reference::accepts(uint64_t actual, uint64_t expected) const {
    if (actual == expected) return true;
    if (!is_float(destination) || op == Op::bit_not) return false;
    const Real got = value_of(destination, actual);
    const Real wanted = value_of(destination, expected);
    if (std::isnan(got) || std::isnan(wanted)) return std::isnan(got) && std::isnan(wanted);
    const bool inexact = op == Op::exp || op == Op::ln || op == Op::rsqrt || op == Op::exp_sub;
    return inexact && std::isfinite(got) && std::isfinite(wanted) && (actual - expected == 1 || expected - actual == 1);
}

std::vector<uint64_t> special_values(ElementType type) {
    const uint64_t sign = sign_bit(type);
    if (!is_float(type)) {
        const uint64_t width = bits_of(type);
        return {0, 1, 2, 7, width - 1, width, width + 1, sign - 1, sign, sign + 1, all_ones(type) - 4, all_ones(type)};
    }
    const uint64_t infinity = bits_for(type, INFINITY);
    const uint64_t least_normal = infinity & -infinity;
    std::vector<uint64_t> values = {bits_for(type, NAN), ~uint64_t{0} & all_ones(type)};
    for (const uint64_t magnitude :
         {uint64_t{0}, uint64_t{1}, least_normal, bits_for(type, 1), bits_for(type, 100), infinity - 1, infinity}) {
        values.insert(values.end(), {magnitude, magnitude | sign});
    }
    return values;
}

uint64_t random_value(ElementType type, std::mt19937_64& random) {
    if (random() % 2 == 0) return random() & all_ones(type);
    return bits_for(type, static_cast<Real>(random() % 20001) / 500 - 20);
}

}  // namespace ascrig::test
