// A few lines about an operator's result, for when no file takes it.
#pragma once

#include <string>

#include "tensor/tensor_type.h"

namespace ascrig::jobs {

std::string summarise(const std::string& name, const tensor::TensorType& type, const void* data);

}  // namespace ascrig::jobs
