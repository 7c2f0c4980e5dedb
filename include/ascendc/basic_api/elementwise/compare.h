// Comparisons, which give one bit for each element, and the register that can hold such bits.
#pragma once

#include "basic_api/elementwise/arguments.h"

namespace AscendC {

// In the order of ascrig::api::Comparison.
enum class CMPMODE : uint8_t { LT = 0, GT, EQ, LE, GE, NE };

namespace detail {

inline void compare(const LaneSpec& lanes, const VectorArg& dst, const VectorArg& src0, const VectorArg& src1,
                    CMPMODE mode) {
    ascrig::api::compare(lanes, &dst, src0, src1, static_cast<ascrig::api::Comparison>(mode));
}

template <int kScalarTensorIndex, class Src0, class Src1>
void compare_scalar(const LaneSpec& lanes, const VectorArg& dst, const Src0& src0, const Src1& src1, CMPMODE mode,
                    const UnaryRepeatParams& params = {}) {
    const VectorAndScalar<Src0, Src1, kScalarTensorIndex> sources(src0, src1);
    ascrig::api::compare(lanes, dst, src_arg(sources.vector, params), sources.scalar,
                         static_cast<ascrig::api::Comparison>(mode));
}

}  // namespace detail

template <class T, class U>
void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE cmpMode,
             uint32_t count) {
    detail::compare(detail::LaneSpec::first(count), detail::vector_arg(dst), detail::vector_arg(src0),
                    detail::vector_arg(src1), cmpMode);
}
template <class T, class U, bool isSetMask = true, class Mask>
void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE cmpMode,
             const Mask& mask, int32_t repeatTime, const BinaryRepeatParams& repeatParams) {
    detail::compare(detail::LaneSpec::masked(mask, repeatTime, isSetMask), detail::vector_arg(dst),
                    detail::src0_arg(src0, repeatParams), detail::src1_arg(src1, repeatParams), cmpMode);
}

// One repeat, into the compare mask register.
template <class T, bool isSetMask = true, class Mask>
void Compare(const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE cmpMode, const Mask& mask,
             const BinaryRepeatParams& repeatParams) {
    ascrig::api::compare(detail::LaneSpec::masked(mask, 1, isSetMask), nullptr, detail::src0_arg(src0, repeatParams),
                         detail::src1_arg(src1, repeatParams), static_cast<ascrig::api::Comparison>(cmpMode));
}

#define ASCRIG_COMPARE_SCALAR_API(Name)                                                                               \
    template <class T = BinaryDefaultType, class U = BinaryDefaultType, bool isSetMask = true,                        \
              const BinaryConfig& config = DEFAULT_BINARY_CONFIG, class Dst, class Src0, class Src1>                  \
    void Name(const LocalTensor<Dst>& dst, const Src0& src0, const Src1& src1, CMPMODE cmpMode, uint32_t count) {     \
        detail::compare_scalar<config.scalarTensorIndex>(detail::LaneSpec::first(count, isSetMask),                   \
                                                         detail::vector_arg(dst), src0, src1, cmpMode);               \
    }                                                                                                                 \
    template <class T = BinaryDefaultType, class U = BinaryDefaultType, bool isSetMask = true,                        \
              const BinaryConfig& config = DEFAULT_BINARY_CONFIG, class Dst, class Src0, class Src1, class Mask>      \
    void Name(const LocalTensor<Dst>& dst, const Src0& src0, const Src1& src1, CMPMODE cmpMode, const Mask& mask,     \
              int32_t repeatTime, const UnaryRepeatParams& repeatParams) {                                            \
        detail::compare_scalar<config.scalarTensorIndex>(detail::LaneSpec::masked(mask, repeatTime, isSetMask),       \
                                                         detail::vector_arg(dst), src0, src1, cmpMode, repeatParams); \
    }

ASCRIG_COMPARE_SCALAR_API(Compares)
ASCRIG_COMPARE_SCALAR_API(CompareScalar)

#undef ASCRIG_COMPARE_SCALAR_API

template <class T>
void GetCmpMask(const LocalTensor<T>& dst) {
    ascrig::api::get_compare_mask(detail::vector_arg(dst));
}

template <class T>
void SetCmpMask(const LocalTensor<T>& src) {
    ascrig::api::set_compare_mask(detail::vector_arg(src));
}

}  // namespace AscendC
