// How the library's layers are given a tensor.
#pragma once

#include "ascrig/element_type.h"
#include "ascrig/tensor_ref.h"

namespace ascrig::api::layers {

struct TypedTensor {
    const TensorRef* ref = nullptr;  // null if the call has no such operand
    ElementType type = ElementType::opaque;
};

// sharedTmpBuffer, or null if the kernel leaves it to the framework.
using ScratchTensor = const TensorRef*;

}  // namespace ascrig::api::layers
