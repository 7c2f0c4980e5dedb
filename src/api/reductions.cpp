#include "isa/reductions.h"

#include <fmt/core.h>

#include <bit>

#include "api/copy/lowering.h"
#include "api/shuffle/operands.h"
#include "isa/footprints.h"

namespace ascrig::api {
namespace {

using isa::ReductionDetails;
using isa::SumOrder;
namespace result_register = machine::result_register;

constexpr isa::TypeSet kFloats = isa::kF16 | isa::kF32;

Op operation_of(Fold fold, FoldGroup group) {
    static constexpr Op kBlocks[] = {Op::sum_blocks, Op::max_blocks, Op::min_blocks};
    static constexpr Op kRepeats[] = {Op::sum_repeats, Op::max_repeats, Op::min_repeats};
    if (group == FoldGroup::pair) return Op::sum_pairs;
    return (group == FoldGroup::block ? kBlocks : kRepeats)[static_cast<unsigned>(fold)];
}

// Sums of 16-bit integers are widened.
ElementType result_type(Fold fold, ElementType source) {
    if (fold != Fold::sum) return source;
    if (source == ElementType::int16) return ElementType::int32;
    return source == ElementType::uint16 ? ElementType::uint32 : source;
}

uint32_t result_bytes(ElementType type, ExtremeLayout layout) {
    if (layout == ExtremeLayout::index) return sizeof(uint32_t);
    return (layout == ExtremeLayout::value ? 1 : 2) * bits_of(type) / 8;
}

// A mask of no lanes makes the call do nothing.
void set_reduced_lanes(Core& core, Instruction& instruction, const LaneSpec& spec, ElementType type) {
    set_lanes(core, instruction, spec, bits_of(type));
    Lanes& lanes = instruction.lanes;
    if (isa::find_in_mask(lanes, 0, true) == lanes.per_repeat) lanes.count = 0;
}

// Returns its place among the operands.
uint8_t add_source(Core& core, Instruction& instruction, const TensorRef& src, ElementType type, int64_t block_stride,
                   int64_t repeat_stride) {
    const char* api_name = isa::describe(instruction.op).api_name;
    require_range(core, api_name, "srcBlkStride", block_stride, 0, UINT16_MAX);
    require_range(core, api_name, "srcRepStride", repeat_stride, 0, UINT16_MAX);
    add_lane_operand(core, instruction, "src", src, type, Role::read, bits_of(type), block_stride * kBlockBytes,
                     repeat_stride * kBlockBytes);
    return instruction.operand_count - 1;
}

// Only the chips that reduce in hardware keep the extreme, and its index, in a register.
bool keeps_extreme(const Core& core) { return !core.architecture().has_register_api; }

void add_extreme_register(Core& core, Instruction& instruction, ReductionDetails& details, ElementType type) {
    if (!keeps_extreme(core) || instruction.lanes.count == 0) return;
    details.result_register = instruction.operand_count;
    add_result_register(core, instruction, result_register::kReducedExtreme, type,
                        result_bytes(type, ExtremeLayout::value_index));
}

// One run for each group that has an active lane. Where they form no grid, exec lists them.
void place_results(Operand& dst, const Lanes& lanes, const ReductionDetails& details) {
    if (lanes.count == 0) {
        dst.footprint.run = 0;
        return;
    }
    const uint32_t group_lanes = details.groups.lanes_per_group;
    const uint64_t repeats = isa::repeat_count(lanes);
    const uint64_t first = isa::active_groups(lanes, 0, group_lanes);
    const uint64_t last = lanes.masked ? first : isa::active_groups(lanes, repeats - 1, group_lanes);
    const uint64_t leading = std::countr_one(first);
    const auto size = static_cast<int64_t>(dst.footprint.run);
    if (!lanes.masked && details.dst_repeat_stride == size * (lanes.per_repeat / group_lanes)) {
        isa::add_axes(dst.footprint, {{ceil_div(lanes.count, group_lanes), size}});
    } else if (first == last && (first & (first + 1)) == 0) {
        isa::add_axes(dst.footprint, {{leading, size}, {repeats, details.dst_repeat_stride}});
    } else {
        dst.late = true;
    }
}

// dst may reuse src, as long as no repeat's results land on lanes that a later repeat has yet to read.
void expect_no_feedback(Core& core, const Instruction& instruction, const ReductionDetails& details,
                        int64_t src_repeat_stride) {
    const Lanes& lanes = instruction.lanes;
    const Footprint& source = instruction.operands[details.source].footprint;
    const auto repeats = static_cast<int64_t>(isa::repeat_count(lanes));
    const int64_t distance = isa::distance(source.base, instruction.operands[0].footprint.base);
    const bool blocks_abut = source.layout == Layout::contiguous || source.block_stride == kBlockBytes;
    const bool may_meet = distance + repeats * details.dst_repeat_stride >= 0 && distance < repeats * src_repeat_stride;
    if (!may_meet || !blocks_abut || src_repeat_stride == 0 || repeats > UINT16_MAX) return;
    for (int64_t repeat = 0; repeat + 1 < repeats; ++repeat) {
        const int64_t offset = distance + repeat * details.dst_repeat_stride;
        const int64_t reader = offset / src_repeat_stride;
        const uint64_t lane = offset % src_repeat_stride * 8 / source.lane_bits;
        if (reader > repeat && lane < lanes.per_repeat && reader * lanes.per_repeat + lane < lanes.count &&
            isa::is_active(lanes, lane)) {
            return core.flag(Rule::operand_overlap,
                             fmt::format("{}: repeat {} writes its result where repeat {} has yet to read src",
                                         isa::describe(instruction.op).api_name, repeat, reader),
                             "give dst a buffer of its own, or the address of src");
        }
    }
}

SumOrder sum_order(const Core& core, const LaneSpec& spec, const Lanes& lanes, ElementType type) {
    constexpr uint64_t kMostStackedRepeats = 4;
    const bool counted = spec.form == LaneSpec::Form::count;
    if (!core.architecture().has_register_api) return counted ? SumOrder::sequence : SumOrder::tree;
    const bool few_repeats = lanes.count >= lanes.per_repeat && lanes.count <= kMostStackedRepeats * lanes.per_repeat;
    const bool stacks = bits_of(type) == 64 || (few_repeats && (counted || core.registers.mask.counts));
    return stacks ? SumOrder::stacked : SumOrder::tree;
}

// What the documents ask of sharedTmpBuffer: room for each repeat's result, and for an index, for every later round's.
uint64_t scratch_bytes(const Core& core, const WholeReduction& call, const Lanes& lanes, SumOrder order) {
    const bool uses_it = call.fold == Fold::sum ? order == SumOrder::tree : !core.architecture().has_register_api;
    if (!uses_it || lanes.count == 0) return 0;
    const uint64_t size = bits_of(call.type) / 8;
    const uint64_t repeats = std::max<uint64_t>(lanes.count / lanes.per_repeat, 1);
    if (call.fold == Fold::sum) return whole_blocks(repeats * size);
    uint64_t elements = 2 * repeats;
    uint64_t bytes = whole_blocks(elements * size);
    if (!call.with_index) return bytes;
    do {
        elements = 2 * ceil_div(elements, lanes.per_repeat);
        bytes += whole_blocks(elements * size);
    } while (elements > 2);
    return bytes;
}

ReductionDetails begin_details(const Core& core, Fold fold, ElementType type, uint64_t lanes_per_group) {
    const bool saturates = type == ElementType::float16 && core.registers.conversion.float_arithmetic_saturates();
    return {.groups = {lanes_per_group}, .fold = fold, .saturates = saturates};
}

}  // namespace

void reduce_groups(const GroupReduction& call, const LaneSpec& spec) {
    Core& core = current_core();
    const Op op = operation_of(call.fold, call.group);
    const char* api_name = isa::describe(op).api_name;
    require_type(core, op, call.src_type);
    if (const ElementType wanted = result_type(call.fold, call.src_type); call.dst_type != wanted) {
        core.stop(Rule::chip_lacks_type, fmt::format("{}: dst is {}, and must be {} for a src of {}", api_name,
                                                     name_of(call.dst_type), name_of(wanted), name_of(call.src_type)));
    }
    require_range(core, api_name, "dstRepStride", call.dst_repeat_stride, 0, UINT16_MAX);

    Instruction instruction(op, Pipe::v);
    const Lanes& lanes = instruction.lanes;
    set_reduced_lanes(core, instruction, spec, call.src_type);
    const bool counts = core.registers.mask.counts;
    if (!counts) expect_range(core, api_name, "repeatTime", spec.repeats, 0, UINT8_MAX);

    const bool by_repeat = call.group == FoldGroup::repeat;
    const uint32_t groups = by_repeat ? 1 : call.group == FoldGroup::block ? kBlocksPerRepeat : lanes.per_repeat / 2;
    ReductionDetails details = begin_details(core, call.fold, call.src_type, lanes.per_repeat / groups);
    if (call.fold != Fold::sum) details.layout = call.layout;
    const uint32_t size = result_bytes(call.dst_type, details.layout);
    details.dst_repeat_stride = int64_t{call.dst_repeat_stride} * groups * size;

    Operand& dst = add_ub_operand(core, instruction, "dst", *call.dst, call.dst_type, Role::write, size);
    dst.alignment = std::min(groups * size, kBlockBytes);
    place_results(dst, lanes, details);
    details.source =
        add_source(core, instruction, *call.src, call.src_type, call.src_block_stride, call.src_repeat_stride);
    if (by_repeat && call.fold != Fold::sum) add_extreme_register(core, instruction, details, call.src_type);
    // The register API stores whole registers, so groups that the mask leaves out get the fold's identity.
    const uint32_t group_lanes = details.groups.lanes_per_group;
    if (core.architecture().has_register_api && !counts && lanes.count != 0 &&
        isa::active_groups(lanes, 0, group_lanes) != isa::all_groups(lanes, group_lanes)) {
        details.idle_results = instruction.operand_count;
        Operand& idle = instruction.add("dst", *call.dst, call.dst_type, Role::write, size);
        idle.alignment = 1;
        idle.late = true;
    }
    if (core.is_checked())
        expect_no_feedback(core, instruction, details, int64_t{call.src_repeat_stride} * kBlockBytes);
    instruction.set_details(details);
    core.issue(instruction);
}

void reduce_all(const WholeReduction& call, const LaneSpec& given) {
    static constexpr Op kOps[] = {Op::sum_all, Op::max_all, Op::min_all};
    Core& core = current_core();
    const Op op = kOps[static_cast<unsigned>(call.fold)];
    require_form(core, op, call.type, given, isa::k16And32Bits);
    // Where the call is built on the register API, isSetMask has no effect.
    LaneSpec spec = given;
    spec.sets_mask |= core.architecture().has_register_api;

    Instruction instruction(op, Pipe::v);
    const Lanes& lanes = instruction.lanes;
    set_reduced_lanes(core, instruction, spec, call.type);
    ReductionDetails details = begin_details(core, call.fold, call.type, std::max<uint64_t>(lanes.count, 1));
    details.order = sum_order(core, spec, lanes, call.type);
    if (call.with_index) details.layout = ExtremeLayout::value_index;

    const uint32_t size = result_bytes(call.type, details.layout);
    add_ub_operand(core, instruction, "dst", *call.dst, call.type, Role::write, lanes.count == 0 ? 0 : size).alignment =
        size;
    details.source = add_source(core, instruction, *call.src, call.type, 1, call.src_repeat_stride);
    if (const uint64_t bytes = scratch_bytes(core, call, lanes, details.order); bytes != 0) {
        details.scratch = instruction.operand_count;
        add_scratch(core, instruction, *call.scratch, call.type, bytes);
    }
    if (call.fold != Fold::sum) {
        add_extreme_register(core, instruction, details, call.type);
    } else if (spec.form == LaneSpec::Form::count && lanes.count != 0) {
        details.result_register = instruction.operand_count;
        add_result_register(core, instruction, result_register::kReducedSum, call.type, size);
    }
    instruction.set_details(details);
    core.issue(instruction);
}

void read_reduced_sum(ElementType type, void* sum) {
    Core& core = current_core();
    require_type(core, "GetAccVal (GetReduceRepeatSumSpr)", type, kFloats);
    read_result_register(core, result_register::kReducedSum, sum, bits_of(type) / 8);
}

void read_reduced_extreme(ElementType type, void* value, void* index) {
    constexpr const char* kName = "GetReduceMaxMinCount (GetReduceRepeatMaxMinSpr)";
    Core& core = current_core();
    require_feature(core, keeps_extreme(core), kName);
    require_type(core, kName, type, kFloats);
    const uint32_t size = bits_of(type) / 8;
    read_result_register(core, result_register::kReducedExtreme, value, size);
    read_result_register(core, result_register::kReducedExtreme + size, index, size);
}

}  // namespace ascrig::api
