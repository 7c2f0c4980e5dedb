// Lowering steps and checks that the fills, gathers, transposes and reductions share.
#pragma once

#include <algorithm>
#include <cstring>

#include "api/contracts.h"
#include "api/lanes.h"
#include "ascrig/api/lane_spec.h"

namespace ascrig::api {

[[noreturn]] void stop_for_masked_form(Core& core, Op op, ElementType type);

// Some types have only the form of a call that takes a count.
inline void require_form(Core& core, Op op, ElementType type, const LaneSpec& spec, isa::TypeSet masked_types) {
    require_type(core, op, type);
    if (spec.form != LaneSpec::Form::count && !masked_types.contains(type)) stop_for_masked_form(core, op, type);
}

// Appends a contiguous operand that must be in UB.
inline Operand& add_ub_operand(Core& core, Instruction& instruction, const char* name, const TensorRef& tensor,
                               ElementType type, Role role, uint64_t bytes) {
    require_memory(core, isa::describe(instruction.op).api_name, name, tensor, Memory::ub);
    return instruction.add(name, tensor, type, role, bytes);
}

// Appends the lanes of a destination that is written block by block. A block stride of 0 acts as 1.
inline Operand& add_block_destination(Core& core, Instruction& instruction, const VectorArg& dst, uint64_t repeats) {
    const unsigned bits = bits_of(dst.type);
    instruction.lanes.per_repeat = kRepeatBytes * 8 / bits;
    instruction.lanes.count = repeats * instruction.lanes.per_repeat;
    instruction.lanes.masked = false;
    return add_lane_operand(core, instruction, "dst", *dst.tensor, dst.type, Role::write, bits,
                            int64_t{std::max(dst.block_stride, 1U)} * kBlockBytes,
                            int64_t{dst.repeat_stride} * kBlockBytes);
}

// Appends one of machine::result_register as a destination.
inline void add_result_register(Core& core, Instruction& instruction, uint32_t offset, ElementType type,
                                uint64_t bytes) {
    instruction.add("the result register", core.memory(Memory::results).advanced(offset), type, Role::write, bytes);
}

// Waits for the vector pipe, as reading such a register does.
inline void read_result_register(Core& core, uint32_t offset, void* value, uint64_t bytes) {
    core.finish(Pipe::v);
    std::memcpy(value, core.memory(Memory::results).address + offset, bytes);
}

// Appends sharedTmpBuffer. One that is too small is flagged, and only what it has is used.
Operand& add_scratch(Core& core, Instruction& instruction, const TensorRef& tensor, ElementType type, uint64_t bytes);

// Flags two operands that share a byte.
void expect_disjoint(Core& core, const Instruction& instruction, const Operand& first, const Operand& second);

}  // namespace ascrig::api
