// What the functions that quantise and dequantise share.
#pragma once

#include <type_traits>

#include "adv_api/layers/arguments.h"
#include "ascrig/api/layers/quantisation.h"

namespace AscendC::detail {

using ascrig::api::layers::Rescaler;

template <class T>
ascrig::api::layers::Factor factor_of(const LocalTensor<T>& tensor) {
    return {typed_tensor(tensor)};
}
template <class T>
ascrig::api::layers::Factor factor_of(const T& value) {
    return {{}, static_cast<float>(value)};
}

template <class Dst, class Src, class Scale, class Offset>
ascrig::api::layers::Rescaling rescaling(Rescaler function, const LocalTensor<Dst>& dst, const LocalTensor<Src>& src,
                                         const LocalTensor<uint8_t>& scratch, const Scale& scale, const Offset& offset,
                                         bool has_offset = true) {
    return {function,          typed_tensor(dst),
            typed_tensor(src), scratch_tensor(scratch),
            factor_of(scale),  has_offset ? factor_of(offset) : ascrig::api::layers::Factor{}};
}

template <class Policy>
constexpr ascrig::api::layers::Sharing sharing_of(Policy policy) {
    return policy <= Policy::PER_GROUP ? static_cast<ascrig::api::layers::Sharing>(policy)
                                       : ascrig::api::layers::Sharing::reserved;
}

// Of the parameters that have a calCount.
template <class Param>
uint32_t counted_rows(const Param& param) {
    return param.n == 0 ? 0 : param.calCount / param.n;
}

}  // namespace AscendC::detail
