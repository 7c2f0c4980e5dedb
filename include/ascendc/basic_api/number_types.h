// The element types that Ascend C adds to C++.
#pragma once

#include "ascrig/float16.h"
#include "ascrig/narrow_types.h"

using half = ascrig::Float16;
using bfloat16_t = ascrig::BFloat16;

using int4b_t = ascrig::Int4;
using int4x2_t = ascrig::Int4Pair;
using hifloat8_t = ascrig::NarrowFloat<ascrig::ElementType::hifloat8>;
using fp8_e4m3fn_t = ascrig::NarrowFloat<ascrig::ElementType::float8_e4m3>;
using fp8_e5m2_t = ascrig::NarrowFloat<ascrig::ElementType::float8_e5m2>;
using fp8_e8m0_t = ascrig::NarrowFloat<ascrig::ElementType::float8_e8m0>;
using fp4x2_e2m1_t = ascrig::NarrowFloat<ascrig::ElementType::float4x2_e2m1>;
using fp4x2_e1m2_t = ascrig::NarrowFloat<ascrig::ElementType::float4x2_e1m2>;

// The spellings of the vendor's compiler.
using float8_e4m3_t = fp8_e4m3fn_t;
using float8_e5m2_t = fp8_e5m2_t;
using float8_e8m0_t = fp8_e8m0_t;
using float4_e2m1x2_t = fp4x2_e2m1_t;
using float4_e1m2x2_t = fp4x2_e1m2_t;

namespace AscendC {

using ::fp4x2_e1m2_t;
using ::fp4x2_e2m1_t;
using ::fp8_e4m3fn_t;
using ::fp8_e5m2_t;
using ::fp8_e8m0_t;
using ::int4b_t;

template <class T>
struct Complex {
    Complex() = default;
    constexpr Complex(T realIn, T imagIn) : real(realIn), imag(imagIn) {}
    template <class Real, std::enable_if_t<std::is_convertible_v<Real, T>, int> = 0>
    constexpr Complex(Real realIn) : real(static_cast<T>(realIn)), imag(0) {}

    friend constexpr bool operator==(Complex a, Complex b) { return a.real == b.real && a.imag == b.imag; }
    friend constexpr bool operator!=(Complex a, Complex b) { return !(a == b); }

    T real;
    T imag;
};

template <class T>
struct SizeOfBits {
    static constexpr uint32_t value = ascrig::kElementBits<T>;
};

}  // namespace AscendC

// Kernels for the 910B may define these names for themselves.
#if !defined(__NPU_ARCH__) || __NPU_ARCH__ != 2201
using complex32 = AscendC::Complex<half>;
using complex64 = AscendC::Complex<float>;
#endif

namespace ascrig {
ASCRIG_ELEMENT_TYPE(AscendC::Complex<half>, complex32);
ASCRIG_ELEMENT_TYPE(AscendC::Complex<float>, complex64);
}  // namespace ascrig
