// Lowers the count, mask and stride arguments of any vector call.
#pragma once

#include "api/contracts.h"
#include "ascrig/api/lane_spec.h"
#include "ascrig/instruction.h"

namespace ascrig::api {

void set_lanes_from_registers(Core& core, Instruction& instruction, const LaneSpec& spec);

// Fills in `instruction.lanes`, and leaves the mask registers as the device's API would.
// A repeat holds 256 bytes of the call's widest element type.
inline void set_lanes(Core& core, Instruction& instruction, const LaneSpec& spec, unsigned widest_bits) {
    Lanes& lanes = instruction.lanes;
    lanes.per_repeat = kRepeatBytes * 8 >> __builtin_ctz(widest_bits < 8 ? 8 : widest_bits);
    if (spec.form != LaneSpec::Form::count || !spec.sets_mask || spec.count < 0) {
        return set_lanes_from_registers(core, instruction, spec);
    }
    lanes.count = spec.count;
    lanes.masked = false;
    core.registers.mask = {};
}

// Appends a UB operand that has `lane_bits` for each of the instruction's lanes. Its strides are in bytes.
inline Operand& add_lane_operand(Core& core, Instruction& instruction, const char* name, const TensorRef& tensor,
                                 ElementType type, Role role, unsigned lane_bits, int64_t block_stride,
                                 int64_t repeat_stride) {
    require_memory(core, isa::describe(instruction.op).api_name, name, tensor, Memory::ub);
    const Lanes& lanes = instruction.lanes;
    Operand& operand = instruction.add(name, tensor, type, role, (lanes.count * lane_bits + 7) / 8);
    Footprint& footprint = operand.footprint;
    footprint.lane_bits = lane_bits;
    const bool repeats_abut = lanes.count <= lanes.per_repeat || repeat_stride * 8 == lanes.per_repeat * lane_bits;
    if (lanes.masked || block_stride != kBlockBytes || !repeats_abut) {
        footprint.layout = Layout::lanes;
        footprint.block_stride = block_stride;
        footprint.repeat_stride = repeat_stride;
    }
    return operand;
}

inline Operand& add_lane_operand(Core& core, Instruction& instruction, const char* name, const LaneSpec& spec,
                                 const VectorArg& arg, Role role) {
    const unsigned bits = bits_of(arg.type);
    const bool dense = spec.form == LaneSpec::Form::count;
    return add_lane_operand(core, instruction, name, *arg.tensor, arg.type, role, bits,
                            dense ? kBlockBytes : int64_t{arg.block_stride} * kBlockBytes,
                            dense ? instruction.lanes.per_repeat * bits / 8 : int64_t{arg.repeat_stride} * kBlockBytes);
}

}  // namespace ascrig::api
