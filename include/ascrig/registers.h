// The registers of the 950's vector unit, which live in the kernel's own variables, and the operations on them.
#pragma once

#include <cstddef>
#include <cstdint>

#include "ascrig/hardware.h"

namespace ascrig::reg {

inline constexpr unsigned kBytes = kRepeatBytes;

enum class Operation : uint8_t {
#define ASCRIG_REGISTER_OP(identifier, ...) identifier,
#include "ascrig/register_operations.def"
#undef ASCRIG_REGISTER_OP
};
inline constexpr unsigned kOperationCount = static_cast<unsigned>(Operation::clear_address_register) + 1;

// One for each byte of a register.
struct Bits {
    static constexpr unsigned kWords = kBytes / 64;

    uint64_t words[kWords];
};

// What the checker follows through registers. An operation's stamp is the largest of its sources', so one comparison
// tells it whether there is anything more to do.
struct Trace {
    static constexpr uint32_t kDoubtful = 1U << 30;  // `origin` and `unwritten` hold values
    static constexpr uint32_t kUnset = 1U << 31;     // nothing holds a value, not even the register

    uint32_t stamp = kUnset;  // below those two bits, the number of the last load that the value depends on
    uint16_t origin;
    Bits unwritten;
};

struct alignas(64) Register {
    std::byte bytes[kBytes];
    Trace trace;
};

// An element is active if the bit of its first byte is set.
struct Mask {
    static constexpr uint8_t kNeverFull = UINT8_MAX;

    Bits bits;
    Trace trace;
    uint8_t full_from;  // every element of this many bytes or more is active
};

}  // namespace ascrig::reg
