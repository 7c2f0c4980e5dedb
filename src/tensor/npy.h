// The header of NumPy's .npy format, versions 1 to 3. Errors give the cause; the caller adds the file's name.
#pragma once

#include <cstdio>
#include <optional>
#include <string>
#include <string_view>

#include "tensor/tensor_type.h"

namespace ascrig::tensor {

struct NpyHeader {
    TensorType type;
    bool fortran_order;
    bool foreign_byte_order;
};

bool has_npy_extension(std::string_view path);

// Leaves `file` at the first element. `wanted` may name a type that NumPy lacks, if the items have its size.
NpyHeader read_npy_header(std::FILE* file, std::optional<ElementType> wanted);

std::string npy_header(const TensorType& type);

}  // namespace ascrig::tensor
