// Lowering steps and checks that the fills, gathers, transposes and reductions share.
#pragma once

#include "api/contracts.h"
#include "ascrig/api/lane_spec.h"

namespace ascrig::api {

[[noreturn]] void stop_for_masked_form(Core& core, Op op, ElementType type);

// Some types have only the form of a call that takes a count.
inline void require_form(Core& core, Op op, ElementType type, const LaneSpec& spec, isa::TypeSet masked_types) {
    require_type(core, op, type);
    if (spec.form != LaneSpec::Form::count && !masked_types.contains(type)) stop_for_masked_form(core, op, type);
}

// For the calls that no mask applies to.
inline void set_all_lanes(Instruction& instruction, uint64_t repeats, unsigned lane_bits) {
    instruction.lanes.per_repeat = kRepeatBytes * 8 / lane_bits;
    instruction.lanes.count = repeats * instruction.lanes.per_repeat;
    instruction.lanes.masked = false;
}

// Appends a contiguous operand that must be in UB.
inline Operand& add_ub_operand(Core& core, Instruction& instruction, const char* name, const TensorRef& tensor,
                               ElementType type, Role role, uint64_t bytes) {
    require_memory(core, isa::describe(instruction.op).api_name, name, tensor, Memory::ub);
    return instruction.add(name, tensor, type, role, bytes);
}

// Flags two operands that share a byte.
void expect_disjoint(Core& core, const Instruction& instruction, const Operand& first, const Operand& second,
                     report::Severity severity = report::Severity::error);

}  // namespace ascrig::api
