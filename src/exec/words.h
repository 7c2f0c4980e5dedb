// Single elements, for the loops that are not vectorised.
#pragma once

#include <algorithm>
#include <cmath>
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

// The device's saturation mode: NaN becomes 0, and what a half cannot hold becomes its largest finite number.
template <class Real>
Real saturated_half(Real value) {
    constexpr Real kLargest = 65504;
    return std::isnan(value) ? 0 : std::clamp(value, -kLargest, kLargest);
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
