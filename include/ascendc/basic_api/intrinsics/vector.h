// The vector pipe's intrinsics. Strides count 32-byte blocks: first those between blocks, then those between repeats.
#pragma once

#include "basic_api/conversion.h"
#include "basic_api/elementwise/arguments.h"
#include "basic_api/fills.h"
#include "basic_api/intrinsics/pointers.h"
#include "basic_api/reduction.h"

namespace ascrig::intrinsics {

// It converts to what the library takes, and lives as long as the call does.
class Vector {
public:
    template <class T>
    Vector(const T* pointer, uint32_t block_stride, uint32_t repeat_stride)
        : tensor_(tensor_in(Memory::ub, pointer)), argument_{&tensor_, kElementType<T>, block_stride, repeat_stride} {}
    Vector(const Vector&) = delete;

    operator const api::VectorArg&() const { return argument_; }

private:
    TensorRef tensor_;
    api::VectorArg argument_;
};

inline api::LaneSpec repeated(int32_t repeats) { return api::LaneSpec::masked(uint64_t{0}, repeats, false); }

template <class T>
AscendC::LocalTensor<T> in_ub(const T* pointer) {
    return AscendC::LocalTensor<T>(tensor_in(Memory::ub, pointer));
}

}  // namespace ascrig::intrinsics

namespace ascrig::built_ins {

enum Order_t { VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX };

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types
#define ASCRIG_VECTOR(name) intrinsics::Vector(name, name##Block, name##Repeat)
#define ASCRIG_TWO_STRIDES uint16_t dstBlock, uint16_t srcBlock, uint16_t dstRepeat, uint16_t srcRepeat

#define ASCRIG_UNARY(name, op)                                                                          \
    template <class T>                                                                                  \
    void name(T* dst, const T* src, int32_t repeat, ASCRIG_TWO_STRIDES) {                               \
        api::apply_unary(Op::op, intrinsics::repeated(repeat), ASCRIG_VECTOR(dst), ASCRIG_VECTOR(src)); \
    }
ASCRIG_UNARY(vabs, abs)
ASCRIG_UNARY(vexp, exp)
ASCRIG_UNARY(vln, ln)
ASCRIG_UNARY(vnot, bit_not)
ASCRIG_UNARY(vrec, reciprocal)
ASCRIG_UNARY(vrelu, relu)
ASCRIG_UNARY(vrsqrt, rsqrt)
ASCRIG_UNARY(vsqrt, sqrt)
#undef ASCRIG_UNARY

#define ASCRIG_BINARY(name, op)                                                                          \
    template <class T>                                                                                   \
    void name(T* dst, const T* src0, const T* src1, int32_t repeat, uint8_t dstBlock, uint8_t src0Block, \
              uint8_t src1Block, uint8_t dstRepeat, uint8_t src0Repeat, uint8_t src1Repeat) {            \
        api::apply_binary(Op::op, intrinsics::repeated(repeat), ASCRIG_VECTOR(dst), ASCRIG_VECTOR(src0), \
                          ASCRIG_VECTOR(src1));                                                          \
    }
ASCRIG_BINARY(vadd, add)
ASCRIG_BINARY(vsub, sub)
ASCRIG_BINARY(vmul, mul)
ASCRIG_BINARY(vdiv, div)
ASCRIG_BINARY(vmax, max)
ASCRIG_BINARY(vmin, min)
ASCRIG_BINARY(vand, bit_and)
ASCRIG_BINARY(vor, bit_or)
#undef ASCRIG_BINARY

#define ASCRIG_WITH_SCALAR(name, op)                                                                    \
    template <class T>                                                                                  \
    void name(T* dst, const T* src, AscendC::PrimT<T> scalar, int32_t repeat, ASCRIG_TWO_STRIDES) {     \
        api::apply_binary(Op::op, intrinsics::repeated(repeat), ASCRIG_VECTOR(dst), ASCRIG_VECTOR(src), \
                          api::ScalarArg{AscendC::detail::scalar_bits(scalar), nullptr, false});        \
    }
ASCRIG_WITH_SCALAR(vadds, add_scalar)
ASCRIG_WITH_SCALAR(vmuls, mul_scalar)
ASCRIG_WITH_SCALAR(vmaxs, max_scalar)
ASCRIG_WITH_SCALAR(vmins, min_scalar)
#undef ASCRIG_WITH_SCALAR

// The name's last letter is the rounding, as in AscendC::RoundMode.
#define ASCRIG_CONVERSION(name, From, To, mode)                                                                   \
    inline void name(To* dst, const From* src, int32_t repeat, ASCRIG_TWO_STRIDES) {                              \
        api::cast(ASCRIG_VECTOR(dst), ASCRIG_VECTOR(src), static_cast<Rounding>(AscendC::RoundMode::CAST_##mode), \
                  intrinsics::repeated(repeat));                                                                  \
    }
ASCRIG_CONVERSION(vconv_f162f32, half, float, NONE)
ASCRIG_CONVERSION(vconv_bf162f32, bfloat16_t, float, NONE)
ASCRIG_CONVERSION(vconv_f322f16, float, half, NONE)
ASCRIG_CONVERSION(vconv_f322f16r, float, half, RINT)
ASCRIG_CONVERSION(vconv_f322bf16r, float, bfloat16_t, RINT)
ASCRIG_CONVERSION(vconv_f162s32r, half, int32_t, RINT)
ASCRIG_CONVERSION(vconv_f322s16r, float, int16_t, RINT)
ASCRIG_CONVERSION(vconv_f322s32r, float, int32_t, RINT)
ASCRIG_CONVERSION(vconv_f322s32f, float, int32_t, FLOOR)
ASCRIG_CONVERSION(vconv_s162f16, int16_t, half, NONE)
ASCRIG_CONVERSION(vconv_s162f32, int16_t, float, NONE)
ASCRIG_CONVERSION(vconv_s322f32, int32_t, float, NONE)
#undef ASCRIG_CONVERSION

template <class T>
void vector_dup(T* dst, AscendC::PrimT<T> scalar, int32_t repeat, uint16_t dstBlock, uint16_t /*srcBlock*/,
                uint16_t dstRepeat, uint16_t /*srcRepeat*/) {
    api::duplicate(ASCRIG_VECTOR(dst), AscendC::detail::scalar_bits(scalar), intrinsics::repeated(repeat));
}

template <class T>
void vbrcb(T* dst, const T* src, uint16_t dstBlock, uint16_t dstRepeat, uint8_t repeat) {
    api::fill_blocks(ASCRIG_VECTOR(dst), intrinsics::tensor_in(Memory::ub, src), repeat);
}

#undef ASCRIG_TWO_STRIDES
#undef ASCRIG_VECTOR

#define ASCRIG_REDUCTION(name, type, group)                                                                       \
    template <class T>                                                                                            \
    void name(T* dst, const T* src, int32_t repeat, uint16_t dstRepeat, uint16_t srcBlock, uint16_t srcRepeat) {  \
        AscendC::detail::reduce_groups(AscendC::ReduceType::type, api::FoldGroup::group, intrinsics::in_ub(dst),  \
                                       intrinsics::in_ub(src), intrinsics::repeated(repeat), dstRepeat, srcBlock, \
                                       srcRepeat);                                                                \
    }
ASCRIG_REDUCTION(vcadd, SUM, repeat)
ASCRIG_REDUCTION(vcgadd, SUM, block)
ASCRIG_REDUCTION(vcgmax, MAX, block)
ASCRIG_REDUCTION(vcgmin, MIN, block)
#undef ASCRIG_REDUCTION

template <class T>
void vcadd(T* dst, const T* src, int32_t repeat, uint16_t dstRepeat, uint16_t srcBlock, uint16_t srcRepeat, bool mode) {
    if (mode) not_modelled("vcadd into the accumulator");
    vcadd(dst, src, repeat, dstRepeat, srcBlock, srcRepeat);
}

#define ASCRIG_EXTREME(name, type)                                                                                \
    template <class T>                                                                                            \
    void name(T* dst, const T* src, int32_t repeat, uint16_t dstRepeat, uint16_t srcBlock, uint16_t srcRepeat,    \
              Order_t order = VALUE_INDEX) {                                                                      \
        AscendC::detail::reduce_groups(AscendC::ReduceType::type, api::FoldGroup::repeat, intrinsics::in_ub(dst), \
                                       intrinsics::in_ub(src), intrinsics::repeated(repeat), dstRepeat, srcBlock, \
                                       srcRepeat, static_cast<AscendC::ReduceOrder>(order));                      \
    }
ASCRIG_EXTREME(vcmax, MAX)
ASCRIG_EXTREME(vcmin, MIN)
#undef ASCRIG_EXTREME
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace ascrig::built_ins

// The vendor's own wrappers of some of them, which its operators call.
namespace AscendC {

template <class T>
void DuplicateIntrinsicsImpl(T* dst, PrimT<T> scalar, int32_t repeat, uint16_t dstBlkStride, uint16_t dstRepStride) {
    ascrig::built_ins::vector_dup(dst, scalar, repeat, dstBlkStride, 1, dstRepStride, 0);
}

template <class T>
void BlockReduceSumIntrinsicsImpl(T* dst, T* src, int32_t repeat, int32_t dstRepStride, int32_t srcBlkStride,
                                  int32_t srcRepStride) {
    ascrig::built_ins::vcgadd(dst, src, repeat, dstRepStride, srcBlkStride, srcRepStride);
}

template <class T>
void BlockReduceMaxIntrinsicsImpl(T* dst, T* src, int32_t repeat, int32_t dstRepStride, int32_t srcBlkStride,
                                  int32_t srcRepStride) {
    ascrig::built_ins::vcgmax(dst, src, repeat, dstRepStride, srcBlkStride, srcRepStride);
}

}  // namespace AscendC
