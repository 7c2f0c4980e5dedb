// What bytes hold when nothing defined has been written to them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ascrig::isa {

// What a byte holds until the kernel writes it. As half, bfloat16 or float the pattern is a NaN.
constexpr std::byte poison_at(uintptr_t address) { return address % 2 == 0 ? std::byte{0xE5} : std::byte{0x7F}; }

}  // namespace ascrig::isa
