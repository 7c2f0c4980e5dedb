// Select: each bit of `selMask` takes an element from src0 if it is set, and from src1 if not.
#pragma once

#include "basic_api/elementwise/arguments.h"

namespace AscendC {

// In the order of ascrig::api::SelectMode.
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR = 0, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };

namespace detail {

// Without a config, two tensors are both vectors.
inline constexpr int kNoScalarTensor = -1;

template <int kScalarTensorIndex, class T, class Src0, class Src1>
void select(const LaneSpec& lanes, const LocalTensor<T>& dst, const VectorArg& selector, const Src0& src0,
            const Src1& src1, SELMODE selMode, const BinaryRepeatParams& params = {}) {
    const auto mode = static_cast<ascrig::api::SelectMode>(selMode);
    if constexpr (kIsTensor<Src0> && kIsTensor<Src1> && kScalarTensorIndex == kNoScalarTensor) {
        static_assert(std::is_same_v<Src0, Src1>, "the sources must have one element type");
        ascrig::api::select_tensors(lanes, dst_arg(dst, params), &selector, src0_arg(src0, params),
                                    src1_arg(src1, params), mode);
    } else {
        using Sources = VectorAndScalar<Src0, Src1, kScalarTensorIndex == 0 ? 0 : 1>;
        const Sources sources(src0, src1);
        const VectorArg src =
            Sources::kScalarFirst ? src1_arg(sources.vector, params) : src0_arg(sources.vector, params);
        ascrig::api::select_scalar(lanes, dst_arg(dst, params), selector, src, &sources.scalar, mode);
    }
}

}  // namespace detail

template <class T = BinaryDefaultType, class U = BinaryDefaultType, class Dst, class Bits, class Src0, class Src1>
void Select(const LocalTensor<Dst>& dst, const LocalTensor<Bits>& selMask, const Src0& src0, const Src1& src1,
            SELMODE selMode, uint32_t count) {
    detail::select<detail::kNoScalarTensor>(detail::LaneSpec::first(count), dst, detail::vector_arg(selMask), src0,
                                            src1, selMode);
}
template <class T = BinaryDefaultType, class U = BinaryDefaultType, bool isSetMask = true, class Dst, class Bits,
          class Src0, class Src1, class Mask>
void Select(const LocalTensor<Dst>& dst, const LocalTensor<Bits>& selMask, const Src0& src0, const Src1& src1,
            SELMODE selMode, const Mask& mask, int32_t repeatTime, const BinaryRepeatParams& repeatParams) {
    detail::select<detail::kNoScalarTensor>(detail::LaneSpec::masked(mask, repeatTime, isSetMask), dst,
                                            detail::vector_arg(selMask), src0, src1, selMode, repeatParams);
}

template <class T, class U, const BinaryConfig& config, class Dst, class Bits, class Src0, class Src1>
void Select(const LocalTensor<Dst>& dst, const LocalTensor<Bits>& selMask, const Src0& src0, const Src1& src1,
            SELMODE selMode, uint32_t count) {
    detail::select<config.scalarTensorIndex>(detail::LaneSpec::first(count), dst, detail::vector_arg(selMask), src0,
                                             src1, selMode);
}
template <class T, class U, bool isSetMask, const BinaryConfig& config, class Dst, class Bits, class Src0, class Src1,
          class Mask>
void Select(const LocalTensor<Dst>& dst, const LocalTensor<Bits>& selMask, const Src0& src0, const Src1& src1,
            SELMODE selMode, const Mask& mask, int32_t repeatTime, const BinaryRepeatParams& repeatParams) {
    detail::select<config.scalarTensorIndex>(detail::LaneSpec::masked(mask, repeatTime, isSetMask), dst,
                                             detail::vector_arg(selMask), src0, src1, selMode, repeatParams);
}

// SetCmpMask has given the scalar.
template <class T, class U>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0, int32_t repeatTime,
            const BinaryRepeatParams& repeatParams) {
    ascrig::api::select_scalar(detail::LaneSpec::masked(MASK_PLACEHOLDER_LIST, repeatTime, false),
                               detail::dst_arg(dst, repeatParams), detail::vector_arg(selMask),
                               detail::src0_arg(src0, repeatParams), nullptr,
                               ascrig::api::SelectMode::tensor_and_scalar);
}

// SetCmpMask has given the bits, or in VSEL_TENSOR_TENSOR_MODE their address.
template <class T, SELMODE selMode>
void Select(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, int32_t repeatTime,
            const BinaryRepeatParams& repeatParams) {
    ascrig::api::select_tensors(detail::LaneSpec::masked(MASK_PLACEHOLDER_LIST, repeatTime, false),
                                detail::dst_arg(dst, repeatParams), nullptr, detail::src0_arg(src0, repeatParams),
                                detail::src1_arg(src1, repeatParams), static_cast<ascrig::api::SelectMode>(selMode));
}

}  // namespace AscendC
