#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "api/shuffle/operands.h"
#include "ascrig/api/shuffles.h"
#include "isa/shuffles.h"

namespace ascrig::api {
namespace {

constexpr uint32_t kSquareSide = 16;
constexpr int64_t kLongestImageAxis = 4095;

using BlockList = std::array<TensorRef, kBlockListLength>;
static_assert(kBlockListLength == isa::BlockListDetails::kLength);

void transpose_planes(Core& core, const TensorRef& dst, const TensorRef& src, const TensorRef& scratch,
                      ElementType type, const ImageLayout& layout) {
    require_type(core, Op::transpose_planes, type);
    const uint32_t element_bytes = std::max(bits_of(type) / 8, 1U);
    const uint32_t pixels = layout.height * layout.width;
    expect_range(core, "Transpose", "cSize", layout.channels, 0, kLongestImageAxis);
    require_range(core, "Transpose", "hSize * wSize", pixels, 0, kLongestImageAxis);
    if (pixels * element_bytes % kBlockBytes != 0) {
        core.flag(Rule::parameter_range,
                  fmt::format("Transpose: hSize * wSize is {} elements, not a whole number of 32-byte blocks", pixels),
                  fmt::format("pad it to a multiple of {}", kBlockBytes / element_bytes));
    }

    const bool to_last = layout.change == ImageLayout::Change::to_channels_last;
    const uint64_t bytes = uint64_t{layout.images} * layout.channels * pixels * element_bytes;
    Instruction instruction(Op::transpose_planes, Pipe::v);
    const Operand& destination = add_ub_operand(core, instruction, "dst", dst, type, Role::write, bytes);
    const Operand& source = add_ub_operand(core, instruction, "src", src, type, Role::read, bytes);
    expect_disjoint(core, instruction, destination, source);
    if (bytes != 0) {
        const uint64_t tile_bytes = (element_bytes == 1 ? 2 : 1) * kSquareSide * kBlockBytes;
        const uint64_t tiles = to_last ? layout.channels + 2 : 2 * layout.channels + 1;
        add_scratch(core, instruction, scratch, ElementType::uint8, tiles * tile_bytes);
    }
    instruction.set_details(to_last ? isa::PlaneDetails{layout.images, layout.channels, pixels}
                                    : isa::PlaneDetails{layout.images, pixels, layout.channels});
    core.issue(instruction);
}

// Appends a late operand that starts at the list's lowest block.
isa::BlockListDetails::Side add_block_list(Core& core, Instruction& instruction, const char* name, Role role,
                                           const BlockList& blocks, const BlockTranspose& call,
                                           const BlockTranspose::Side& side) {
    // Outside any memory, with room left for the repeats to be added.
    constexpr uint64_t kFarOffset = uint64_t{1} << 31;
    TensorRef lowest = *std::ranges::min_element(blocks, {}, &TensorRef::address);
    bool one_tensor = true;
    for (const TensorRef& block : blocks) {
        require_memory(core, "TransDataTo5HD", name, block, Memory::ub);
        one_tensor &= block.origin == lowest.origin;
    }
    if (!one_tensor) lowest = tensor_at(Memory::ub, reinterpret_cast<uint64_t>(lowest.address));

    const uint32_t run = bits_of(call.type) == 8 ? kBlockBytes / 2 : kBlockBytes;
    add_ub_operand(core, instruction, name, lowest, call.type, role, run).late = true;

    isa::BlockListDetails::Side details;
    details.repeat_stride = side.repeat_stride * kBlockBytes;
    // A single repeat starts one stride on, as the documents warn.
    const uint32_t shift = (call.repeats == 1 ? details.repeat_stride : 0) + (side.high_half ? kBlockBytes - run : 0);
    for (size_t index = 0; index < blocks.size(); ++index) {
        details.offsets[index] = std::min<uint64_t>(blocks[index].address - lowest.address, kFarOffset) + shift;
    }
    return details;
}

Instruction lower_block_transpose(Core& core, const BlockList& dst, const BlockList& src, const BlockTranspose& call) {
    require_type(core, Op::transpose_blocks, call.type);
    Instruction instruction(Op::transpose_blocks, Pipe::v);
    instruction.set_details(
        isa::BlockListDetails{{add_block_list(core, instruction, "dstList", Role::write, dst, call, call.dst),
                               add_block_list(core, instruction, "srcList", Role::read, src, call, call.src)},
                              call.repeats});
    return instruction;
}

BlockList blocks_at(const void* addresses) {
    std::array<uint64_t, kBlockListLength> list;
    std::memcpy(list.data(), addresses, sizeof list);
    BlockList blocks;
    std::ranges::transform(list, blocks.begin(), [](uint64_t address) { return tensor_at(Memory::ub, address); });
    return blocks;
}

void issue_weave(Op op, const TensorRef& dst0, const TensorRef& dst1, const TensorRef& src0, const TensorRef* src1,
                 ElementType type, int64_t count) {
    Core& core = current_core();
    require_type(core, op, type);
    const char* api_name = isa::describe(op).api_name;
    const char* parameter = src1 != nullptr ? "count" : "srcCount";
    require_range(core, api_name, parameter, count, 0, INT32_MAX);
    if (count % 2 != 0) {
        core.stop(Rule::parameter_range, fmt::format("{}: {} is {}, and must be even", api_name, parameter, count));
    }
    const uint64_t source_bytes = count * bits_of(type) / 8;
    const uint64_t result_bytes = src1 != nullptr ? source_bytes : source_bytes / 2;
    Instruction instruction(op, Pipe::v);
    add_ub_operand(core, instruction, "dst0", dst0, type, Role::write, result_bytes);
    add_ub_operand(core, instruction, "dst1", dst1, type, Role::write, result_bytes);
    add_ub_operand(core, instruction, src1 != nullptr ? "src0" : "src", src0, type, Role::read, source_bytes);
    if (src1 != nullptr) add_ub_operand(core, instruction, "src1", *src1, type, Role::read, source_bytes);
    for (const Operand* source = instruction.begin() + 2; source != instruction.end(); ++source) {
        expect_disjoint(core, instruction, instruction.operands[0], *source);
        expect_disjoint(core, instruction, instruction.operands[1], *source);
    }
    core.issue(instruction);
}

}  // namespace

void transpose_square(const TensorRef& dst, const TensorRef& src, ElementType type) {
    constexpr uint64_t kBytes = kSquareSide * kBlockBytes;
    Core& core = current_core();
    require_type(core, Op::transpose_square, type);
    Instruction instruction(Op::transpose_square, Pipe::v);
    const Operand& destination = add_ub_operand(core, instruction, "dst", dst, type, Role::write, kBytes);
    const Operand& source = add_ub_operand(core, instruction, "src", src, type, Role::read, kBytes);
    if (dst.address != src.address) expect_disjoint(core, instruction, destination, source);
    core.issue(instruction);
}

void transpose_images(const TensorRef& dst, const TensorRef& src, const TensorRef& scratch, ElementType type,
                      const ImageLayout& layout) {
    Core& core = current_core();
    switch (layout.change) {
        case ImageLayout::Change::none: return;
        case ImageLayout::Change::square:
            if (!core.architecture().has_register_api) {
                require_type(core, "Transpose with TRANSPOSE_ND2ND_B16", type, isa::kU16);
            }
            expect_range(core, "Transpose", "hSize", layout.height, kSquareSide, kSquareSide);
            expect_range(core, "Transpose", "wSize", layout.width, kSquareSide, kSquareSide);
            return transpose_square(dst, src, type);
        case ImageLayout::Change::to_channels_last:
        case ImageLayout::Change::to_channels_first: return transpose_planes(core, dst, src, scratch, type, layout);
        case ImageLayout::Change::unsupported:
            core.stop(Rule::parameter_range, "Transpose: no chip supports this transposeType in TransposeParamsExt",
                      "use TRANSPOSE_ND2ND_B16, TRANSPOSE_NCHW2NHWC or TRANSPOSE_NHWC2NCHW");
    }
}

void transpose_blocks_of_tensors(const TensorRef* const* dst, const TensorRef* const* src, const BlockTranspose& call) {
    const auto blocks_of = [](const TensorRef* const* tensors) {
        BlockList blocks;
        for (TensorRef& block : blocks) block = **tensors++;
        return blocks;
    };
    Core& core = current_core();
    Instruction instruction = lower_block_transpose(core, blocks_of(dst), blocks_of(src), call);
    core.issue(instruction);
}

void transpose_blocks_at(const uint64_t* dst, const uint64_t* src, const BlockTranspose& call) {
    Core& core = current_core();
    Instruction instruction = lower_block_transpose(core, blocks_at(dst), blocks_at(src), call);
    core.issue(instruction);
}

void transpose_blocks_listed_in(const TensorRef& dst, const TensorRef& src, const BlockTranspose& call) {
    constexpr uint64_t kListBytes = kBlockListLength * sizeof(uint64_t);
    Core& core = current_core();
    // Earlier instructions may be what writes the lists.
    core.finish(Pipe::v);
    Instruction instruction = lower_block_transpose(core, blocks_at(core.peek(dst, kListBytes, "TransDataTo5HD")),
                                                    blocks_at(core.peek(src, kListBytes, "TransDataTo5HD")), call);
    add_ub_operand(core, instruction, "dst", dst, ElementType::uint64, Role::control, kListBytes);
    add_ub_operand(core, instruction, "src", src, ElementType::uint64, Role::control, kListBytes);
    core.issue(instruction);
}

void interleave(const TensorRef& dst0, const TensorRef& dst1, const TensorRef& src0, const TensorRef& src1,
                ElementType type, int64_t count) {
    issue_weave(Op::interleave, dst0, dst1, src0, &src1, type, count);
}

void deinterleave(const TensorRef& dst0, const TensorRef& dst1, const TensorRef& src0, const TensorRef* src1,
                  ElementType type, int64_t count) {
    issue_weave(Op::deinterleave, dst0, dst1, src0, src1, type, count);
}

}  // namespace ascrig::api
