// Element-wise APIs with two tensors as sources.
#pragma once

#include "basic_api/elementwise/arguments.h"

namespace AscendC {
namespace detail {

template <class T, class U, class V>
void apply_dense(Op op, int32_t count, const LocalTensor<T>& dst, const LocalTensor<U>& src0,
                 const LocalTensor<V>& src1, ascrig::api::Algorithm algorithm = {}) {
    ascrig::api::apply_binary(op, LaneSpec::first(count), vector_arg(dst), vector_arg(src0), vector_arg(src1),
                              algorithm);
}

template <class T, class U>
void apply_strided(Op op, const LaneSpec& lanes, const LocalTensor<T>& dst, const LocalTensor<U>& src0,
                   const LocalTensor<U>& src1, const BinaryRepeatParams& params,
                   ascrig::api::Algorithm algorithm = {}) {
    ascrig::api::apply_binary(op, lanes, dst_arg(dst, params), src0_arg(src0, params), src1_arg(src1, params),
                              algorithm);
}

}  // namespace detail

#define ASCRIG_COUNTED_BINARY_API(Name, op)                                                                       \
    template <class T>                                                                                            \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, int32_t count) { \
        detail::apply_dense(detail::Op::op, count, dst, src0, src1);                                              \
    }

// The count form, and the form with a mask of either kind.
#define ASCRIG_BINARY_API(Name, op)                                                                                   \
    ASCRIG_COUNTED_BINARY_API(Name, op)                                                                               \
    template <class T, bool isSetMask = true, class Mask>                                                             \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, const Mask& mask,    \
              int32_t repeatTime, const BinaryRepeatParams& repeatParams) {                                           \
        detail::apply_strided(detail::Op::op, detail::LaneSpec::masked(mask, repeatTime, isSetMask), dst, src0, src1, \
                              repeatParams);                                                                          \
    }

ASCRIG_BINARY_API(Add, add)
ASCRIG_BINARY_API(Sub, sub)
ASCRIG_BINARY_API(Mul, mul)
ASCRIG_BINARY_API(Max, max)
ASCRIG_BINARY_API(Min, min)
ASCRIG_BINARY_API(And, bit_and)
ASCRIG_BINARY_API(Or, bit_or)
ASCRIG_BINARY_API(AddRelu, add_relu)
ASCRIG_BINARY_API(SubRelu, sub_relu)
ASCRIG_BINARY_API(FusedMulAdd, fused_mul_add)
ASCRIG_BINARY_API(MulAddRelu, mul_add_relu)
ASCRIG_BINARY_API(FusedMulAddRelu, mul_add_relu)
ASCRIG_COUNTED_BINARY_API(Prelu, prelu)
ASCRIG_COUNTED_BINARY_API(AbsSub, abs_sub)

#undef ASCRIG_BINARY_API
#undef ASCRIG_COUNTED_BINARY_API

template <class T, const DivConfig& config = DEFAULT_DIV_CONFIG>
void Div(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, int32_t count) {
    detail::apply_dense(detail::Op::div, count, dst, src0, src1, detail::algorithm_of(config.algo));
}
template <class T, bool isSetMask = true, const DivConfig& config = DEFAULT_DIV_CONFIG, class Mask>
void Div(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, const Mask& mask,
         int32_t repeatTime, const BinaryRepeatParams& repeatParams) {
    detail::apply_strided(detail::Op::div, detail::LaneSpec::masked(mask, repeatTime, isSetMask), dst, src0, src1,
                          repeatParams, detail::algorithm_of(config.algo));
}

template <class T, class U>
void MulAddDst(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1, int32_t count) {
    detail::apply_dense(detail::Op::mul_add_dst, count, dst, src0, src1);
}
template <class T, class U, bool isSetMask = true, class Mask>
void MulAddDst(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1, const Mask& mask,
               int32_t repeatTime, const BinaryRepeatParams& repeatParams) {
    detail::apply_strided(detail::Op::mul_add_dst, detail::LaneSpec::masked(mask, repeatTime, isSetMask), dst, src0,
                          src1, repeatParams);
}

template <class T, class U>
void ExpSub(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1, int32_t count) {
    detail::apply_dense(detail::Op::exp_sub, count, dst, src0, src1);
}
template <class T, class U>
void FusedExpSub(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1, int32_t count) {
    ExpSub(dst, src0, src1, count);
}

template <class T>
void Mull(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src0,
          const LocalTensor<T>& src1, uint32_t count) {
    ascrig::api::multiply_wide(detail::LaneSpec::first(count), detail::vector_arg(dst0), detail::vector_arg(dst1),
                               detail::vector_arg(src0), detail::vector_arg(src1));
}

template <class T, class U>
void ShiftLeft(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<U>& src1, int32_t count) {
    static_assert(sizeof(PrimT<T>) == sizeof(PrimT<U>), "src1's elements must be as wide as src0's");
    detail::apply_dense(detail::Op::shift_left, count, dst, src0, src1);
}
template <class T, class U>
void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<U>& src1, int32_t count) {
    static_assert(sizeof(PrimT<T>) == sizeof(PrimT<U>), "src1's elements must be as wide as src0's");
    detail::apply_dense(detail::Op::shift_right, count, dst, src0, src1);
}

}  // namespace AscendC
