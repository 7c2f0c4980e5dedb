// Takes a call's lanes through floats or through 64-bit words, a batch at a time.
#include "exec/library/maths.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "exec/library/floats.h"
#include "isa/type_set.h"

namespace ascrig::exec {
namespace {

using api::Maths;

constexpr isa::TypeSet kFloatTypes = isa::kF16 | isa::kBF16 | isa::kF32;
constexpr isa::TypeSet kSignedTypes = isa::kI8 | isa::kI16 | isa::kI32 | isa::kI64;

// Calls visit(T{}) with the integer type that holds an element's bits, signed if the element is a signed integer.
template <class Visit>
void with_integer_of(ElementType type, Visit visit) {
    const bool is_signed = kSignedTypes.contains(type);
    switch (bits_of(type)) {
        case 8: return is_signed ? visit(int8_t{}) : visit(uint8_t{});
        case 16: return is_signed ? visit(int16_t{}) : visit(uint16_t{});
        case 32: return is_signed ? visit(int32_t{}) : visit(uint32_t{});
        default: return visit(uint64_t{});
    }
}

void load(float* to, const std::byte* from, ElementType type, size_t count) { load_floats(to, from, type, count); }

void load(uint64_t* to, const std::byte* from, ElementType type, size_t count) {
    with_integer_of(type, [&]<class T>(T) { std::copy_n(reinterpret_cast<const T*>(from), count, to); });
}

std::byte* lane_of(const Operand& operand, uint64_t lane) {
    return operand.footprint.base + lane * (bits_of(operand.type) / 8);
}

// Calls compute(sources, first lane, count) for each batch. Lanes past the count hold zeros or earlier values.
template <class Value, class Compute>
void for_each_batch(const Instruction& instruction, Compute compute) {
    const auto& details = instruction.details<MathsDetails>();
    alignas(64) Value sources[MathsDetails::kMaxSources][kMathsBatch] = {};
    for (uint64_t first = 0; first < instruction.lanes.count; first += kMathsBatch) {
        const size_t count = std::min<uint64_t>(kMathsBatch, instruction.lanes.count - first);
        for (unsigned index = 0; index < details.source_count; ++index) {
            const MathsDetails::Source& source = details.sources[index];
            if (!source.is_scalar) {
                load(sources[index], lane_of(instruction.operands[source.operand], first), source.type, count);
            } else if (first == 0) {
                load(sources[index],
                     source.operand == MathsDetails::kImmediate ? reinterpret_cast<const std::byte*>(&source.bits)
                                                                : instruction.operands[source.operand].footprint.base,
                     source.type, 1);
                std::fill_n(sources[index] + 1, count - 1, sources[index][0]);
            }
        }
        compute(sources, first, count);
    }
}

// It wraps round. A negative exponent gives the whole part of the fraction.
uint64_t whole_power(uint64_t base, uint64_t exponent, bool is_signed) {
    if (is_signed && static_cast<int64_t>(exponent) < 0) {
        if (base != 1 && base != UINT64_MAX) return 0;
        exponent &= 1;
    }
    uint64_t power = 1;
    for (; exponent != 0; exponent >>= 1, base *= base) power *= (exponent & 1) != 0 ? base : 1;
    return power;
}

uint64_t bits_of_float(float value, ElementType type) {
    uint64_t bits = 0;
    store_floats(reinterpret_cast<std::byte*>(&bits), type, &value, 1);
    return bits;
}

// How the words of one call are to be read and written.
struct WordFormat {
    WordFormat(ElementType source, ElementType result) : is_signed(kSignedTypes.contains(source)) {
        if (kFloatTypes.contains(source)) {
            magnitude = (uint64_t{1} << (bits_of(source) - 1)) - 1;
            infinity = bits_of_float(std::numeric_limits<float>::infinity(), source);
        }
        if (kFloatTypes.contains(result)) one = bits_of_float(1, result);
    }

    bool is_true(uint64_t word) const { return (word & magnitude) != 0; }
    bool is_less(uint64_t left, uint64_t right) const {
        return is_signed ? static_cast<int64_t>(left) < static_cast<int64_t>(right) : left < right;
    }

    bool is_signed;
    uint64_t magnitude = UINT64_MAX;
    uint64_t infinity = 0;
    uint64_t one = 1;
};

uint64_t compute_word(Maths function, const WordFormat& format, uint64_t x, uint64_t y, uint64_t z) {
    switch (function) {
        case Maths::BitwiseAnd: return x & y;
        case Maths::BitwiseNot: return ~x;
        case Maths::BitwiseOr: return x | y;
        case Maths::Clamp: {
            const uint64_t raised = format.is_less(x, y) ? y : x;
            return format.is_less(z, raised) ? z : raised;
        }
        case Maths::IsFinite: return (x & format.magnitude) < format.infinity ? format.one : 0;
        case Maths::IsInf: return (x & format.magnitude) == format.infinity ? format.one : 0;
        case Maths::IsNan: return (x & format.magnitude) > format.infinity ? format.one : 0;
        case Maths::LogicalAnd:
        case Maths::LogicalAnds: return format.is_true(x) && format.is_true(y);
        case Maths::LogicalNot: return !format.is_true(x);
        case Maths::LogicalOr:
        case Maths::LogicalOrs: return format.is_true(x) || format.is_true(y);
        case Maths::LogicalXor: return format.is_true(x) != format.is_true(y);
        case Maths::Power: return whole_power(x, y, format.is_signed);
        case Maths::Sign: return format.is_less(x, 0) ? UINT64_MAX : uint64_t{x != 0};
        case Maths::Where: return z != 0 ? x : y;
        default: return x ^ y;  // BitwiseXor and Xor
    }
}

bool works_on_words(Maths function, ElementType source, ElementType result) {
    return !kFloatTypes.contains(source) || !kFloatTypes.contains(result) || function == Maths::IsFinite ||
           function == Maths::IsInf || function == Maths::IsNan || function == Maths::Where;
}

}  // namespace

void execute_maths(const Instruction& instruction) {
    const auto& details = instruction.details<MathsDetails>();
    const Maths function = details.function;
    const Operand& result = instruction.operands[0];
    if (works_on_words(function, details.sources[0].type, result.type)) {
        const WordFormat format(details.sources[0].type, result.type);
        return for_each_batch<uint64_t>(instruction, [&](auto& sources, uint64_t first, size_t count) {
            with_integer_of(result.type, [&]<class T>(T) {
                T* const words = reinterpret_cast<T*>(lane_of(result, first));
                for (size_t lane = 0; lane < count; ++lane) {
                    words[lane] = compute_word(function, format, sources[0][lane], sources[1][lane], sources[2][lane]);
                }
            });
        });
    }
    for_each_batch<float>(instruction, [&](auto& sources, uint64_t first, size_t count) {
        const auto compute = [&](Maths part, const Operand& destination) {
            alignas(64) float values[kMathsBatch];
            compute_maths(part, values, sources, count);
            store_floats(lane_of(destination, first), destination.type, values, count);
        };
        if (function != Maths::SinCos) return compute(function, result);
        compute(Maths::Sin, result);
        compute(Maths::Cos, instruction.operands[1]);
    });
}

float digamma(float value) {
    double x = value;
    if (x == 0) return std::copysign(std::numeric_limits<float>::infinity(), -value);
    if (x < 0 && x == std::floor(x)) return std::numeric_limits<float>::quiet_NaN();
    double sum = 0;
    if (x < 0) {
        sum = -std::numbers::pi / std::tan(std::numbers::pi * (x - std::floor(x)));
        x = 1 - x;
    }
    // From here on, the asymptotic series below is exact to a part in 10^12.
    constexpr double kLarge = 10;
    while (x < kLarge) sum -= 1 / x++;
    const double r = 1 / (x * x);
    const double series = r * (1. / 12 - r * (1. / 120 - r * (1. / 252 - r * (1. / 240 - r / 132))));
    return static_cast<float>(sum + std::log(x) - 0.5 / x - series);
}

float exp_by_series(float value, unsigned terms) {
    if (!std::isfinite(value)) return std::exp(value);
    const double whole = std::floor(value);
    double sum = 1;
    for (unsigned power = terms - 1; power > 0; --power) sum = 1 + sum * (value - whole) / power;
    return static_cast<float>(std::exp(whole) * sum);
}

}  // namespace ascrig::exec
