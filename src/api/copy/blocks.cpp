// DataCopy in whole blocks, and Copy.
#include <fmt/core.h>

#include "api/copy/lowering.h"
#include "api/elementwise/overlap.h"
#include "api/lanes.h"
#include "api/load/lowering.h"
#include "isa/lanes.h"

namespace ascrig::api {
namespace {

constexpr int64_t kLongestRepeatStride = 4095;

[[gnu::always_inline]] inline void copy_blocks(Core& core, const CopyEnds& ends, isa::Transfer& transfer) {
    Instruction instruction(Op::copy, route(core, Op::copy, ends));
    add_mode_loops(core, ends, transfer);
    add_ends(instruction, ends, transfer);
    issue_copy(core, instruction);
}

[[gnu::cold, gnu::noinline]] void flag_rounding(Core& core, const CopyEnds& ends, uint32_t count,
                                                uint64_t copied_bytes) {
    core.flag(Rule::count_rounded,
              fmt::format("DataCopy: count is {}, which is no whole number of 32-byte blocks, so only {} elements move",
                          count, copied_bytes * 8 / ends.element_bits),
              "round the count up if both tensors have room, or use DataCopyPad");
}

// In counter mode, Copy takes the mask as the elements of each repeat, however many blocks they fill.
void copy_counted_repeats(Core& core, const VectorArg& destination, const VectorArg& source, uint64_t repeat_bytes,
                          uint64_t repeats) {
    require_memory(core, "Copy", "dst", *destination.tensor, Memory::ub);
    require_memory(core, "Copy", "src", *source.tensor, Memory::ub);
    const auto in_bytes = [](uint32_t blocks) { return int64_t{blocks} * kBlockBytes; };
    const auto issue = [&](uint64_t first_block, uint64_t blocks, uint64_t run) {
        const TensorRef to = destination.tensor->advanced(first_block * in_bytes(destination.block_stride));
        const TensorRef from = source.tensor->advanced(first_block * in_bytes(source.block_stride));
        Instruction instruction(Op::copy_lanes, Pipe::v);
        add_ends(instruction, {&to, &from, source.type, bits_of(source.type)},
                 isa::Transfer(run, {{blocks, in_bytes(destination.block_stride), in_bytes(source.block_stride)},
                                     {repeats, in_bytes(destination.repeat_stride), in_bytes(source.repeat_stride)}}));
        expect_distinct_runs(core, instruction, true);
        core.issue(instruction);
    };
    if (destination.block_stride == 1 && source.block_stride == 1) return issue(0, 1, repeat_bytes);
    issue(0, repeat_bytes / kBlockBytes, kBlockBytes);
    if (repeat_bytes % kBlockBytes != 0) issue(repeat_bytes / kBlockBytes, 1, repeat_bytes % kBlockBytes);
}

}  // namespace

uint64_t counted_bytes(Core& core, const CopyEnds& ends, uint32_t count) {
    const uint64_t bits = uint64_t{count} * ends.element_bits;
    const uint64_t bytes = bits / isa::kBlockBits * kBlockBytes;
    if (bits % isa::kBlockBits != 0 && core.is_checked()) flag_rounding(core, ends, count, bytes);
    return bytes;
}

isa::Transfer block_transfer(Core& core, const Bursts& bursts) {
    expect_range(core, "DataCopy", "blockCount", bursts.count, 0, kMostBursts);
    isa::Transfer transfer(uint64_t{bursts.length} * kBlockBytes);
    if (bursts.count != 1) {
        transfer.add({bursts.count, (bursts.length + bursts.destination_gap) * kBlockBytes,
                      (bursts.length + bursts.source_gap) * kBlockBytes});
    }
    return transfer;
}

void copy_elements(const CopyEnds& ends, uint32_t count) {
    Core& core = current_core();
    isa::Transfer transfer(counted_bytes(core, ends, count));
    if (is_table(ends.destination->memory)) return load_table(core, ends, transfer.run);
    copy_blocks(core, ends, transfer);
}

void copy_bursts(const CopyEnds& ends, const Bursts& bursts) {
    Core& core = current_core();
    if (is_table(ends.destination->memory)) return load_table(core, ends, bursts);
    isa::Transfer transfer = block_transfer(core, bursts);
    copy_blocks(core, ends, transfer);
}

void copy_lanes(const VectorArg& destination, const VectorArg& source, const LaneSpec& spec) {
    Core& core = current_core();
    const bool is_counted = spec.form == LaneSpec::Form::count;
    if (is_counted) require_feature(core, core.architecture().has_register_api, "Copy with a count");
    require_type(core, Op::copy_lanes, source.type);
    expect_range(core, "Copy", "dstRepeatSize", destination.repeat_stride, 0, kLongestRepeatStride);
    expect_range(core, "Copy", "srcRepeatSize", source.repeat_stride, 0, kLongestRepeatStride);

    // Two 4-bit elements move as one lane.
    const unsigned lane_bits = std::max(bits_of(source.type), 8U);
    LaneSpec lanes = spec;
    if (is_counted && bits_of(source.type) < lane_bits) lanes.count = (spec.count + 1) / 2;
    Instruction instruction(Op::copy_lanes, Pipe::v);
    set_lanes(core, instruction, lanes, lane_bits);
    if (core.registers.mask.counts) {
        return copy_counted_repeats(core, destination, source, instruction.lanes.count * lane_bits / 8, spec.repeats);
    }
    const auto add = [&](const char* name, const VectorArg& arg, Role role) {
        add_lane_operand(core, instruction, name, *arg.tensor, arg.type, role, lane_bits,
                         int64_t{arg.block_stride} * kBlockBytes, int64_t{arg.repeat_stride} * kBlockBytes);
    };
    add("dst", destination, Role::write);
    add("src", source, Role::read);
    if (core.is_checked()) elementwise::check_overlap(core, instruction, {});
    core.issue(instruction);
}

}  // namespace ascrig::api
