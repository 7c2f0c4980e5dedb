// Ops::Base for kernels: the arithmetic of counts, which are never negative.
#pragma once

#include <cstdint>

namespace Ops::Base {

template <class T>
constexpr T FloorDiv(T a, T b) {
    return a / b;
}

template <class T>
constexpr T FloorAlign(T a, T b) {
    return a - a % b;
}

template <class T>
constexpr T CeilDiv(T a, T b) {
    const auto unit = static_cast<uint64_t>(b);
    return static_cast<T>((a + (unit - 1)) / unit);
}

template <class T>
constexpr T CeilAlign(T a, T b) {
    return static_cast<T>(CeilDiv(a, b) * b);
}

}  // namespace Ops::Base
