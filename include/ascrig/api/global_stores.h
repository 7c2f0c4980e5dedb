// The atomic mode of stores to GM, and fills of GM.
#pragma once

#include <cstdint>

#include "ascrig/element_type.h"
#include "ascrig/tensor_ref.h"

namespace ascrig::api {

void set_atomic_add(ElementType type);
void set_atomic_max(ElementType type);
void set_atomic_min(ElementType type);
void set_atomic_type(ElementType type);
void disable_atomics();

// The mode of scalar stores, numbered as AtomicDtype is.
void set_store_atomic_type(uint16_t type);
uint16_t store_atomic_type();

// `api_name` is the spelling that the kernel used.
void fill_global(const char* api_name, const TensorRef& destination, ElementType type, uint64_t count, uint64_t value);

}  // namespace ascrig::api
