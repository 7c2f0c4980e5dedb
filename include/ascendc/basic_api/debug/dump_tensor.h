// Prints a LocalTensor or a GlobalTensor.
#pragma once

#include <cstdint>

#include "ascrig/api/debug.h"
#include "basic_api/debug/switches.h"
#include "basic_api/tensors.h"

namespace AscendC {

template <class T>
static void DumpTensor(const detail::TensorBase<T>& tensor, uint32_t desc, uint32_t dumpSize,
                       const ShapeInfo& shapeInfo = {}) {
    if (!detail::kDumps) return;
    ascrig::api::dump_tensor("DumpTensor", tensor.ref(), ascrig::kElementType<PrimT<T>>, desc, dumpSize,
                             shapeInfo.shape, shapeInfo.shapeDim);
}

template <class T>
static void DumpAccChkPoint(const detail::TensorBase<T>& tensor, uint32_t index, uint32_t countOff, uint32_t dumpSize) {
    if (!detail::kDumps) return;
    ascrig::api::dump_tensor("DumpAccChkPoint", tensor.ref().advanced(countOff * ascrig::kElementBits<PrimT<T>> / 8),
                             ascrig::kElementType<PrimT<T>>, index, dumpSize);
}

}  // namespace AscendC
