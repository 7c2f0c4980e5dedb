// DataCopyPad, and the registers that it reads.
#include <fmt/core.h>

#include <bit>

#include "api/copy/lowering.h"
#include "isa/lanes.h"

namespace ascrig::api {
namespace {

constexpr const char* kDataCopyPad = "DataCopyPad";
constexpr int64_t kLongestBurst = (1 << 21) - 1;
constexpr int64_t kLongestLoop = (1 << 21) - 1;

void check_bursts(Core& core, const CopyEnds& ends, const Bursts& bursts, bool compact) {
    const bool has_modes = core.architecture().has_copy_modes;
    require_feature(core, has_modes || !compact, "DataCopyPad in compact mode");
    expect_range(core, kDataCopyPad, "blockCount", bursts.count, 0, kMostBursts);
    expect_range(core, kDataCopyPad, "blockLen", bursts.length, 0, kLongestBurst);
    if (ends.type != ElementType::opaque && (bursts.length & (element_bytes(ends) - 1)) != 0 && core.is_checked()) {
        core.flag(Rule::parameter_range,
                  fmt::format("DataCopyPad: blockLen is {}, which is no whole number of {}", bursts.length,
                              name_of(ends.type)),
                  "blockLen counts bytes: multiply the elements by sizeof(T)");
    }
    if (bursts.count <= 1) return;
    const bool loads = ends.source->memory == Memory::gm;
    require_range(core, kDataCopyPad, loads ? "srcStride" : "dstStride",
                  loads ? bursts.source_gap : bursts.destination_gap, has_modes && loads ? -int64_t{bursts.length} : 0,
                  has_modes ? kLongestGmStride : UINT32_MAX);
    if (compact) return;
    require_range(core, kDataCopyPad, loads ? "dstStride" : "srcStride",
                  loads ? bursts.destination_gap : bursts.source_gap, 0, has_modes ? UINT16_MAX : UINT32_MAX);
}

// `ub_bytes` is what one burst takes up in UB.
isa::Transfer padded_transfer(Core& core, const CopyEnds& ends, const Bursts& bursts, uint64_t ub_bytes, bool compact) {
    isa::Transfer transfer(bursts.count == 0 ? 0 : bursts.length);
    if (bursts.count > 1) {
        const auto in_ub = [&](int64_t gap) {
            return compact ? int64_t{bursts.length} : static_cast<int64_t>(ub_bytes) + gap * kBlockBytes;
        };
        if (ends.source->memory == Memory::gm) {
            transfer.add({bursts.count, in_ub(bursts.destination_gap), bursts.length + bursts.source_gap});
        } else {
            transfer.add({bursts.count, bursts.length + bursts.destination_gap, in_ub(bursts.source_gap)});
        }
    }
    add_mode_loops(core, ends, transfer);
    return transfer;
}

void check_padding(Core& core, const CopyEnds& ends, const Padding& padding) {
    const int64_t per_block = isa::kBlockBits / ends.element_bits;
    expect_range(core, kDataCopyPad, "leftPadding", padding.left, 0, per_block);
    expect_range(core, kDataCopyPad, "rightPadding", padding.right, 0, per_block);
    if (ends.element_bits == 64 && padding.has_value && padding.value != 0) {
        core.flag(Rule::parameter_range, "DataCopyPad: paddingValue must be 0 for a 64-bit type",
                  "copy the tensor as pairs of 32-bit elements, or write the padding with Duplicate");
    }
}

}  // namespace

void load_padded(const CopyEnds& ends, const Bursts& bursts, const Padding& padding, bool compact) {
    Core& core = current_core();
    const bool into_l1 = ends.destination->memory == Memory::l1;
    require_feature(core, !into_l1 || core.architecture().has_copy_modes, "DataCopyPad from GM to L1");
    Instruction instruction(
        Op::copy_pad, into_l1 ? route(core, Op::copy_pad, ends) : route_between_gm_and_ub(core, Op::copy_pad, ends));
    check_bursts(core, ends, bursts, compact);
    const bool has_pads = !compact && (padding.left != 0 || padding.right != 0);
    if (has_pads || padding.has_value)
        check_padding(core, ends, compact ? Padding{padding.has_value, 0, 0, padding.value} : padding);

    const uint64_t left = has_pads ? uint64_t{padding.left} * ends.element_bits / 8 : 0;
    const uint64_t right = has_pads ? uint64_t{padding.right} * ends.element_bits / 8 : 0;
    const uint64_t data_end = compact ? uint64_t{bursts.count} * bursts.length : left + bursts.length;
    const uint64_t row_end = whole_blocks(data_end + right);
    const isa::Transfer transfer = padded_transfer(core, ends, bursts, row_end, compact);
    add_ends(instruction, ends, transfer);
    if (transfer.run == 0 || (left == 0 && row_end == data_end)) return issue_copy(core, instruction);

    // docs/copies.md has these rules as a table.
    const std::optional<uint64_t> value = padding.has_value ? padding.value : core.registers.copy.pad_value;
    const uint32_t filler_bytes = element_bytes(ends);
    const bool can_fill = std::has_single_bit(filler_bytes) && filler_bytes <= sizeof(uint64_t);
    const bool uses_value = value && (has_pads || core.architecture().has_copy_modes);
    const bool repeats_first = !uses_value && !has_pads && !compact && bursts.length >= filler_bytes;
    const Role role = can_fill && (uses_value || repeats_first) ? Role::write : Role::scratch;
    instruction.scalar = uses_value ? *value : 0;

    if (left != 0) {
        Operand& data = instruction.operands[0];
        data.footprint.base = ends.destination->advanced(left).address;
        data.alignment = 1;
        add_padding(instruction, "dst", ends, transfer, 0, left, role);
    }
    if (row_end != data_end) {
        isa::Transfer loops(0);
        if (compact) add_mode_loops(core, ends, loops);
        add_padding(instruction, "dst", ends, compact ? loops : transfer, data_end, row_end - data_end, role);
    }
    issue_copy(core, instruction, {.filler_bytes = static_cast<uint8_t>(filler_bytes), .repeats_first = repeats_first});
}

void store_padded(const CopyEnds& ends, const Bursts& bursts, bool compact) {
    Core& core = current_core();
    Instruction instruction(Op::copy_pad, route_between_gm_and_ub(core, Op::copy_pad, ends));
    check_bursts(core, ends, bursts, compact);
    add_ends(instruction, ends, padded_transfer(core, ends, bursts, whole_blocks(bursts.length), compact));
    issue_copy(core, instruction);
}

void set_pad_value(ElementType type, uint64_t value) {
    Core& core = current_core();
    require_type(core, "SetPadValue", type, isa::describe(Op::copy_pad).types[core.architecture().index]);
    core.registers.copy.pad_value = value;
}

void set_copy_loops(bool into_ub, const CopyLoop& inner, const CopyLoop& outer) {
    Core& core = current_core();
    require_feature(core, core.architecture().has_copy_modes, "loop mode (SetLoopModePara)");
    constexpr const char* kApi = "SetLoopModePara";
    constexpr const char* kFields[2][3] = {{"loop1Size", "loop1SrcStride", "loop1DstStride"},
                                           {"loop2Size", "loop2SrcStride", "loop2DstStride"}};
    for (unsigned level = 0; level < 2; ++level) {
        const CopyLoop& loop = level == 0 ? inner : outer;
        require_range(core, kApi, kFields[level][0], static_cast<int64_t>(loop.count), 0, kLongestLoop);
        if (loop.count > 1) {
            const char* ub_field = kFields[level][into_ub ? 2 : 1];
            const auto ub_stride = static_cast<int64_t>(into_ub ? loop.destination_stride : loop.source_stride);
            const auto gm_stride = static_cast<int64_t>(into_ub ? loop.source_stride : loop.destination_stride);
            require_range(core, kApi, ub_field, ub_stride, 0, kLongestLoop);
            require_range(core, kApi, kFields[level][into_ub ? 1 : 2], gm_stride, 0, kLongestGmStride);
            if (ub_stride % kBlockBytes != 0) {
                core.flag(Rule::misaligned,
                          fmt::format("{}: {} is {}, and a stride in UB must be a multiple of 32 bytes", kApi, ub_field,
                                      ub_stride));
            }
        }
        machine::CopyRegisters& modes = core.registers.copy;
        (into_ub ? modes.loops_in : modes.loops_out)[level] = {loop.count, loop.source_stride, loop.destination_stride};
    }
}

}  // namespace ascrig::api
