// What the chip's vector API lacks is done by the scalar unit, an element at a time. Integers behave as NumPy's.
#pragma once

#include "pipeline.h"

namespace fusion {

// for (Elements at(pipeline, box, axes); at.next();) visits a value's elements, and not its padding.
class Elements {
public:
    __aicore__ inline Elements(Pipeline& pipeline, const Box& box, Axes axes)
        : pipeline_(pipeline),
          count_(box.count(axes)),
          pitch_(box.has_last(axes) ? box.pitch : count_),
          columns_(box.has_last(axes) ? box.extent[box.rank - 1] : count_) {
        pipeline.fence<Event::V_S>();
    }

    __aicore__ inline bool next() {
        if (++column_ == columns_) {
            column_ = 0;
            row_start_ += pitch_;
        }
        if (row_start_ < count_) return true;
        pipeline_.fence<Event::S_V>();
        return false;
    }

    __aicore__ inline operator uint32_t() const { return row_start_ + column_; }

private:
    Pipeline& pipeline_;
    uint32_t count_;
    uint32_t pitch_;
    uint32_t columns_;
    uint32_t row_start_ = 0;
    uint32_t column_ = UINT32_MAX;
};

namespace scalar {

template <class T>
__aicore__ inline T add(T a, T b) {
    return static_cast<uint64_t>(a) + static_cast<uint64_t>(b);
}

template <class T>
__aicore__ inline T subtract(T a, T b) {
    return static_cast<uint64_t>(a) - static_cast<uint64_t>(b);
}

template <class T>
__aicore__ inline T multiply(T a, T b) {
    return static_cast<uint64_t>(a) * static_cast<uint64_t>(b);
}

template <class T>
__aicore__ inline T maximum(T a, T b) {
    return a < b ? b : a;
}

template <class T>
__aicore__ inline T minimum(T a, T b) {
    return b < a ? b : a;
}

template <class T>
__aicore__ inline bool is_negative(T a) {
    return a != 0 && !(a > 0);
}

template <class T>
__aicore__ inline T remainder(T a, T b) {
    if (b == 0 || (is_negative(b) && b + 1 == 0)) return 0;
    const T rest = a % b;
    return rest != 0 && is_negative(rest) != is_negative(b) ? rest + b : rest;
}

template <class T>
__aicore__ inline T floor_divide(T a, T b) {
    if (b == 0 || (is_negative(b) && b + 1 == 0)) return multiply(a, b);
    return a / b - (a % b != 0 && is_negative(a) != is_negative(b) ? 1 : 0);
}

// NumPy refuses a negative exponent. Here it truncates the result.
template <class T>
__aicore__ inline T power(T base, T exponent) {
    if (is_negative(exponent)) return base == 1 || add(base, T{1}) == 0 ? ((exponent & 1) != 0 ? base : 1) : 0;
    T result = 1;
    for (; exponent != 0; exponent >>= 1, base = multiply(base, base)) {
        if ((exponent & 1) != 0) result = multiply(result, base);
    }
    return result;
}

template <class T>
__aicore__ inline T left_shift(T a, T bits) {
    return static_cast<uint64_t>(bits) < 8 * sizeof(T) ? static_cast<uint64_t>(a) << bits : 0;
}

template <class T>
__aicore__ inline T right_shift(T a, T bits) {
    if (static_cast<uint64_t>(bits) < 8 * sizeof(T)) return a >> bits;
    return is_negative(a) ? ~T{0} : 0;
}

// The scalar unit converts only signed integers to and from float.
__aicore__ inline float to_float(uint64_t a) {
    if (a >> 63 == 0) return static_cast<float>(static_cast<int64_t>(a));
    return 2 * static_cast<float>(static_cast<int64_t>(a >> 1 | (a & 1)));
}

__aicore__ inline uint64_t to_unsigned(float a) {
    if (a < 0x1p63F) return static_cast<int64_t>(a);
    return static_cast<uint64_t>(static_cast<int64_t>(a / 2)) * 2;
}

}  // namespace scalar
}  // namespace fusion
