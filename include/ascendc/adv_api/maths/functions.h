// The library's functions of real numbers.
#pragma once

#include "adv_api/maths/forms.h"

namespace AscendC {

ASCRIG_ONE_SOURCE(Acos, ASCRIG_PLAIN_HEAD)
ASCRIG_ONE_SOURCE(Acosh, ASCRIG_PLAIN_HEAD)
ASCRIG_ONE_SOURCE(Asin, ASCRIG_PLAIN_HEAD)
ASCRIG_ONE_SOURCE(Asinh, ASCRIG_PLAIN_HEAD)
ASCRIG_ONE_SOURCE(Atan, ASCRIG_CONFIGURED_HEAD(Atan, defaultAtanConfig))
ASCRIG_ONE_SOURCE(Atanh, ASCRIG_PLAIN_HEAD)
ASCRIG_ONE_SOURCE(Cos, ASCRIG_CONFIGURED_HEAD(Cos, defaultCosConfig))
ASCRIG_ONE_SOURCE(Cosh, ASCRIG_PLAIN_HEAD)
ASCRIG_ONE_SOURCE(Erf, ASCRIG_CONFIGURED_HEAD(Erf, defaultErfConfig))
ASCRIG_ONE_SOURCE(Erfc, ASCRIG_PLAIN_HEAD)
ASCRIG_ONE_SOURCE(Frac, ASCRIG_PLAIN_HEAD)
ASCRIG_ONE_SOURCE(Log2, ASCRIG_PLAIN_HEAD)
ASCRIG_ONE_SOURCE(Sign, ASCRIG_PLAIN_HEAD)
ASCRIG_ONE_SOURCE(Sin, ASCRIG_CONFIGURED_HEAD(Sin, defaultSinConfig))
ASCRIG_ONE_SOURCE(Sinh, ASCRIG_PLAIN_HEAD)
ASCRIG_ONE_SOURCE(Tan, ASCRIG_PLAIN_HEAD)
ASCRIG_ONE_SOURCE(Tanh, ASCRIG_CONFIGURED_HEAD(Tanh, DEFAULT_TANH_CONFIG))
ASCRIG_ONE_SOURCE(Trunc, ASCRIG_PLAIN_HEAD)

ASCRIG_ONE_COUNTED_SOURCE(Ceil, ASCRIG_PLAIN_HEAD, isReuseSource)
ASCRIG_ONE_COUNTED_SOURCE(Digamma, ASCRIG_PLAIN_HEAD, isReuseSource)
ASCRIG_ONE_COUNTED_SOURCE(Floor, ASCRIG_PLAIN_HEAD, isReuseSource)
ASCRIG_ONE_COUNTED_SOURCE(Lgamma, ASCRIG_PLAIN_HEAD, isReuseSource)
ASCRIG_ONE_COUNTED_SOURCE(Rint, (const RintConfig& config = DEFAULT_RINT_CONFIG, class T), false)
ASCRIG_ONE_COUNTED_SOURCE(Round, ASCRIG_PLAIN_HEAD, isReuseSource)

ASCRIG_TWO_SOURCES(Fmod, ASCRIG_CONFIGURED_HEAD(Fmod, DEFAULT_FMOD_CONFIG))
ASCRIG_TWO_SOURCES(Hypot, ASCRIG_PLAIN_HEAD)
ASCRIG_TWO_SOURCES(Power, ASCRIG_CONFIGURED_HEAD(Power, defaultPowerConfig))
ASCRIG_ALL_FORMS(Power, ASCRIG_CONFIGURED_HEAD(Power, defaultPowerConfig), (const LocalTensor<T>& src0, const T& src1),
                 (detail::maths_arg(src0), detail::maths_arg_as<T>(src1)), src0)
ASCRIG_ALL_FORMS(Power, ASCRIG_CONFIGURED_HEAD(Power, defaultPowerConfig), (const T& src0, const LocalTensor<T>& src1),
                 (detail::maths_arg_as<T>(src0), detail::maths_arg(src1)), src1)

ASCRIG_COUNTED_FORMS(Exp, (class T, uint8_t taylorExpandLevel, bool isReuseSource = false), (const LocalTensor<T>& src),
                     (detail::maths_arg(src), detail::maths_arg_as<float>(taylorExpandLevel)), isReuseSource)
ASCRIG_COUNTED_FORMS(Fma, (const FmaConfig& config = DEFAULT_FMA_CONFIG, class T),
                     (const LocalTensor<T>& src0, const LocalTensor<T>& src1, const LocalTensor<T>& src2),
                     (detail::maths_arg(src0), detail::maths_arg(src1), detail::maths_arg(src2)), false)

#define ASCRIG_LOGARITHM(Name)                                                                               \
    template <class T, bool isReuseSource = false>                                                           \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {                        \
        detail::apply_maths(detail::Maths::Name, {detail::maths_arg(dst)}, {detail::maths_arg(src)}, count); \
    }                                                                                                        \
    template <class T, bool isReuseSource = false>                                                           \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src) {                                        \
        Name(dst, src, src.GetSize());                                                                       \
    }

ASCRIG_LOGARITHM(Log)
ASCRIG_LOGARITHM(Log10)

#undef ASCRIG_LOGARITHM

#define ASCRIG_ONE_SIDED_CLAMP(Name)                                                                             \
    template <class T, bool isReuseSource = false>                                                               \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& sharedTmpBuffer, \
              const T scalar, uint32_t count) {                                                                  \
        detail::apply_maths(detail::Maths::Name, {detail::maths_arg(dst)},                                       \
                            {detail::maths_arg(src), detail::maths_arg_as<T>(scalar)}, count,                    \
                            {&sharedTmpBuffer.ref()});                                                           \
    }                                                                                                            \
    template <class T, bool isReuseSource = false>                                                               \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const T scalar, uint32_t count) {            \
        detail::apply_maths(detail::Maths::Name, {detail::maths_arg(dst)},                                       \
                            {detail::maths_arg(src), detail::maths_arg_as<T>(scalar)}, count);                   \
    }

ASCRIG_ONE_SIDED_CLAMP(ClampMax)
ASCRIG_ONE_SIDED_CLAMP(ClampMin)

#undef ASCRIG_ONE_SIDED_CLAMP

template <const ClampConfig& config = DEFAULT_CLAMP_CONFIG, class T, class U, class S>
void Clamp(const LocalTensor<T>& dst, const LocalTensor<T>& src, const U& min, const S& max, uint32_t count) {
    detail::apply_maths(detail::Maths::Clamp, {detail::maths_arg(dst)},
                        {detail::maths_arg(src), detail::maths_arg_as<T>(min), detail::maths_arg_as<T>(max)}, count);
}

template <class T, class U, bool isReuseSource = false>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const U scalarValue,
          const LocalTensor<uint8_t>& sharedTmpBuffer, uint32_t count) {
    static_assert(std::is_same_v<T, U> || std::is_same_v<T, float>, "Axpy: dst must be float, or of src's type");
    detail::apply_maths(detail::Maths::Axpy, {detail::maths_arg(dst)},
                        {detail::maths_arg(src), detail::maths_arg_as<U>(scalarValue)}, count,
                        {&sharedTmpBuffer.ref()});
}

template <const SinCosConfig& config = DEFAULT_SINCOS_CONFIG, class T>
void SinCos(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src,
            const LocalTensor<uint8_t>& sharedTmpBuffer, uint32_t count) {
    detail::apply_maths(detail::Maths::SinCos, {detail::maths_arg(dst0), detail::maths_arg(dst1)},
                        {detail::maths_arg(src)}, count, {&sharedTmpBuffer.ref()});
}

template <const SinCosConfig& config = DEFAULT_SINCOS_CONFIG, class T>
void SinCos(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src, uint32_t count) {
    detail::apply_maths(detail::Maths::SinCos, {detail::maths_arg(dst0), detail::maths_arg(dst1)},
                        {detail::maths_arg(src)}, count);
}

}  // namespace AscendC
