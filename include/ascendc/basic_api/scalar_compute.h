// What the scalar unit computes: bit counts, conversions of one value, and rounding up.
#pragma once

#include <cstdint>
#include <type_traits>

#include "basic_api/conversion.h"
#include "basic_api/number_types.h"

namespace AscendC {
namespace detail {

// Has a 1 wherever `value` has the bit that is sought.
template <int sought>
constexpr uint64_t matching_bits(uint64_t value) {
    static_assert(sought == 0 || sought == 1, "countValue is 0 or 1");
    return sought == 1 ? value : ~value;
}

template <class T>
inline constexpr bool kWidensToFloat = std::is_same_v<T, bfloat16_t>;
template <ascrig::ElementType kType>
inline constexpr bool kWidensToFloat<ascrig::NarrowFloat<kType>> = true;

}  // namespace detail

template <int countValue>
constexpr int64_t GetBitCount(uint64_t valueIn) {
    return __builtin_popcountll(detail::matching_bits<countValue>(valueIn));
}

template <int countValue>
constexpr int64_t GetSFFValue(uint64_t valueIn) {
    const uint64_t matches = detail::matching_bits<countValue>(valueIn);
    return matches == 0 ? -1 : __builtin_ctzll(matches);
}

constexpr int64_t CountLeadingZero(uint64_t valueIn) { return valueIn == 0 ? 64 : __builtin_clzll(valueIn); }

constexpr int64_t CountBitsCntSameAsSignBit(int64_t valueIn) {
    return valueIn == 0 || valueIn == -1 ? -1 : CountLeadingZero(valueIn < 0 ? ~valueIn : valueIn) - 1;
}

template <class T, class U, RoundMode roundMode>
U Cast(T valueIn) {
    static_assert(std::is_same_v<T, float> && (std::is_same_v<U, half> || std::is_same_v<U, int32_t>),
                  "the scalar Cast takes a float to half or to int32_t");
    const uint64_t bits =
        ascrig::api::cast_scalar(valueIn, ascrig::kElementType<U>, static_cast<ascrig::Rounding>(roundMode));
    if constexpr (std::is_same_v<U, half>) {
        return half::from_bits(static_cast<uint16_t>(bits));
    } else {
        return static_cast<U>(bits);
    }
}

constexpr bfloat16_t Cast(const float& fVal) { return fVal; }

template <class T, class U = float, std::enable_if_t<detail::kWidensToFloat<T>, int> = 0>
constexpr U Cast(T bVal) {
    return static_cast<float>(bVal);
}

// The spellings of CANN 8.

template <int countValue>
constexpr int64_t ScalarGetCountOfValue(uint64_t valueIn) {
    return GetBitCount<countValue>(valueIn);
}
template <int countValue>
constexpr int64_t ScalarGetSFFValue(uint64_t valueIn) {
    return GetSFFValue<countValue>(valueIn);
}
constexpr int64_t ScalarCountLeadingZero(uint64_t valueIn) { return CountLeadingZero(valueIn); }
template <class T, class U, RoundMode roundMode>
U ScalarCast(T valueIn) {
    return Cast<T, U, roundMode>(valueIn);
}
constexpr bfloat16_t ToBfloat16(const float& fVal) { return fVal; }
template <class T, class U = float>
constexpr U ToFloat(T bVal) {
    return static_cast<float>(bVal);
}

// A delay changes no result.
template <int count = 1>
void Nop() {}

// It keeps the compiler, and no pipe, from reordering.
inline void Barrier() { asm volatile("" ::: "memory"); }

constexpr int32_t CeilDivision(int32_t num1, int32_t num2) {
    return num2 == 0 ? 0 : static_cast<int32_t>((int64_t{num1} + num2 - 1) / num2);
}

// Kernels that use the namespace often define these five for themselves. Each is a template that is less specialised
// than any of theirs, so that their own is chosen and no call is ambiguous.
#define ASCRIG_ROUND_UP(Name, result)                                                   \
    template <class T, class U, class... Nothing, class = decltype(T{} % U{})>          \
    constexpr auto Name(T value, U unit, Nothing...) {                                  \
        using Result = std::decay_t<decltype(value / unit)>;                            \
        const Result units = unit == 0 ? 0 : value / unit + (value % unit > 0 ? 1 : 0); \
        return static_cast<Result>(result);                                             \
    }

ASCRIG_ROUND_UP(Ceil, units)
ASCRIG_ROUND_UP(CeilDiv, units)
ASCRIG_ROUND_UP(DivCeil, units)
ASCRIG_ROUND_UP(AlignUp, units* unit)
ASCRIG_ROUND_UP(CeilAlign, units* unit)
#undef ASCRIG_ROUND_UP

}  // namespace AscendC
