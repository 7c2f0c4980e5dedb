// NumericLimits: the extreme values of an element type, as a scalar or filled into a tensor.
#pragma once

#include <cstdint>
#include <type_traits>

#include "basic_api/fills.h"
#include "basic_api/number_types.h"

namespace AscendC {
namespace detail {

// The encodings of a type's landmarks.
template <class T>
struct Landmarks {
    static_assert(std::is_integral_v<T> || std::is_same_v<T, half> || std::is_same_v<T, bfloat16_t> ||
                      std::is_same_v<T, float>,
                  "NumericLimits takes an integer, half, bfloat16_t or float");

    static constexpr bool kIsFloat = !std::is_integral_v<T>;
    static constexpr uint64_t kSign = kIsFloat || std::is_signed_v<T> ? uint64_t{1} << (8 * sizeof(T) - 1) : 0;
    static constexpr uint64_t kLeastNormal = uint64_t{1} << (sizeof(T) == 4 ? 23 : std::is_same_v<T, half> ? 10 : 7);
    static constexpr uint64_t kInfinity = kSign - kLeastNormal;
    static constexpr uint64_t kLargest = kIsFloat ? kInfinity - 1 : kSign - 1;

    static constexpr T value(uint64_t bits) {
        if constexpr (kIsFloat) {
            return float_value(bits);
        } else {
            return static_cast<T>(bits);
        }
    }
    static constexpr T float_value(uint64_t bits) {
        static_assert(kIsFloat, "only a floating-point type has this value");
        return __builtin_bit_cast(T, static_cast<std::conditional_t<sizeof(T) == 4, uint32_t, uint16_t>>(bits));
    }
};

}  // namespace detail

template <class T>
class NumericLimits {
    using Bits = detail::Landmarks<T>;

public:
#define ASCRIG_LIMIT(Name, scalar)               \
    static constexpr T Name() { return scalar; } \
    static void Name(const LocalTensor<T>& dst, uint32_t count) { Duplicate(dst, Name(), static_cast<int32_t>(count)); }

    ASCRIG_LIMIT(Max, Bits::value(Bits::kLargest))
    ASCRIG_LIMIT(Lowest, Bits::value(Bits::kSign | (Bits::kIsFloat ? Bits::kLargest : 0)))
    ASCRIG_LIMIT(Min, Bits::value(Bits::kIsFloat ? Bits::kLeastNormal : Bits::kSign))
    ASCRIG_LIMIT(Infinity, Bits::float_value(Bits::kInfinity))
    ASCRIG_LIMIT(NegativeInfinity, Bits::float_value(Bits::kSign | Bits::kInfinity))
    ASCRIG_LIMIT(QuietNaN, Bits::float_value(Bits::kInfinity | Bits::kLeastNormal >> 1))
    ASCRIG_LIMIT(SignalingNaN, Bits::float_value(Bits::kInfinity | Bits::kLeastNormal >> 2))
    ASCRIG_LIMIT(DeNormMin, Bits::float_value(1))
#undef ASCRIG_LIMIT
};

}  // namespace AscendC
