// The bodies of the high-level library's maths.
#pragma once

#include <cstdint>

#include "ascrig/element_type.h"
#include "ascrig/tensor_ref.h"

namespace ascrig::api {

// `scratch` is null if the kernel leaves it to the framework.
void tanh(const TensorRef& dst, const TensorRef& src, ElementType type, uint32_t count, const TensorRef* scratch);

}  // namespace ascrig::api
