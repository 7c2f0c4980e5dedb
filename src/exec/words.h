// Elements as plain bits.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "ascrig/element_type.h"

namespace ascrig::exec {

// Calls visit(Word{}) with the unsigned type that is as wide as an element. Pairs of 4-bit elements move as bytes.
template <class Visit>
void with_word(ElementType type, Visit&& visit) {
    switch (bits_of(type)) {
        case 16: return visit(uint16_t{});
        case 32: return visit(uint32_t{});
        case 64: return visit(uint64_t{});
        default: return visit(uint8_t{});
    }
}

// With checking off, operands may be misaligned.
template <class T>
T load(const std::byte* address) {
    T value;
    std::memcpy(&value, address, sizeof value);
    return value;
}

template <class T>
void store(std::byte* address, const T& value) {
    std::memcpy(address, &value, sizeof value);
}

}  // namespace ascrig::exec
