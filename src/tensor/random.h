// Seeded random tensors, the same on every host.
#pragma once

#include <cstdint>
#include <string_view>

#include "tensor/tensor_type.h"

namespace ascrig::tensor {

uint64_t seed_of(std::string_view name, unsigned rank);

// Floats are uniform in [-1, 1], signed integers in [-100, 100] and unsigned ones in [0, 100].
// Types of 4 bits take any value, and 8-bit floats a finite one.
void fill_random(const TensorType& type, uint64_t seed, void* destination);

}  // namespace ascrig::tensor
