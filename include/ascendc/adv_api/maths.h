// The high-level library's maths.
#pragma once

#include "ascrig/api/maths.h"
#include "basic_api/tensors.h"

namespace AscendC {

template <class T, bool isReuseSource = false>
void Tanh(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& scratch, uint32_t count) {
    ascrig::api::tanh(dst.ref(), src.ref(), ascrig::kElementType<T>, count, &scratch.ref());
}

template <class T, bool isReuseSource = false>
void Tanh(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
    ascrig::api::tanh(dst.ref(), src.ref(), ascrig::kElementType<T>, count, nullptr);
}

}  // namespace AscendC
