// Turns the arguments of an element-wise call into what the library takes.
//
// `repeatTime` is a uint8_t on the device. The APIs take a wider one, so that a value that wraps there is reported.
#pragma once

#include <cstdint>

#include "ascrig/api/elementwise.h"
#include "basic_api/elementwise/configs.h"
#include "basic_api/vector_params.h"

namespace AscendC::detail {

using ascrig::Op;
using ascrig::api::LaneSpec;
using ascrig::api::ScalarArg;
using ascrig::api::VectorArg;

template <class T, class Params>
VectorArg dst_arg(const LocalTensor<T>& tensor, const Params& params) {
    return vector_arg(tensor, params.dstBlkStride, params.dstRepStride);
}
template <class T>
VectorArg src_arg(const LocalTensor<T>& tensor, const UnaryRepeatParams& params) {
    return vector_arg(tensor, params.srcBlkStride, params.srcRepStride);
}
template <class T>
VectorArg src0_arg(const LocalTensor<T>& tensor, const BinaryRepeatParams& params) {
    return vector_arg(tensor, params.src0BlkStride, params.src0RepStride);
}
template <class T>
VectorArg src1_arg(const LocalTensor<T>& tensor, const BinaryRepeatParams& params) {
    return vector_arg(tensor, params.src1BlkStride, params.src1RepStride);
}

template <class T>
inline constexpr bool kIsTensor = false;
template <class T>
inline constexpr bool kIsTensor<LocalTensor<T>> = true;

// A vector and a scalar in either order. The scalar is a value, or the first element of a tensor.
template <class Src0, class Src1, int kScalarTensorIndex = 1>
struct VectorAndScalar {
    static_assert(kIsTensor<Src0> || kIsTensor<Src1>, "one of the two sources must be a LocalTensor");
    static_assert(kScalarTensorIndex == 0 || kScalarTensorIndex == 1, "scalarTensorIndex must be 0 or 1");

    static constexpr bool kScalarFirst = !kIsTensor<Src0> || (kIsTensor<Src1> && kScalarTensorIndex == 0);
    using Vector = std::conditional_t<kScalarFirst, Src1, Src0>;
    using Scalar = std::conditional_t<kScalarFirst, Src0, Src1>;
    using Element = typename Vector::PrimType;

    VectorAndScalar(const Src0& src0, const Src1& src1)
        : vector(pick<!kScalarFirst>(src0, src1)), scalar(scalar_arg(pick<kScalarFirst>(src0, src1))) {}

    const Vector& vector;
    ScalarArg scalar;

private:
    template <bool kFirst>
    static const auto& pick([[maybe_unused]] const Src0& src0, [[maybe_unused]] const Src1& src1) {
        if constexpr (kFirst) {
            return src0;
        } else {
            return src1;
        }
    }

    static ScalarArg scalar_arg(const Scalar& value) {
        if constexpr (kIsTensor<Scalar>) {
            static_assert(std::is_same_v<typename Scalar::PrimType, Element>, "the sources must have one element type");
            return {0, &value.ref(), kScalarFirst};
        } else {
            return {scalar_bits(static_cast<Element>(value)), nullptr, kScalarFirst};
        }
    }
};

}  // namespace AscendC::detail
