// Scalar functions and type names that the vendor's compiler knows with no header.
#pragma once

#include <type_traits>

#include "basic_api/number_types.h"
#include "basic_api/std_traits.h"

#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#endif
#ifndef unlikely
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

using float16_t = half;
using float32_t = float;

// Each of these loses to a function of the same name in the user's source or in the C++ library. They have a
// namespace so that a kernel called sqrt, once qualified, is no overload.
namespace ascrig::built_ins {

template <class T, class U, class... Nothing, std::enable_if_t<sizeof...(Nothing) == 0, int> = 0>
constexpr std::common_type_t<T, U> min(T first, U second, Nothing... /*nothing*/) {
    return AscendC::Std::min<std::common_type_t<T, U>, std::common_type_t<T, U>>(first, second);
}

template <class T, class U, class... Nothing, std::enable_if_t<sizeof...(Nothing) == 0, int> = 0>
constexpr std::common_type_t<T, U> max(T first, U second, Nothing... /*nothing*/) {
    return AscendC::Std::max<std::common_type_t<T, U>, std::common_type_t<T, U>>(first, second);
}

template <class T, class... Nothing,
          std::enable_if_t<sizeof...(Nothing) == 0 && std::is_convertible_v<T, float>, int> = 0>
constexpr T abs(T value, Nothing... /*nothing*/) {
    return AscendC::Std::abs(value);
}

// Host code keeps C's sqrt of a double, which needs no such conversion.
struct Radicand {
    template <class T, std::enable_if_t<std::is_convertible_v<T, float>, int> = 0>
    Radicand(T number) : value(static_cast<float>(number)) {}

    float value;
};

inline float sqrt(Radicand radicand) { return __builtin_sqrtf(radicand.value); }

template <int kExponentBits>
float sqrt(Float16Format<kExponentBits> radicand) {
    return __builtin_sqrtf(radicand);
}

}  // namespace ascrig::built_ins

using namespace ascrig::built_ins;

// A struct from its bytes, at compile time.
template <class T>
constexpr T convert_from_bytes(const unsigned char* bytes) {
    struct {
        unsigned char each[sizeof(T)];
    } copy{};
    for (unsigned index = 0; index < sizeof(T); ++index) copy.each[index] = bytes[index];
    return __builtin_bit_cast(T, copy);
}
