// Element-wise APIs whose sources are a tensor and a scalar.
#pragma once

#include "basic_api/elementwise/arguments.h"

namespace AscendC {
namespace detail {

template <int kScalarTensorIndex = 1, class T, class Src0, class Src1>
void apply_scalar(Op op, const LaneSpec& lanes, const LocalTensor<T>& dst, const Src0& src0, const Src1& src1,
                  const UnaryRepeatParams& params = {}) {
    const VectorAndScalar<Src0, Src1, kScalarTensorIndex> sources(src0, src1);
    ascrig::api::apply_binary(op, lanes, dst_arg(dst, params), src_arg(sources.vector, params), sources.scalar);
}

template <class T>
void apply_shift(Op op, const LaneSpec& lanes, const LocalTensor<T>& dst, const LocalTensor<T>& src, PrimT<T> places,
                 const UnaryRepeatParams& params = {}, bool rounds = false) {
    ascrig::api::shift(op, lanes, dst_arg(dst, params), src_arg(src, params), static_cast<int64_t>(places), rounds);
}

}  // namespace detail

// Explicit template arguments come as <T, isSetMask, config> or as <T, the scalar's type, isSetMask>.
#define ASCRIG_SCALAR_API(Name, op)                                                                                    \
    template <class T = BinaryDefaultType, bool isSetMask = true, const BinaryConfig& config = DEFAULT_BINARY_CONFIG,  \
              class Dst, class Src0, class Src1>                                                                       \
    void Name(const LocalTensor<Dst>& dst, const Src0& src0, const Src1& src1, int32_t count) {                        \
        detail::apply_scalar<config.scalarTensorIndex>(detail::Op::op, detail::LaneSpec::first(count, isSetMask), dst, \
                                                       src0, src1);                                                    \
    }                                                                                                                  \
    template <class T = BinaryDefaultType, bool isSetMask = true, const BinaryConfig& config = DEFAULT_BINARY_CONFIG,  \
              class Dst, class Src0, class Src1, class Mask>                                                           \
    void Name(const LocalTensor<Dst>& dst, const Src0& src0, const Src1& src1, const Mask& mask, int32_t repeatTime,   \
              const UnaryRepeatParams& repeatParams) {                                                                 \
        detail::apply_scalar<config.scalarTensorIndex>(                                                                \
            detail::Op::op, detail::LaneSpec::masked(mask, repeatTime, isSetMask), dst, src0, src1, repeatParams);     \
    }                                                                                                                  \
    template <class T, class U, bool isSetMask = true>                                                                 \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const PrimT<U>& scalarValue, int32_t count) {      \
        detail::apply_scalar(detail::Op::op, detail::LaneSpec::first(count, isSetMask), dst, src, scalarValue);        \
    }                                                                                                                  \
    template <class T, class U, bool isSetMask = true, class Mask>                                                     \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const PrimT<U>& scalarValue, const Mask& mask,     \
              int32_t repeatTime, const UnaryRepeatParams& repeatParams) {                                             \
        detail::apply_scalar(detail::Op::op, detail::LaneSpec::masked(mask, repeatTime, isSetMask), dst, src,          \
                             scalarValue, repeatParams);                                                               \
    }

ASCRIG_SCALAR_API(Adds, add_scalar)
ASCRIG_SCALAR_API(Subs, sub_scalar)
ASCRIG_SCALAR_API(Muls, mul_scalar)
ASCRIG_SCALAR_API(Divs, div_scalar)
ASCRIG_SCALAR_API(Maxs, max_scalar)
ASCRIG_SCALAR_API(Mins, min_scalar)
ASCRIG_SCALAR_API(Ands, bit_and_scalar)
ASCRIG_SCALAR_API(Ors, bit_or_scalar)
ASCRIG_SCALAR_API(LeakyRelu, leaky_relu)

#undef ASCRIG_SCALAR_API

#define ASCRIG_SHIFT_API(Name, op)                                                                             \
    template <class T, bool isSetMask = true>                                                                  \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, PrimT<T> scalarValue, int32_t count) {     \
        detail::apply_shift(detail::Op::op, detail::LaneSpec::first(count, isSetMask), dst, src, scalarValue); \
    }                                                                                                          \
    template <class T, bool isSetMask = true, class Mask>                                                      \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, PrimT<T> scalarValue, const Mask& mask,    \
              int32_t repeatTime, const UnaryRepeatParams& repeatParams, bool roundEn = false) {               \
        detail::apply_shift(detail::Op::op, detail::LaneSpec::masked(mask, repeatTime, isSetMask), dst, src,   \
                            scalarValue, repeatParams, roundEn);                                               \
    }                                                                                                          \
    template <class T, class U, bool isSetMask = true>                                                         \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, PrimT<U> scalarValue, int32_t count) {     \
        detail::apply_shift(detail::Op::op, detail::LaneSpec::first(count, isSetMask), dst, src, scalarValue); \
    }                                                                                                          \
    template <class T, class U, bool isSetMask = true, class Mask>                                             \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, PrimT<U> scalarValue, const Mask& mask,    \
              int32_t repeatTime, const UnaryRepeatParams& repeatParams, bool roundEn = false) {               \
        detail::apply_shift(detail::Op::op, detail::LaneSpec::masked(mask, repeatTime, isSetMask), dst, src,   \
                            scalarValue, repeatParams, roundEn);                                               \
    }

ASCRIG_SHIFT_API(ShiftLeft, shift_left_scalar)
ASCRIG_SHIFT_API(ShiftRight, shift_right_scalar)

#undef ASCRIG_SHIFT_API

template <class T, class U>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const PrimT<U>& scalarValue, int32_t count) {
    detail::apply_scalar(detail::Op::axpy, detail::LaneSpec::first(count), dst, src, scalarValue);
}
template <class T, class U, bool isSetMask = true, class Mask>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const PrimT<U>& scalarValue, const Mask& mask,
          int32_t repeatTime, const UnaryRepeatParams& repeatParams) {
    detail::apply_scalar(detail::Op::axpy, detail::LaneSpec::masked(mask, repeatTime, isSetMask), dst, src, scalarValue,
                         repeatParams);
}

}  // namespace AscendC
