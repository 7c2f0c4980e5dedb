// Writes --out tensors, whole or not at all.
#pragma once

#include <span>
#include <string>

#include "tensor/tensor_type.h"

namespace ascrig::tensor {

struct Output {
    std::string path;  // a .npy file by its extension, else raw bytes; if empty, the tensor is not kept
    TensorType type;
    const void* data;
};

// Throws what write_outputs would about paths and types, before any work is spent. It reads no `data`.
void check_outputs(std::span<const Output> outputs);

// No file appears or changes until all are written. Throws Error with the path and the cause.
void write_outputs(std::span<const Output> outputs);

}  // namespace ascrig::tensor
