// The library's element-wise activations.
#pragma once

#include "adv_api/maths/forms.h"

namespace AscendC {

#define ASCRIG_GELU(Name) \
    ASCRIG_ONE_COUNTED_SOURCE(Name, (class T, bool highPrecision = false, bool highPerformance = false), false)

ASCRIG_GELU(Gelu)
ASCRIG_GELU(FasterGelu)
ASCRIG_GELU(FasterGeluV2)

#undef ASCRIG_GELU

ASCRIG_ONE_SOURCE(Sigmoid, ASCRIG_PLAIN_HEAD)

// The second source is the gate.
ASCRIG_TWO_SOURCES(GeGLU, ASCRIG_PLAIN_HEAD)
ASCRIG_COUNTED_FORMS(ReGlu, ASCRIG_PLAIN_HEAD, (const LocalTensor<T>& src0, const LocalTensor<T>& src1),
                     (detail::maths_arg(src0), detail::maths_arg(src1)), isReuseSource)
ASCRIG_ALL_FORMS(SwiGLU, ASCRIG_PLAIN_HEAD, (const LocalTensor<T>& src0, const LocalTensor<T>& src1, const float& beta),
                 (detail::maths_arg(src0), detail::maths_arg(src1), detail::maths_arg_as<float>(beta)), src0)

template <class T, bool isReuseSource = false>
void Silu(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
    detail::apply_maths(detail::Maths::Silu, {detail::maths_arg(dst)}, {detail::maths_arg(src)}, count);
}

template <class T, bool isReuseSource = false>
void Swish(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, const T beta) {
    detail::apply_maths(detail::Maths::Swish, {detail::maths_arg(dst)},
                        {detail::maths_arg(src), detail::maths_arg_as<T>(beta)}, count);
}

}  // namespace AscendC
