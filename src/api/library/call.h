// One call of a function of the high-level library: one instruction of the vector pipe, with the function's own body.
#pragma once

#include <cstdint>

#include "api/contracts.h"

namespace ascrig::api {

// In bytes, as the host's Get*MaxMinTmpSize gives them.
struct ScratchNeed {
    uint64_t least = 0;  // with less, the device goes wrong
    uint64_t most = 0;   // it overwrites no more than this
};

class LibraryCall {
public:
    // `op` comes from isa::define_library_function. Stops the core unless this chip has it for `type`.
    LibraryCall(Op op, ElementType type);

    const char* api_name() const { return isa::describe(instruction.op).api_name; }

    // Appends `count` elements of a tensor in UB. Destinations come first; there is room for kMaxOperands.
    Operand& add(const char* name, const TensorRef& tensor, ElementType type, Role role, uint64_t count);

    // For Flow::lanes and Flow::groups: sets how many lanes there are, and appends a tensor with an element for each.
    void set_lane_count(uint64_t count);
    Operand& add_lanes(const char* name, const TensorRef& tensor, ElementType type, Role role);

    // Appends the scratch, after all other operands. `given` is sharedTmpBuffer, or null for the stack: the UB that the
    // TPipe has not handed out. Flags one that is too small, or whose first `need.least` bytes overlap an operand.
    void add_scratch(const TensorRef* given, ScratchNeed need);

    // Flags two operands, by their place, that share a byte; with `may_coincide`, unless they start together.
    void expect_disjoint(unsigned first, unsigned second, bool may_coincide = false);

    // The device's steps have barriers between them and reset the mask, and so does this.
    void issue();

    Core& core;
    Instruction instruction;
};

}  // namespace ascrig::api
