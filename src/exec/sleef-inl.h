// SLEEF's functions on whole Highway vectors of floats. Exp and log are within 1 ULP.
#if defined(ASCRIG_EXEC_SLEEF_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ASCRIG_EXEC_SLEEF_INL_H
#undef ASCRIG_EXEC_SLEEF_INL_H
#else
#define ASCRIG_EXEC_SLEEF_INL_H
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ascrig::exec::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::Vec<hn::ScalableTag<float>>;

#undef ASCRIG_SLEEF_SYMBOL
#if HWY_COMPILER_CLANG && (HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2)
// Lane by lane: clang passes a vector wider than its baseline on the stack, and SLEEF looks for it in a register.
#elif HWY_TARGET == HWY_AVX3
#define ASCRIG_SLEEF_SYMBOL(name, accuracy) Sleef_##name##f16_##accuracy##avx512f
#elif HWY_TARGET == HWY_AVX2
#define ASCRIG_SLEEF_SYMBOL(name, accuracy) Sleef_##name##f8_##accuracy##avx2
#elif HWY_TARGET == HWY_SSE4
#define ASCRIG_SLEEF_SYMBOL(name, accuracy) Sleef_##name##f4_##accuracy##sse4
#elif HWY_TARGET == HWY_NEON && HWY_ARCH_ARM_A64
#define ASCRIG_SLEEF_SYMBOL(name, accuracy) Sleef_##name##f4_##accuracy##advsimd
#endif

#ifdef ASCRIG_SLEEF_SYMBOL
using SleefValue = decltype(Floats::raw);

template <class Function, class... Vectors>
HWY_INLINE Floats call_sleef(Function function, Vectors... vectors) {
    return Floats{function(vectors.raw...)};
}
#else
#define ASCRIG_SLEEF_SYMBOL(name, accuracy) Sleef_##name##f1_##accuracy##purec
using SleefValue = float;

template <class Function, class... Vectors>
HWY_INLINE Floats call_sleef(Function function, Vectors... vectors) {
    const hn::ScalableTag<float> d;
    float lanes[hn::MaxLanes(d)];
    for (size_t lane = 0; lane < hn::Lanes(d); ++lane) lanes[lane] = function(hn::ExtractLane(vectors, lane)...);
    return hn::LoadU(d, lanes);
}
#endif

// Define sleef_<name>. sleef.h declares only what the compiler's baseline can call, so the prototypes are written here.
#undef ASCRIG_SLEEF_UNARY
#define ASCRIG_SLEEF_UNARY(name, accuracy)                                 \
    extern "C" SleefValue ASCRIG_SLEEF_SYMBOL(name, accuracy)(SleefValue); \
    HWY_INLINE Floats sleef_##name(Floats x) { return call_sleef(ASCRIG_SLEEF_SYMBOL(name, accuracy), x); }
#undef ASCRIG_SLEEF_BINARY
#define ASCRIG_SLEEF_BINARY(name, accuracy)                                            \
    extern "C" SleefValue ASCRIG_SLEEF_SYMBOL(name, accuracy)(SleefValue, SleefValue); \
    HWY_INLINE Floats sleef_##name(Floats x, Floats y) { return call_sleef(ASCRIG_SLEEF_SYMBOL(name, accuracy), x, y); }

ASCRIG_SLEEF_UNARY(exp, u10)
ASCRIG_SLEEF_UNARY(log, u10)

}  // namespace ascrig::exec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
