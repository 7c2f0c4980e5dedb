// The 950's multi-dimensional DataCopy.
#include <fmt/core.h>

#include "api/copy/lowering.h"

namespace ascrig::api {
namespace {

constexpr const char* kNddmaCopy = "DataCopy (NDDMA)";
constexpr int64_t kLongestNddmaLoop = (1 << 20) - 1;

uint64_t padding_of(Core& core, const char* parameter, int32_t for_all_axes, uint8_t own) {
    if (for_all_axes == NddmaLoops::kPerAxis) return own;
    require_range(core, kNddmaCopy, parameter, for_all_axes, 0, UINT8_MAX);
    return for_all_axes;
}

void check_padding(Core& core, const CopyEnds& ends, const NddmaLoops& loops) {
    if (ends.element_bits != 64 || (!loops.pads_with_nearest && loops.pad_value == 0)) return;
    core.flag(Rule::parameter_range, "DataCopy (NDDMA): a 64-bit type can only be padded with the constant 0",
              "leave isNearestValueMode false and constantValue 0");
}

// Loops whose destination strides ascend must nest. True if they were reported.
bool flag_interleaved_loops(Core& core, const Footprint& destination) {
    int64_t inner_stride = 0;
    auto inner_span = static_cast<int64_t>(destination.run);
    int culprit = -1;
    int64_t culprit_span = 0;
    for (int index = 0; index < destination.rank; ++index) {
        const auto [count, stride] = destination.axes[index];
        if (count == 0 || (count > 1 && stride < inner_stride)) return false;
        if (count == 1) continue;
        if (stride < inner_span && culprit < 0) {
            culprit = index;
            culprit_span = inner_span;
        }
        inner_stride = stride;
        inner_span += static_cast<int64_t>(count - 1) * stride;
    }
    if (culprit < 0) return false;
    const auto element = static_cast<int64_t>(destination.run);
    core.flag(Rule::operand_overlap,
              fmt::format("{}: loopDstStride[{}] is {}, but one step of that loop spans {} elements", kNddmaCopy,
                          culprit, destination.axes[culprit].stride / element, culprit_span / element),
              "loops whose destination strides ascend may not overlap or interleave; count their padding too");
    return true;
}

}  // namespace

void load_nddma(const CopyEnds& ends, const NddmaLoops& loops) {
    Core& core = current_core();
    Instruction instruction(Op::copy_nddma, route_between_gm_and_ub(core, Op::copy_nddma, ends));
    const int64_t element = element_bytes(ends);
    isa::Transfer transfer(element);
    bool has_source = true;
    for (unsigned index = 0; index < loops.rank; ++index) {
        const uint32_t size = loops.sizes[index];
        // A loop of one step never uses its source stride, and kernels leave anything there.
        const auto source_stride = static_cast<int64_t>(loops.source_strides[index]);
        const bool is_in_range = source_stride >= 0 && source_stride <= kLongestGmStride;
        require_range(core, kNddmaCopy, "loopSize", size, 0, kLongestNddmaLoop);
        if (size > 1) require_range(core, kNddmaCopy, "loopSrcStride", source_stride, 0, kLongestGmStride);
        transfer.add({size, loops.destination_strides[index] * element, is_in_range ? source_stride * element : 0});
        has_source &= size != 0;
    }
    add_ends(instruction, ends, transfer);

    Operand& destination = instruction.operands[0];
    destination.alignment = ends.type == ElementType::opaque ? 1 : element;
    isa::NddmaDetails details{.left_padding = {}, .repeats_edges = loops.pads_with_nearest};
    bool is_padded = false;
    for (unsigned index = 0; index < loops.rank && has_source; ++index) {
        const uint64_t left =
            padding_of(core, "the config's loopLpSize", loops.all_left_padding, loops.left_padding[index]);
        const uint64_t right =
            padding_of(core, "the config's loopRpSize", loops.all_right_padding, loops.right_padding[index]);
        details.left_padding[index] = left;
        is_padded |= left + right != 0;
        uint64_t& count = destination.footprint.axes[index].count;
        count += left + right;
        if (count > 1)
            require_range(core, kNddmaCopy, "loopDstStride", loops.destination_strides[index], 0, kLongestNddmaLoop);
    }
    if (is_padded) check_padding(core, ends, loops);
    expect_distinct_runs(core, instruction, core.is_checked() && flag_interleaved_loops(core, destination.footprint));
    instruction.scalar = loops.pad_value;
    instruction.set_details(details);
    core.issue(instruction);
}

void invalidate_nddma_cache() {
    Core& core = current_core();
    require_feature(core, core.architecture().has_nddma, "NdDmaDci");
    Instruction instruction(Op::invalidate_nddma_cache, Pipe::mte2);
    core.issue(instruction);
}

}  // namespace ascrig::api
