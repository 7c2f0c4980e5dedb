// One operand of an instruction, as the rules see it.
#pragma once

#include <span>

#include "ascrig/instruction.h"
#include "check/strips.h"
#include "isa/operations.h"

namespace ascrig::check {

class AllocationLog;

enum class AccessKind : uint8_t {
    read,
    write,
    atomic,
    write_back,  // the data cache's copy of a scalar store reaches GM
    whole_line,  // the 64 bytes that go with it
    free,
};

struct Access {
    const Operand* operand;
    std::span<const Strip> strips;  // never empty
    Range hull;
    AccessKind kind;
    uint8_t index;              // of the operand
    AllocationLog* allocation;  // null outside GM, and for the program's own constants
};

inline bool is_scalar_atomic(const Instruction& instruction) {
    return instruction.pipe == Pipe::s && instruction.operands[0].role == Role::update;
}

inline bool is_cached(const Instruction& instruction) {
    return instruction.op == Op::scalar_load || instruction.op == Op::scalar_store;
}

inline const char* api_name_of(const Instruction& instruction) { return isa::describe(instruction.op).api_name; }

// "read", "write"; and "reads", "writes".
const char* noun_of(AccessKind kind);
const char* verb_of(AccessKind kind);

}  // namespace ascrig::check
