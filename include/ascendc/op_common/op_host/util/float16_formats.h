// What Ops::Base's two 16-bit floats share.
#pragma once

#include <cstdint>
#include <type_traits>

#include "ascrig/float16.h"

namespace Ops::Base::detail {

// `Self` holds the bits, since the two types name them differently. Arithmetic goes through float.
template <class Self, class Format>
struct HostFloat16 {
    operator float() const { return __builtin_bit_cast(Format, static_cast<const Self&>(*this)); }

    Self& operator+=(float other) { return static_cast<Self&>(*this) = *this + other; }
    Self& operator-=(float other) { return static_cast<Self&>(*this) = *this - other; }
    Self& operator*=(float other) { return static_cast<Self&>(*this) = *this * other; }
    Self& operator/=(float other) { return static_cast<Self&>(*this) = *this / other; }

private:
    friend Self;
    HostFloat16() = default;
};

template <class T>
using IfNumber = std::enable_if_t<std::is_arithmetic_v<T>, int>;

}  // namespace Ops::Base::detail
