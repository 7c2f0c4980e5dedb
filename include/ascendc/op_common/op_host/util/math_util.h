// Ops::Base, the arithmetic of tilings. A divisor of 0 leaves the dividend, and a unit of 0 gives 0.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "op_common/op_host/util/opbase_export.h"

namespace Ops::Base {
namespace detail {
template <class T>
using Integer = std::enable_if_t<std::is_integral_v<T>, T>;
}

// It rounds towards zero, whatever its name.
template <class T>
detail::Integer<T> FloorDiv(T x, T y) {
    return x / (y == 0 ? 1 : y);
}

template <class T>
detail::Integer<T> FloorAlign(T x, T align) {
    return FloorDiv(x, align) * align;
}

template <class T>
detail::Integer<T> CeilDiv(T x, T y) {
    const bool was_rounded_down = y != 0 && x % y != 0 && (x > 0) == (y > 0);
    return FloorDiv(x, y) + (was_rounded_down ? 1 : 0);
}

// It saturates.
template <class T>
detail::Integer<T> CeilAlign(T x, T align) {
    T aligned;
    return __builtin_mul_overflow(CeilDiv(x, align), align, &aligned) ? std::numeric_limits<T>::max() : aligned;
}

template <class T>
std::enable_if_t<std::is_floating_point_v<T>, bool> IsFloatEqual(T a, T b) {
    return a == b || std::abs(a - b) <= std::numeric_limits<T>::epsilon();
}

// The greatest power of two that is at most n, and 1 for 0.
inline uint64_t LastPow2(uint64_t n) { return uint64_t{1} << (63 - __builtin_clzll(n | 1)); }

struct SplitResult {
    int32_t splitCount = 0;
    int64_t splitFactor = 0;
    int64_t splitTailFactor = 0;  // the length of the last piece
};

namespace detail {
inline SplitResult pieces_of(int64_t length, int64_t piece) {
    const int64_t count = CeilDiv(length, piece);
    return {static_cast<int32_t>(count), piece, length - (count - 1) * piece};
}
}  // namespace detail

inline bool SplitIntoEqualByParts(int64_t splitLen, int32_t parts, SplitResult& splitResult) {
    if (splitLen < 1 || parts < 1) return false;
    splitResult = detail::pieces_of(splitLen, CeilDiv<int64_t>(splitLen, parts));
    return true;
}

// A lone piece counts as the tail, and splitFactor is then 0.
inline bool SplitIntoEqualByFactor(int64_t splitLen, int32_t factor, SplitResult& splitResult) {
    if (splitLen < 1 || factor < 1) return false;
    splitResult = splitLen <= factor ? SplitResult{1, 0, splitLen} : detail::pieces_of(splitLen, factor);
    return true;
}

}  // namespace Ops::Base
