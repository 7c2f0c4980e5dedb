#include "ascrig/api/broadcast.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "api/copy/lowering.h"
#include "api/layers/scratch.h"
#include "api/shuffle/operands.h"
#include "ascrig/launch.h"

namespace ascrig::api {
namespace {

constexpr const char* kBroadcast = "Broadcast";

// More than any memory holds, so that the machine refuses the footprint, yet safe to multiply by a size.
constexpr uint64_t kTooManyBytes = uint64_t{1} << 31;

using Shape = std::span<const uint32_t>;

std::string text_of(Shape shape) { return fmt::format("[{}]", fmt::join(shape, ", ")); }

uint64_t bytes_of(Shape shape, uint64_t element) {
    for (const uint32_t size : shape) element = std::min(element * size, kTooManyBytes);
    return element;
}

void require_broadcastable(Core& core, const char* api_name, Shape destination, Shape source) {
    for (size_t axis = 0; axis < destination.size(); ++axis) {
        if (source[axis] == 1 || source[axis] == destination[axis]) continue;
        core.stop(Rule::parameter_range,
                  fmt::format("{}: srcShape {} does not broadcast to dstShape {}", api_name, text_of(source),
                              text_of(destination)),
                  "each size of srcShape must be 1 or equal that of dstShape");
    }
}

void require_constant_rank(Core& core, const char* api_name, int32_t constant_rank, uint32_t rank) {
    if (constant_rank == -1 || constant_rank == static_cast<int64_t>(rank)) return;
    core.stop(Rule::parameter_range,
              fmt::format("{}: constRank is {}, but the rank is {}", api_name, constant_rank, rank));
}

void lower(Core& core, Instruction& instruction, const CopyEnds& ends, Shape destination, Shape source) {
    require_type(core, Op::broadcast, ends.type);
    require_memory(core, kBroadcast, "dst", *ends.destination, Memory::ub);
    require_memory(core, kBroadcast, "src", *ends.source, Memory::ub);
    isa::BroadcastDetails details;
    details.element_bytes = element_bytes(ends);
    const uint64_t written = bytes_of(destination, details.element_bytes);
    if (written == 0) details.element_bytes = 0;
    details.rank = destination.size();
    std::ranges::reverse_copy(destination, details.destination);
    std::ranges::reverse_copy(source, details.source);
    instruction.set_details(details);
    instruction.add("dst", *ends.destination, ends.type, Role::write, written);
    instruction.add("src", *ends.source, ends.type, Role::read, bytes_of(source, details.element_bytes));
    expect_disjoint(core, instruction, instruction.operands[0], instruction.operands[1]);
}

void add_scratch(Core& core, Instruction& instruction, const TensorRef& scratch, uint64_t bytes) {
    require_memory(core, kBroadcast, "sharedTmpBuffer", scratch, Memory::ub);
    if (scratch.bytes < static_cast<int64_t>(bytes)) {
        return core.flag(
            Rule::scratch_size,
            fmt::format("Broadcast: sharedTmpBuffer has {} bytes, and needs at least {}", scratch.bytes, bytes),
            "size it with GetBroadCastMaxMinTmpSize");
    }
    const Operand& operand = instruction.add("sharedTmpBuffer", scratch, ElementType::uint8, Role::scratch, bytes);
    expect_disjoint(core, instruction, operand, instruction.operands[0]);
    expect_disjoint(core, instruction, operand, instruction.operands[1]);
}

}  // namespace

void broadcast_axis(const CopyEnds& ends, uint32_t rank, uint32_t axis, const uint32_t* destination_shape,
                    const uint32_t* source_shape, const TensorRef* scratch) {
    Core& core = current_core();
    const Shape destination(destination_shape, rank);
    const Shape source(source_shape, rank);
    require_broadcastable(core, kBroadcast, destination, source);
    Instruction instruction(Op::broadcast, Pipe::v);
    lower(core, instruction, ends, destination, source);

    const bool spreads_matrix =
        rank == 2 && source[0] * uint64_t{source[1]} > 1 && !std::ranges::equal(source, destination);
    if (spreads_matrix && source[axis] == destination[axis]) {
        core.flag(Rule::parameter_range,
                  fmt::format("Broadcast: axis is {}, but srcShape {} and dstShape {} differ on the other", axis,
                              text_of(source), text_of(destination)));
    } else if (spreads_matrix && axis == 0 && !core.architecture().has_register_api &&
               uint64_t{source[1]} * element_bytes(ends) % kBlockBytes != 0) {
        core.flag(Rule::misaligned,
                  fmt::format("Broadcast: along axis 0 the {} needs rows of whole 32-byte blocks, and srcShape is {}",
                              core.architecture().family, text_of(source)),
                  "pad the rows, as DataCopyPad does");
    }
    const uint64_t scratch_bytes =
        layers::layer_scratch::broadcast(core.architecture(), destination, source, element_bytes(ends)).least;
    if (scratch != nullptr && scratch_bytes != 0) add_scratch(core, instruction, *scratch, scratch_bytes);
    core.issue(instruction);
}

BroadcastShapes make_broadcast_shapes(int32_t constant_rank, uint32_t rank, const uint32_t* destination_shape,
                                      const uint32_t* source_shape, bool source_is_padded) {
    constexpr const char* kApi = "GetBroadcastTilingInfo";
    Core& core = current_core();
    require_feature(core, core.architecture().has_register_api, kApi);
    if (source_is_padded) not_modelled("GetBroadcastTilingInfo with srcInnerPad");
    require_range(core, kApi, "rank", rank, 1, kMaxBroadcastRank);
    require_constant_rank(core, kApi, constant_rank, rank);
    require_broadcastable(core, kApi, {destination_shape, rank}, {source_shape, rank});
    BroadcastShapes shapes{rank, {}, {}};
    std::copy_n(destination_shape, rank, shapes.destination);
    std::copy_n(source_shape, rank, shapes.source);
    return shapes;
}

void broadcast_shapes(const CopyEnds& ends, const BroadcastShapes* tiling, int32_t constant_rank,
                      const uint32_t* destination_shape, const uint32_t* source_shape, bool source_is_padded) {
    Core& core = current_core();
    require_feature(core, core.architecture().has_register_api, "Broadcast with a BroadcastTiling");
    if (source_is_padded) not_modelled("Broadcast with constSrcInnerPad");
    if (tiling == nullptr || tiling->rank == 0 || tiling->rank > kMaxBroadcastRank) {
        core.stop(Rule::parameter_range, "Broadcast: tiling was never filled in", "call GetBroadcastTilingInfo first");
    }
    require_constant_rank(core, kBroadcast, constant_rank, tiling->rank);
    const Shape destination(destination_shape, tiling->rank);
    const Shape source(source_shape, tiling->rank);
    const Shape tiled_destination(tiling->destination, tiling->rank);
    const Shape tiled_source(tiling->source, tiling->rank);
    if (!std::ranges::equal(destination, tiled_destination) || !std::ranges::equal(source, tiled_source)) {
        core.stop(Rule::parameter_range,
                  fmt::format("Broadcast: the shapes are {} to {}, but tiling was made for {} to {}", text_of(source),
                              text_of(destination), text_of(tiled_source), text_of(tiled_destination)),
                  "call GetBroadcastTilingInfo again whenever a shape changes");
    }
    Instruction instruction(Op::broadcast, Pipe::v);
    lower(core, instruction, ends, destination, source);
    core.issue(instruction);
}

}  // namespace ascrig::api
