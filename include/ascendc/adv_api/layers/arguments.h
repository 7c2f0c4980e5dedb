// What the templates of the layers share.
#pragma once

#include <cstdint>

#include "ascrig/api/layers/typed_tensor.h"
#include "basic_api/tensors.h"
#include "kernel_tiling/kernel_tiling.h"

namespace AscendC::detail {

template <class T>
ascrig::api::layers::TypedTensor typed_tensor(const LocalTensor<T>& tensor) {
    return {&tensor.ref(), ascrig::kElementType<PrimT<T>>};
}

template <bool is_used, class T>
ascrig::api::layers::TypedTensor typed_tensor_if(const LocalTensor<T>& tensor) {
    return is_used ? typed_tensor(tensor) : ascrig::api::layers::TypedTensor{};
}

// A function's form without sharedTmpBuffer calls the other with this.
inline const LocalTensor<uint8_t> kFrameworkScratch;

inline ascrig::api::layers::ScratchTensor scratch_tensor(const LocalTensor<uint8_t>& buffer) {
    return &buffer == &kFrameworkScratch ? nullptr : &buffer.ref();
}

}  // namespace AscendC::detail
