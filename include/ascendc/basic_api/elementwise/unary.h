// Element-wise APIs with one source.
#pragma once

#include "basic_api/elementwise/arguments.h"

namespace AscendC {

// The count form, and the form with a mask of either kind.
#define ASCRIG_UNARY_API(Name, op)                                                                        \
    template <class T>                                                                                    \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count) {                      \
        ascrig::api::apply_unary(detail::Op::op, detail::LaneSpec::first(count), detail::vector_arg(dst), \
                                 detail::vector_arg(src));                                                \
    }                                                                                                     \
    template <class T, bool isSetMask = true, class Mask>                                                 \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Mask& mask, int32_t repeatTime, \
              const UnaryRepeatParams& repeatParams) {                                                    \
        ascrig::api::apply_unary(detail::Op::op, detail::LaneSpec::masked(mask, repeatTime, isSetMask),   \
                                 detail::dst_arg(dst, repeatParams), detail::src_arg(src, repeatParams)); \
    }

#define ASCRIG_CONFIGURED_UNARY_API(Name, NAME, op)                                                             \
    template <class T, const Name##Config& config = DEFAULT_##NAME##_CONFIG>                                    \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count) {                            \
        ascrig::api::apply_unary(detail::Op::op, detail::LaneSpec::first(count), detail::vector_arg(dst),       \
                                 detail::vector_arg(src), detail::algorithm_of(config.algo));                   \
    }                                                                                                           \
    template <class T, bool isSetMask = true, const Name##Config& config = DEFAULT_##NAME##_CONFIG, class Mask> \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Mask& mask, int32_t repeatTime,       \
              const UnaryRepeatParams& repeatParams) {                                                          \
        ascrig::api::apply_unary(detail::Op::op, detail::LaneSpec::masked(mask, repeatTime, isSetMask),         \
                                 detail::dst_arg(dst, repeatParams), detail::src_arg(src, repeatParams),        \
                                 detail::algorithm_of(config.algo));                                            \
    }

ASCRIG_UNARY_API(Abs, abs)
ASCRIG_UNARY_API(Neg, neg)
ASCRIG_UNARY_API(Relu, relu)
ASCRIG_UNARY_API(Not, bit_not)
ASCRIG_CONFIGURED_UNARY_API(Exp, EXP, exp)
ASCRIG_CONFIGURED_UNARY_API(Ln, LN, ln)
ASCRIG_CONFIGURED_UNARY_API(Sqrt, SQRT, sqrt)
ASCRIG_CONFIGURED_UNARY_API(Rsqrt, RSQRT, rsqrt)
ASCRIG_CONFIGURED_UNARY_API(Reciprocal, RECIPROCAL, reciprocal)

#undef ASCRIG_UNARY_API
#undef ASCRIG_CONFIGURED_UNARY_API

// The modulus of complex numbers.
template <class T, class U, std::enable_if_t<!std::is_same_v<T, U>, int> = 0>
void Abs(const LocalTensor<T>& dst, const LocalTensor<U>& src, int32_t count) {
    ascrig::api::apply_unary(detail::Op::abs, detail::LaneSpec::first(count), detail::vector_arg(dst),
                             detail::vector_arg(src));
}

}  // namespace AscendC
