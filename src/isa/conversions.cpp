#include "isa/conversions.h"

#include <array>

namespace ascrig::isa {
namespace {

using enum ElementType;

constexpr RoundingSet kAbsent = 0;
constexpr RoundingSet kNone = only(Rounding::unspecified);
constexpr RoundingSet kFive = only(Rounding::nearest_even) | only(Rounding::down) | only(Rounding::up) |
                              only(Rounding::nearest_away) | only(Rounding::toward_zero);
constexpr RoundingSet kSix = kNone | kFive;
constexpr RoundingSet kSeven = kSix | only(Rounding::odd);
constexpr RoundingSet kIgnored = UINT8_MAX;

struct CastRow {
    TypeSet from;
    TypeSet to;
    RoundingSet roundings[chip::kArchitectureCount];
};

// The 950 is also given CAST_NONE wherever the 910B has it, as the definition of that mode allows.
constexpr CastRow kCastRows[] = {
    {kI4 | kInt8s, kF16, {kNone, kNone}},
    {kI4, kI16 | kBF16, {kAbsent, kNone}},
    {kI8, kI16 | kI32, {kAbsent, kNone}},
    {kU8, kU16 | kU32, {kAbsent, kNone}},
    {kI16, kF16, {kSix, kSix}},
    {kI16 | kF16 | kBF16, kF32, {kNone, kNone}},
    {kI16, kI4 | kU8 | kInt32s, {kAbsent, kNone}},
    {kU16, kU8 | kU32, {kAbsent, kNone}},
    {kI32, kI16 | kI64, {kNone, kNone}},
    {kI32, kU8 | kU16, {kAbsent, kNone}},
    {kI32, kF16, {kIgnored, kIgnored}},
    {kI32, kF32, {kSix, kSix}},
    {kU32, kU8 | kInt16s, {kAbsent, kNone}},
    {kI64, kI32, {kNone, kNone}},
    {kI64, kF32, {kFive, kFive}},
    {kI64, kF64, {kAbsent, kFive}},
    {kF4, kBF16, {kAbsent, kNone}},
    {TypeSet{hifloat8}, kF16 | kF32, {kAbsent, kNone}},
    {TypeSet{float8_e4m3} | TypeSet{float8_e5m2}, kF32, {kAbsent, kNone}},
    {kF16, kI4 | kInt8s, {kSix, kSix}},
    {kF16, kI16 | kI32, {kFive, kFive}},
    {kF16, kBF16, {kAbsent, kFive}},
    {kF16 | kF32, TypeSet{hifloat8}, {kAbsent, only(Rounding::nearest_away) | only(Rounding::hybrid)}},
    {kBF16, kI32, {kFive, kFive}},
    {kBF16, kF4 | kF16, {kAbsent, kFive}},
    {kF32, kF16, {kSeven, kSeven}},
    {kF32, kI16 | kI32 | kI64 | kBF16 | kF32, {kFive, kFive}},
    {kF32, TypeSet{float8_e4m3} | TypeSet{float8_e5m2}, {kAbsent, only(Rounding::nearest_even)}},
    {kF64, kBF16 | kF32, {kAbsent, kFive}},
    {kF64, kI32 | kI64, {kAbsent, only(Rounding::toward_zero)}},
    {kC32, kC64, {kAbsent, kNone}},
    {kC64, kC32, {kAbsent, kSeven}},
    {kC64, kC64, {kAbsent, kFive}},
};

constexpr unsigned index_of(unsigned architecture, unsigned from, unsigned to) {
    return (architecture * kElementTypeCount + from) * kElementTypeCount + to;
}

constexpr auto kCastRoundings = [] {
    std::array<RoundingSet, index_of(chip::kArchitectureCount, 0, 0)> table{};
    for (const CastRow& row : kCastRows) {
        for (unsigned from = 0; from < kElementTypeCount; ++from) {
            for (unsigned to = 0; to < kElementTypeCount && row.from.contains(ElementType(from)); ++to) {
                for (unsigned column = 0; column < chip::kArchitectureCount; ++column) {
                    if (row.to.contains(ElementType(to))) table[index_of(column, from, to)] = row.roundings[column];
                }
            }
        }
    }
    return table;
}();

}  // namespace

RoundingSet cast_roundings(const chip::Architecture& architecture, ElementType from, ElementType to) {
    return kCastRoundings[index_of(architecture.index, static_cast<unsigned>(from), static_cast<unsigned>(to))];
}

TypeSet conversion_targets(const chip::Architecture& architecture, Op op, ElementType from) {
    if (op == Op::cast) {
        TypeSet targets;
        for (unsigned to = 0; to < kElementTypeCount; ++to) {
            if (cast_roundings(architecture, from, ElementType(to)) != kAbsent)
                targets = targets | TypeSet{ElementType(to)};
        }
        return targets;
    }
    if (op == Op::truncate) return TypeSet{from};
    switch (from) {
        case int64: return kI32 | kF32;
        case int32:
        case float32: return kF16;
        default: return op == Op::mul_cast || op == Op::quantise ? kInt8s : kI8;
    }
}

}  // namespace ascrig::isa
