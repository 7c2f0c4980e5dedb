// AscendC::Std's type traits and small functions. Where C++ has the same thing, it is that thing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace AscendC {
namespace Std {

#define ASCRIG_STD_PREDICATE(name) \
    using std::name;               \
    using std::name##_v
#define ASCRIG_STD_TRANSFORM(name) \
    using std::name;               \
    using std::name##_t

ASCRIG_STD_PREDICATE(is_array);
ASCRIG_STD_PREDICATE(is_base_of);
ASCRIG_STD_PREDICATE(is_const);
ASCRIG_STD_PREDICATE(is_convertible);
ASCRIG_STD_PREDICATE(is_floating_point);
ASCRIG_STD_PREDICATE(is_integral);
ASCRIG_STD_PREDICATE(is_lvalue_reference);
ASCRIG_STD_PREDICATE(is_pointer);
ASCRIG_STD_PREDICATE(is_reference);
ASCRIG_STD_PREDICATE(is_rvalue_reference);
ASCRIG_STD_PREDICATE(is_same);
ASCRIG_STD_PREDICATE(is_void);

ASCRIG_STD_TRANSFORM(add_const);
ASCRIG_STD_TRANSFORM(add_cv);
ASCRIG_STD_TRANSFORM(add_lvalue_reference);
ASCRIG_STD_TRANSFORM(add_pointer);
ASCRIG_STD_TRANSFORM(add_rvalue_reference);
ASCRIG_STD_TRANSFORM(add_volatile);
ASCRIG_STD_TRANSFORM(conditional);
ASCRIG_STD_TRANSFORM(decay);
ASCRIG_STD_TRANSFORM(enable_if);
ASCRIG_STD_TRANSFORM(remove_const);
ASCRIG_STD_TRANSFORM(remove_cv);
ASCRIG_STD_TRANSFORM(remove_pointer);
ASCRIG_STD_TRANSFORM(remove_reference);
ASCRIG_STD_TRANSFORM(remove_volatile);

#undef ASCRIG_STD_PREDICATE
#undef ASCRIG_STD_TRANSFORM

using std::bool_constant;
using std::declval;
using std::false_type;
using std::forward;
using std::index_sequence;
using std::integer_sequence;
using std::integral_constant;
using std::make_index_sequence;
using std::make_integer_sequence;
using std::move;
using std::true_type;

template <class T, T... values>
using IntegerSequence = std::integer_sequence<T, values...>;
template <class T, T count>
using MakeIntegerSequence = std::make_integer_sequence<T, count>;

template <size_t value>
using Int = integral_constant<size_t, value>;

template <class T>
using remove_cvref_t = remove_cv_t<remove_reference_t<T>>;

template <class T, class U>
using IsSame = is_same<T, U>;

template <class T, class... Choices>
inline constexpr bool is_one_of_v = (is_same_v<T, Choices> || ...);

template <class T, class U>
constexpr auto max(const T& src0, const U& src1) {
    return src0 > src1 ? src0 : src1;
}

template <class T, class U>
constexpr auto min(const T& src0, const U& src1) {
    return src0 < src1 ? src0 : src1;
}

template <class T>
constexpr T abs(const T src) {
    if constexpr (is_integral_v<T>) {
        return src < 0 ? static_cast<T>(0 - static_cast<uint64_t>(src)) : src;
    } else {
        return static_cast<T>(__builtin_fabs(src));
    }
}

// The root of an integer is rounded down.
template <class T>
T sqrt(const T src) {
    if constexpr (is_integral_v<T>) {
        if (src <= 0) return 0;
        const auto root = static_cast<T>(__builtin_sqrt(static_cast<double>(src)));
        return root > src / root ? root - 1 : root;  // a large double may have been rounded up to a square
    } else {
        return static_cast<T>(__builtin_sqrt(src));
    }
}

template <class T, class U>
constexpr auto ceil_align(const T& value, const U& unit) {
    return (value + unit - 1) / unit * unit;
}

}  // namespace Std

template <class T, class U>
struct IsSameType : std::is_same<T, U> {};

template <bool condition, class T, class U>
struct Conditional : std::conditional<condition, T, U> {};

template <class T, class... Supported>
constexpr bool SupportType() {
    return Std::is_one_of_v<T, Supported...>;
}

}  // namespace AscendC
