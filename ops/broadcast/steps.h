// The compute steps of the built-in operators.
#pragma once

#include <type_traits>

#include "kernel/binary.h"

namespace broadcast {

struct SingleInstruction {
    static constexpr bool kInPlace = true;
};

struct Add : SingleInstruction {
    template <class T>
    __aicore__ static inline void compute(const Tensor<T>& z, const Tensor<T>& x, const Tensor<T>& y, int32_t count) {
        AscendC::Add(z, x, y, count);
    }
};

struct Sub : SingleInstruction {
    template <class T>
    __aicore__ static inline void compute(const Tensor<T>& z, const Tensor<T>& x, const Tensor<T>& y, int32_t count) {
        AscendC::Sub(z, x, y, count);
    }
};

struct Mul : SingleInstruction {
    template <class T>
    __aicore__ static inline void compute(const Tensor<T>& z, const Tensor<T>& x, const Tensor<T>& y, int32_t count) {
        AscendC::Mul(z, x, y, count);
    }
};

// Floating point only.
struct Div : SingleInstruction {
    template <class T>
    __aicore__ static inline void compute(const Tensor<T>& z, const Tensor<T>& x, const Tensor<T>& y, int32_t count) {
#if __NPU_ARCH__ == 3510
        // The default flushes subnormal numbers to zero. These are the most exact algorithms for each type.
        static constexpr AscendC::DivConfig kExact{std::is_same_v<T, float>
                                                       ? AscendC::DivAlgo::PRECISION_0ULP_FTZ_FALSE
                                                       : AscendC::DivAlgo::PRECISION_1ULP_FTZ_FALSE};
        AscendC::Div<T, kExact>(z, x, y, count);
#else
        AscendC::Div(z, x, y, count);
#endif
    }
};

// As in NumPy, a NaN on either side gives NaN, here and in Minimum.
struct Maximum : SingleInstruction {
    template <class T>
    __aicore__ static inline void compute(const Tensor<T>& z, const Tensor<T>& x, const Tensor<T>& y, int32_t count) {
        AscendC::Max(z, x, y, count);
    }
};

struct Minimum : SingleInstruction {
    template <class T>
    __aicore__ static inline void compute(const Tensor<T>& z, const Tensor<T>& x, const Tensor<T>& y, int32_t count) {
        AscendC::Min(z, x, y, count);
    }
};

}  // namespace broadcast
