#include "ascrig/api/fills.h"

#include "api/lanes.h"
#include "api/shuffle/operands.h"
#include "isa/shuffles.h"

namespace ascrig::api {
namespace {

void fill_from_scalar(Op op, const VectorArg& dst, uint64_t scalar_bits, const LaneSpec& spec) {
    Core& core = current_core();
    require_form(core, op, dst.type, spec, isa::k16And32Bits);
    Instruction instruction(op, Pipe::v);
    instruction.scalar = scalar_bits;
    instruction.set_details(isa::FillDetails{core.registers.conversion.float_arithmetic_saturates()});
    set_lanes(core, instruction, spec, bits_of(dst.type));
    add_lane_operand(core, instruction, "dst", spec, dst, Role::write);
    core.issue(instruction);
}

}  // namespace

void duplicate(const VectorArg& dst, uint64_t value_bits, const LaneSpec& lanes) {
    fill_from_scalar(Op::duplicate, dst, value_bits, lanes);
}

void fill_indices(const VectorArg& dst, uint64_t first_bits, const LaneSpec& lanes) {
    fill_from_scalar(Op::fill_indices, dst, first_bits, lanes);
}

void duplicate_first(const VectorArg& dst, const TensorRef& src, int64_t count) {
    Core& core = current_core();
    require_type(core, Op::duplicate_first, dst.type);
    const LaneSpec spec = LaneSpec::first(count);
    const unsigned bits = bits_of(dst.type);
    Instruction instruction(Op::duplicate_first, Pipe::v);
    set_lanes(core, instruction, spec, bits);
    add_lane_operand(core, instruction, "dst", spec, dst, Role::write);
    const unsigned element_bytes = (bits + 7) / 8;
    add_ub_operand(core, instruction, "src", src, dst.type, Role::read, count == 0 ? 0 : element_bytes).alignment =
        element_bytes;
    core.issue(instruction);
}

void fill_blocks(const VectorArg& dst, const TensorRef& src, int32_t repeats) {
    Core& core = current_core();
    require_type(core, Op::fill_blocks, dst.type);
    if (dst.block_stride == 0 && repeats != 0) {
        core.flag(Rule::parameter_range, report::Severity::warning,
                  "Brcb: dstBlkStride is 0, which the documents leave undefined; it is taken as 1", "pass 1");
    }
    Instruction instruction(Op::fill_blocks, Pipe::v);
    const Operand& destination = add_block_destination(core, instruction, dst, repeats);
    const Operand& source = add_ub_operand(core, instruction, "src", src, dst.type, Role::read,
                                           repeats * kBlocksPerRepeat * bits_of(dst.type) / 8);
    expect_disjoint(core, instruction, destination, source);
    core.issue(instruction);
}

}  // namespace ascrig::api
