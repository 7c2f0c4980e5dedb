// Division that rounds up.
#pragma once

#include <cstdint>

namespace ascrig {

constexpr uint64_t ceil_div(uint64_t value, uint64_t divisor) { return (value + divisor - 1) / divisor; }
constexpr uint64_t round_up(uint64_t value, uint64_t step) { return ceil_div(value, step) * step; }

}  // namespace ascrig
