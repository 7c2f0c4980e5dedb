// Lowers BilinearInterpolation.
#include <fmt/core.h>

#include "api/shuffle/operands.h"
#include "ascrig/api/elementwise.h"
#include "exec/elementwise/details.h"

namespace ascrig::api {

void interpolate(const LaneSpec& lanes, const Interpolation& arguments) {
    Core& core = current_core();
    const char* const api_name = isa::describe(Op::interpolate).api_name;
    const VectorArg& dst = arguments.dst;
    require_type(core, Op::interpolate, dst.type);
    constexpr int64_t kElementBytes = 2;
    constexpr int64_t kPerRepeat = kRepeatBytes / kElementBytes;
    require_range(core, api_name, "hRepeat", arguments.terms, 1, UINT8_MAX);
    require_range(core, api_name, "vRepeat", lanes.repeats, 1, UINT8_MAX);
    require_range(core, api_name, "vROffset", arguments.row_elements, kPerRepeat, UINT16_MAX - 1);
    const int64_t row_bytes = arguments.row_elements * kElementBytes;
    if (row_bytes % kBlockBytes != 0) {
        core.stop(Rule::parameter_range, fmt::format("{}: vROffset is {}, and must be a multiple of {}", api_name,
                                                     arguments.row_elements, kBlockBytes / kElementBytes));
    }

    Instruction instruction(Op::interpolate, Pipe::v);
    set_lanes(core, instruction, lanes, bits_of(dst.type));
    instruction.lanes.count = std::min<uint64_t>(instruction.lanes.count, lanes.repeats * kPerRepeat);
    const uint64_t repeats = static_cast<uint64_t>(arguments.terms) * lanes.repeats;
    const uint64_t blocks = repeats * kBlocksPerRepeat;
    const uint64_t weights = arguments.weighs_each_block ? blocks : repeats;
    add_lane_operand(core, instruction, "dst", *dst.tensor, dst.type, Role::write, bits_of(dst.type),
                     int64_t{dst.block_stride} * kBlockBytes, row_bytes);
    add_ub_operand(core, instruction, "src0", *arguments.blocks, dst.type, Role::read, kBlockBytes).late = true;
    add_ub_operand(core, instruction, "src0Offset", *arguments.offsets, ElementType::uint32, Role::control,
                   blocks * sizeof(uint32_t));
    add_ub_operand(core, instruction, "src1", *arguments.weights, dst.type, Role::read, weights * kElementBytes);
    // The gathered blocks, and a block for each weight. The chip with the register API keeps them in registers.
    if (!core.architecture().has_register_api) {
        add_scratch(core, instruction, *arguments.scratch, dst.type, (blocks + weights) * kBlockBytes);
    }
    instruction.set_details(exec::InterpolationDetails{static_cast<uint32_t>(arguments.terms),
                                                       arguments.weighs_each_block,
                                                       core.registers.conversion.float_arithmetic_saturates()});
    core.issue(instruction);
}

}  // namespace ascrig::api
