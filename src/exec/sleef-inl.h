// SLEEF's exp and log, within 1 ULP, on whole Highway vectors of floats.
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

// sleef.h declares only what the compiler's baseline can call, so the prototypes are written here.
#define ASCRIG_SLEEF_VECTOR(name, symbol)                           \
    extern "C" decltype(Floats::raw) symbol(decltype(Floats::raw)); \
    HWY_INLINE Floats name(Floats values) { return Floats{symbol(values.raw)}; }

#define ASCRIG_SLEEF_LANES(name, symbol)               \
    extern "C" float symbol(float);                    \
    HWY_INLINE Floats name(Floats values) {            \
        const hn::ScalableTag<float> d;                \
        float lanes[hn::MaxLanes(d)];                  \
        hn::StoreU(values, d, lanes);                  \
        for (float& lane : lanes) lane = symbol(lane); \
        return hn::LoadU(d, lanes);                    \
    }

#if HWY_TARGET == HWY_AVX3
ASCRIG_SLEEF_VECTOR(sleef_exp, Sleef_expf16_u10avx512f)
ASCRIG_SLEEF_VECTOR(sleef_log, Sleef_logf16_u10avx512f)
#elif HWY_TARGET == HWY_AVX2
ASCRIG_SLEEF_VECTOR(sleef_exp, Sleef_expf8_u10avx2)
ASCRIG_SLEEF_VECTOR(sleef_log, Sleef_logf8_u10avx2)
#elif HWY_TARGET == HWY_SSE4
ASCRIG_SLEEF_VECTOR(sleef_exp, Sleef_expf4_u10sse4)
ASCRIG_SLEEF_VECTOR(sleef_log, Sleef_logf4_u10sse4)
#elif HWY_TARGET == HWY_NEON && HWY_ARCH_ARM_A64
ASCRIG_SLEEF_VECTOR(sleef_exp, Sleef_expf4_u10advsimd)
ASCRIG_SLEEF_VECTOR(sleef_log, Sleef_logf4_u10advsimd)
#else
ASCRIG_SLEEF_LANES(sleef_exp, Sleef_expf1_u10purec)
ASCRIG_SLEEF_LANES(sleef_log, Sleef_logf1_u10purec)
#endif

#undef ASCRIG_SLEEF_VECTOR
#undef ASCRIG_SLEEF_LANES

}  // namespace ascrig::exec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
