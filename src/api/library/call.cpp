#include "api/library/call.h"

#include <fmt/core.h>

#include <algorithm>

#include "api/core_state.h"
#include "api/lanes.h"
#include "api/shuffle/operands.h"
#include "isa/footprints.h"

namespace ascrig::api {
namespace {

// More than any memory holds, so that the machine refuses the footprint, yet safe to multiply by a size.
constexpr uint64_t kTooManyElements = uint64_t{1} << 32;

// What PopStackBuffer would give.
TensorRef stack_of(Core& core) {
    const uint32_t taken = state_of(core).cursors[static_cast<unsigned>(Memory::ub)];
    TensorRef stack = core.memory(Memory::ub).advanced(taken);
    stack.origin = stack.address;
    stack.bytes = int64_t{core.architecture().bytes_of(Memory::ub)} - taken;
    return stack;
}

}  // namespace

LibraryCall::LibraryCall(Op op, ElementType type) : core(current_core()), instruction(op, Pipe::v) {
    require_type(core, op, type);
    set_lane_count(0);
}

Operand& LibraryCall::add(const char* name, const TensorRef& tensor, ElementType type, Role role, uint64_t count) {
    const uint64_t bytes = (std::min(count, kTooManyElements) * bits_of(type) + 7) / 8;
    return add_ub_operand(core, instruction, name, tensor, type, role, bytes);
}

void LibraryCall::set_lane_count(uint64_t count) {
    instruction.lanes.count = std::min(count, kTooManyElements);
    instruction.lanes.per_repeat = kRepeatBytes / sizeof(float);
    instruction.lanes.masked = false;
}

Operand& LibraryCall::add_lanes(const char* name, const TensorRef& tensor, ElementType type, Role role) {
    const unsigned bits = bits_of(type);
    return add_lane_operand(core, instruction, name, tensor, type, role, bits, kBlockBytes,
                            instruction.lanes.per_repeat * bits / 8);
}

void LibraryCall::add_scratch(const TensorRef* given, ScratchNeed need) {
    need.most = std::max(need.most, need.least);
    // Where no TPipe hands out UB, nothing says where the stack is.
    if (need.most == 0 || (given == nullptr && state_of(core).pipe == nullptr)) return;
    const TensorRef tensor = given != nullptr ? *given : stack_of(core);
    const uint64_t held = std::max<int64_t>(tensor.bytes, 0);
    const unsigned place = instruction.operand_count;
    Operand& scratch = add(given != nullptr ? "sharedTmpBuffer" : "stack buffer", tensor, ElementType::uint8,
                           Role::scratch, std::min(held, need.least));
    if (held < need.least) {
        core.flag(Rule::scratch_size,
                  fmt::format("{}: {} has {} bytes, and the {} needs at least {} for this call", api_name(),
                              given != nullptr ? "sharedTmpBuffer" : "the UB that InitBuffer left for scratch", held,
                              core.architecture().family, need.least),
                  given != nullptr ? "size it with the function's Get*TmpSize on the host"
                                   : "leave that much UB unallocated, or pass a sharedTmpBuffer");
    }
    // A scratch that is cut from a larger buffer may run on into an operand, which shows where it was meant to end.
    uint64_t used = std::min(held, need.most);
    for (unsigned other = 0; other < place; ++other) {
        expect_disjoint(place, other);
        const Footprint& footprint = instruction.operands[other].footprint;
        const isa::Extent extent = isa::extent_of(footprint, instruction.lanes);
        const int64_t distance = isa::distance(tensor.address, footprint.base);
        if (!extent.empty() && distance + extent.end > 0) {
            used = std::min<uint64_t>(used, std::max<int64_t>(distance + extent.begin, 0));
        }
    }
    scratch.footprint.run = used;
}

void LibraryCall::expect_disjoint(unsigned first, unsigned second, bool may_coincide) {
    const Operand& one = instruction.operands[first];
    const Operand& other = instruction.operands[second];
    if (may_coincide && one.footprint.base == other.footprint.base) return;
    api::expect_disjoint(core, instruction, one, other);
}

void LibraryCall::issue() {
    core.issue(instruction);
    if (!core.has_pipe(Pipe::v)) return;
    core.barrier(Pipe::v);
    core.registers.mask = {};
}

}  // namespace ascrig::api
