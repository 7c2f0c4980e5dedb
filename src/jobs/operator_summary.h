// A few lines about an operator's result, for when no file takes it.
#pragma once

#include <span>
#include <string>

#include "tensor/tensor_type.h"

namespace ascrig::jobs {

std::string summarise(const std::string& name, const tensor::TensorType& type, const void* data);

// Of all ranks' tensors together, from rank 0 on.
std::string summarise(const std::string& name, const tensor::TensorType& type, std::span<const void* const> ranks);

}  // namespace ascrig::jobs
