// How a value that the target type cannot hold is rounded.
#pragma once

#include <cstdint>

namespace ascrig {

// In the order of the vendor's RoundMode.
enum class Rounding : uint8_t {
    unspecified,  // acts as nearest_even
    nearest_even,
    down,
    up,
    nearest_away,
    toward_zero,
    odd,
    hybrid,  // hifloat8 only: far from 1, the source's low bits are the threshold for rounding up
};

}  // namespace ascrig
