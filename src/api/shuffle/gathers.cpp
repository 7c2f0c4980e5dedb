#include <fmt/core.h>

#include "api/shuffle/operands.h"
#include "ascrig/api/shuffles.h"
#include "isa/footprints.h"
#include "isa/shuffles.h"

namespace ascrig::api {
namespace {

constexpr isa::TypeSet kMaskedTypes = isa::k16And32Bits | isa::kInt64s;
constexpr unsigned kOffsetBits = 32;
// Sixteen times what a UB holds. Only strides of 0 keep more in bounds.
constexpr int64_t kMostCandidates = 1 << 22;

// `run` bytes at each of the offsets that the instruction will find.
void add_addressed(Core& core, Instruction& instruction, const char* name, const TensorRef& tensor, ElementType type,
                   Role role, uint64_t run) {
    add_ub_operand(core, instruction, name, tensor, type, role, run).late = true;
}

// Offsets follow one another whatever the data's strides; those of masked lanes are skipped.
void add_lane_offsets(Core& core, Instruction& instruction, const char* name, const TensorRef& offsets,
                      uint32_t base_offset) {
    add_lane_operand(core, instruction, name, offsets, ElementType::uint32, Role::control, kOffsetBits, kBlockBytes,
                     instruction.lanes.per_repeat * kOffsetBits / 8);
    instruction.set_details(isa::OffsetDetails{base_offset});
}

// Only a warning: the offsets may still keep the two apart, and production kernels permute within a repeat.
void expect_other_source(Core& core, Op op, const TensorRef& dst, const TensorRef& src, uint32_t base_offset) {
    if (dst.address != src.address || base_offset != 0) return;
    core.flag(Rule::operand_overlap, report::Severity::warning,
              fmt::format("{}: dst and src start at the same address, and the documents forbid work in place",
                          isa::describe(op).api_name),
              "give dst a buffer of its own");
}

// Checks a GatherMask, and returns the elements of each repeat. The call leaves the mask in its normal mode.
uint32_t begin_selection(Core& core, Op op, const Selection& selection) {
    require_type(core, op, selection.src.type);
    core.registers.mask.counts = false;
    if (!selection.counts) return kRepeatBytes * 8 / bits_of(selection.src.type);
    expect_range(core, "GatherMask in counter mode", "mask", selection.count, 1, UINT32_MAX);
    core.registers.mask = {};
    return selection.count;
}

void add_candidates(Core& core, Instruction& instruction, const Selection& selection, uint64_t per_repeat) {
    const VectorArg& src = selection.src;
    require_range(core, "GatherMask", "the elements of all repeats",
                  static_cast<int64_t>(per_repeat * selection.repeats), 0, kMostCandidates);
    const uint64_t bytes = per_repeat * bits_of(src.type) / 8;
    Footprint& footprint =
        add_ub_operand(core, instruction, "src0", *src.tensor, src.type, Role::read, bytes).footprint;
    if (src.block_stride != 1 && bytes > kBlockBytes) {
        footprint.run = kBlockBytes;
        isa::add_axes(footprint, {{(bytes + kBlockBytes - 1) / kBlockBytes, int64_t{src.block_stride} * kBlockBytes}});
    }
    isa::add_axes(footprint, {{selection.repeats, int64_t{src.repeat_stride} * kBlockBytes}});
}

}  // namespace

void gather(const VectorArg& dst, const TensorRef& src, const TensorRef& offsets, uint32_t base_offset,
            const LaneSpec& lanes) {
    Core& core = current_core();
    require_form(core, Op::gather, dst.type, lanes, kMaskedTypes);
    Instruction instruction(Op::gather, Pipe::v);
    set_lanes(core, instruction, lanes, bits_of(dst.type));
    add_lane_operand(core, instruction, "dst", lanes, dst, Role::write);
    add_addressed(core, instruction, "src", src, dst.type, Role::read, bits_of(dst.type) / 8);
    add_lane_offsets(core, instruction, "srcOffset", offsets, base_offset);
    expect_other_source(core, Op::gather, *dst.tensor, src, base_offset);
    core.issue(instruction);
}

void gather_blocks(const VectorArg& dst, const TensorRef& src, const TensorRef& offsets, int32_t repeats) {
    Core& core = current_core();
    require_type(core, Op::gather_blocks, dst.type);
    Instruction instruction(Op::gather_blocks, Pipe::v);
    add_block_destination(core, instruction, dst, repeats);
    add_addressed(core, instruction, "src", src, dst.type, Role::read, kBlockBytes);
    add_ub_operand(core, instruction, "offset", offsets, ElementType::uint32, Role::control,
                   repeats * kBlocksPerRepeat * kOffsetBits / 8);
    instruction.set_details(isa::OffsetDetails{0});
    expect_other_source(core, Op::gather_blocks, *dst.tensor, src, 0);
    core.issue(instruction);
}

void scatter(const TensorRef& dst, const VectorArg& src, const TensorRef& offsets, uint32_t base_offset,
             const LaneSpec& lanes) {
    Core& core = current_core();
    require_form(core, Op::scatter, src.type, lanes, kMaskedTypes);
    Instruction instruction(Op::scatter, Pipe::v);
    set_lanes(core, instruction, lanes, bits_of(src.type));
    add_addressed(core, instruction, "dst", dst, src.type, Role::write, bits_of(src.type) / 8);
    add_lane_operand(core, instruction, "src", lanes, src, Role::read);
    add_lane_offsets(core, instruction, "dstOffset", offsets, base_offset);
    core.issue(instruction);
}

uint64_t gather_by_pattern(const TensorRef& dst, const Selection& selection, uint8_t pattern) {
    // Periods and phases of the patterns 1 to 7.
    static constexpr uint8_t kPatterns[][2] = {{2, 0}, {2, 1}, {4, 0}, {4, 1}, {4, 2}, {4, 3}, {1, 0}};
    Core& core = current_core();
    const uint32_t per_repeat = begin_selection(core, Op::gather_by_pattern, selection);
    require_range(core, "GatherMask", "src1Pattern", pattern, 1, std::size(kPatterns));
    const auto [period, phase] = kPatterns[pattern - 1];
    const uint64_t kept = (uint64_t{per_repeat} + period - 1 - phase) / period * selection.repeats;

    Instruction instruction(Op::gather_by_pattern, Pipe::v);
    const ElementType type = selection.src.type;
    add_ub_operand(core, instruction, "dst", dst, type, Role::write, kept * bits_of(type) / 8);
    add_candidates(core, instruction, selection, per_repeat);
    instruction.set_details(isa::SelectionDetails{per_repeat, period, phase});
    core.issue(instruction);
    return kept;
}

uint64_t gather_by_bits(const TensorRef& dst, const Selection& selection, const VectorArg& bits) {
    Core& core = current_core();
    const uint32_t per_repeat = begin_selection(core, Op::gather_by_bits, selection);
    const ElementType type = selection.src.type;
    const isa::TypeSet words = bits_of(type) == 32 ? isa::kU32 : bits_of(type) == 16 ? isa::kU16 : isa::kU8;
    require_type(core, "GatherMask's src1Pattern, for this src0,", bits.type, words);

    uint64_t kept = 0;
    Instruction instruction(Op::gather_by_bits, Pipe::v);
    add_ub_operand(core, instruction, "dst", dst, type, Role::write, 0).late = true;
    add_result_register(core, instruction, machine::result_register::kGatheredCount, ElementType::uint64, sizeof kept);
    add_candidates(core, instruction, selection, per_repeat);
    Operand& pattern = add_ub_operand(core, instruction, "src1Pattern", *bits.tensor, bits.type, Role::control,
                                      (uint64_t{per_repeat} + 7) / 8);
    isa::add_axes(pattern.footprint, {{selection.repeats, int64_t{bits.repeat_stride} * kBlockBytes}});
    instruction.set_details(isa::SelectionDetails{per_repeat, 1, 0});
    core.issue(instruction);
    read_result_register(core, machine::result_register::kGatheredCount, &kept, sizeof kept);
    return kept;
}

}  // namespace ascrig::api
