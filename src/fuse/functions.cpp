#include "fuse/functions.h"

#include <cmath>

namespace ascrig::fuse {

bool is_defined_on_reals(Function function) {
    return function != Function::bitwise_and && function != Function::bitwise_or && function != Function::left_shift &&
           function != Function::right_shift;
}

bool is_defined_on_integers(Function function) {
    return (function <= Function::absolute && function != Function::divide) || function == Function::power ||
           function >= Function::floor_divide;
}

double apply_to_reals(Function function, double a, double b) {
    switch (function) {
        case Function::add: return a + b;
        case Function::subtract: return a - b;
        case Function::multiply: return a * b;
        case Function::divide: return a / b;
        case Function::maximum: return a > b || std::isnan(a) || (a == b && std::signbit(b)) ? a : b;
        case Function::minimum: return a < b || std::isnan(a) || (a == b && std::signbit(a)) ? a : b;
        case Function::absolute: return std::abs(a);
        case Function::exp: return std::exp(a);
        case Function::log: return std::log(a);
        case Function::sqrt: return std::sqrt(a);
        case Function::floor: return std::floor(a);
        case Function::ceil: return std::ceil(a);
        case Function::rint: return std::nearbyint(a);
        case Function::trunc: return std::trunc(a);
        case Function::power: return std::pow(a, b);
        case Function::fmod: return std::fmod(a, b);
        case Function::log2: return std::log2(a);
        case Function::log10: return std::log10(a);
        case Function::sin: return std::sin(a);
        case Function::cos: return std::cos(a);
        case Function::tan: return std::tan(a);
        case Function::arcsin: return std::asin(a);
        case Function::arccos: return std::acos(a);
        case Function::arctan: return std::atan(a);
        case Function::sinh: return std::sinh(a);
        case Function::cosh: return std::cosh(a);
        case Function::tanh: return std::tanh(a);
        case Function::arcsinh: return std::asinh(a);
        case Function::arccosh: return std::acosh(a);
        case Function::arctanh: return std::atanh(a);
        case Function::erf: return std::erf(a);
        case Function::erfc: return std::erfc(a);
        case Function::sigmoid: return 1 / (1 + std::exp(-a));
        case Function::silu: return a / (1 + std::exp(-a));
        case Function::gelu_tanh: return a / (1 + std::exp(-1.5957691216057308 * (a + 0.044715 * a * a * a)));
        case Function::floor_divide: return std::floor(a / b);
        case Function::remainder: return a - std::floor(a / b) * b;
        case Function::less: return a < b ? 1 : 0;
        case Function::less_equal: return a <= b ? 1 : 0;
        case Function::equal: return a == b ? 1 : 0;
        default: return NAN;
    }
}

int64_t apply_to_integers(Function function, ElementType type, int64_t first, int64_t second) {
    __extension__ using Wide = __int128;
    const Wide a = type == ElementType::uint64 ? Wide{static_cast<uint64_t>(first)} : Wide{first};
    const Wide b = type == ElementType::uint64 ? Wide{static_cast<uint64_t>(second)} : Wide{second};
    const Wide quotient = b == 0 ? 0 : a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
    const bool shifts_all = b < 0 || b >= 64;
    switch (function) {
        case Function::add: return static_cast<int64_t>(a + b);
        case Function::subtract: return static_cast<int64_t>(a - b);
        case Function::multiply: return static_cast<int64_t>(static_cast<uint64_t>(a) * static_cast<uint64_t>(b));
        case Function::maximum: return a > b ? first : second;
        case Function::minimum: return a < b ? first : second;
        case Function::bitwise_and: return first & second;
        case Function::bitwise_or: return first | second;
        case Function::absolute: return static_cast<int64_t>(a < 0 ? -a : a);
        case Function::floor_divide: return static_cast<int64_t>(quotient);
        case Function::remainder: return b == 0 ? 0 : static_cast<int64_t>(a - quotient * b);
        case Function::left_shift: return shifts_all ? 0 : static_cast<int64_t>(static_cast<uint64_t>(a) << second);
        case Function::right_shift: return static_cast<int64_t>(a >> (shifts_all ? 64 : second));
        case Function::less: return a < b ? 1 : 0;
        case Function::less_equal: return a <= b ? 1 : 0;
        case Function::equal: return a == b ? 1 : 0;
        default: break;
    }
    if (b < 0 && a != 1 && a != -1) return 0;
    uint64_t result = 1;
    for (int bit = 63; bit >= 0; --bit) result *= result * ((b >> bit & 1) != 0 ? static_cast<uint64_t>(a) : 1);
    return static_cast<int64_t>(result);
}

}  // namespace ascrig::fuse
