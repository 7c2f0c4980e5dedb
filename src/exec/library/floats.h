// What the bodies of the high-level library compute in: floats, from and to elements of any real type.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "exec/conversion/dense.h"

namespace ascrig::exec {

inline void load_floats(float* to, const std::byte* from, ElementType type, uint64_t count) {
    if (type == ElementType::float32) {
        std::memmove(to, from, count * sizeof(float));
    } else {
        convert_dense({type, ElementType::float32}, reinterpret_cast<std::byte*>(to), from, count);
    }
}

// Rounds to nearest, ties to even.
inline void store_floats(std::byte* to, ElementType type, const float* from, uint64_t count) {
    if (type == ElementType::float32) {
        std::memmove(to, from, count * sizeof(float));
    } else {
        convert_dense({ElementType::float32, type}, to, reinterpret_cast<const std::byte*>(from), count);
    }
}

}  // namespace ascrig::exec
