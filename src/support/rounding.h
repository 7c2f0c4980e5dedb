// Division that rounds up.
#pragma once

#include <cstdint>

namespace ascrig {

constexpr uint64_t ceil_div(uint64_t value, uint64_t divisor) { return (value + divisor - 1) / divisor; }
constexpr uint64_t round_up(uint64_t value, uint64_t step) { return ceil_div(value, step) * step; }

// The same, where sizes are signed.
constexpr int64_t parts_of(int64_t size, int64_t part) { return (size + part - 1) / part; }
constexpr int64_t padded_to(int64_t size, int64_t part) { return parts_of(size, part) * part; }

}  // namespace ascrig
