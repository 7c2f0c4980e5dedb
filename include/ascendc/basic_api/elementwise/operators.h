// Operators on whole tensors: `dst = src0 + src1` and `bits = src0 < src1`. The assignment issues the instruction.
#pragma once

#include "basic_api/elementwise/binary.h"
#include "basic_api/elementwise/compare.h"

namespace AscendC {
namespace detail {

template <class T>
struct TensorExpression<T, false> {
    LocalTensor<T> src0;
    LocalTensor<T> src1;
    Op op;

    void store(const LocalTensor<T>& dst) const {
        // Every chip has And and Or on 16-bit lanes, and the documents promise 32-bit ones to these operators.
        if (sizeof(PrimT<T>) == 4 && std::is_integral_v<PrimT<T>> && (op == Op::bit_and || op == Op::bit_or)) {
            apply_dense(op, 2 * dst.GetSize(), LocalTensor<uint16_t>(dst.ref()), LocalTensor<uint16_t>(src0.ref()),
                        LocalTensor<uint16_t>(src1.ref()));
        } else {
            apply_dense(op, dst.GetSize(), dst, src0, src1);
        }
    }
};

template <class T>
struct TensorExpression<T, true> {
    LocalTensor<T> src0;
    LocalTensor<T> src1;
    CMPMODE mode;

    template <class U>
    void store(const LocalTensor<U>& dst) const {
        Compare(dst, src0, src1, mode, src0.GetSize());
    }
};

}  // namespace detail

#define ASCRIG_TENSOR_OPERATOR(symbol, compares, operation)                                           \
    template <class T>                                                                                \
    [[nodiscard]] detail::TensorExpression<T, compares> operator symbol(const LocalTensor<T>& src0,   \
                                                                        const LocalTensor<T>& src1) { \
        return {src0, src1, operation};                                                               \
    }

ASCRIG_TENSOR_OPERATOR(+, false, detail::Op::add)
ASCRIG_TENSOR_OPERATOR(-, false, detail::Op::sub)
ASCRIG_TENSOR_OPERATOR(*, false, detail::Op::mul)
ASCRIG_TENSOR_OPERATOR(/, false, detail::Op::div)
ASCRIG_TENSOR_OPERATOR(&, false, detail::Op::bit_and)
ASCRIG_TENSOR_OPERATOR(|, false, detail::Op::bit_or)
ASCRIG_TENSOR_OPERATOR(<, true, CMPMODE::LT)
ASCRIG_TENSOR_OPERATOR(>, true, CMPMODE::GT)
ASCRIG_TENSOR_OPERATOR(==, true, CMPMODE::EQ)
ASCRIG_TENSOR_OPERATOR(<=, true, CMPMODE::LE)
ASCRIG_TENSOR_OPERATOR(>=, true, CMPMODE::GE)
ASCRIG_TENSOR_OPERATOR(!=, true, CMPMODE::NE)

#undef ASCRIG_TENSOR_OPERATOR

}  // namespace AscendC
