#include "api/copy/lowering.h"

#include <fmt/core.h>

#include <algorithm>

#include "api/load/lowering.h"
#include "ascrig/launch.h"
#include "exec/copy/strided.h"
#include "isa/footprints.h"

namespace ascrig::api {
namespace {

constexpr double kMostRepeatedBytes = 1 << 26;
constexpr double kMostRepeatedRuns = 1 << 18;

// Streamed stores pay only if the result would leave the host's caches anyway. A short one may be a flag.
constexpr uint64_t kLeastStreamedAllocation = uint64_t{16} << 20;
constexpr uint64_t kLeastStreamedRun = 2048;

// Shorter runs pay too if there are many, and each is whole lines of the host's cache.
bool suits_streaming(const Footprint& footprint) {
    if (footprint.run >= kLeastStreamedRun) return true;
    if (footprint.layout != Layout::strided) return false;
    const Axis& rows = footprint.axes[0];
    const uint64_t places = reinterpret_cast<uintptr_t>(footprint.base) | footprint.run | rows.stride;
    return places % exec::kCacheLineBytes == 0 && rows.count * footprint.run >= 2 * kLeastStreamedRun;
}

[[noreturn]] void stop_for_route(Core& core, Op op, const CopyEnds& ends) {
    const char* api_name = isa::describe(op).api_name;
    const Memory to = ends.destination->memory;
    const Memory from = ends.source->memory;
    if (to == Memory::none) require_memory(core, api_name, "dst", *ends.destination, Memory::ub);
    if (from == Memory::none) require_memory(core, api_name, "src", *ends.source, Memory::ub);
    const auto is_of_cube = [](Memory memory) { return memory != Memory::gm && memory != Memory::ub; };
    if (is_of_cube(to) || is_of_cube(from)) {
        not_modelled(fmt::format("this form of {} from {} to {}", api_name, name_of(from), name_of(to)).c_str());
    }
    core.stop(Rule::wrong_memory,
              fmt::format("this form of {} cannot copy from {} to {}", api_name, name_of(from), name_of(to)),
              "one side must be in GM and the other in UB");
}

[[gnu::noinline]] void make_atomic(Core& core, Instruction& instruction) {
    const machine::CopyRegisters& modes = core.registers.copy;
    const uint32_t atomic_bytes = bits_of(modes.atomic_type) / 8;
    Operand& destination = instruction.operands[0];
    Operand& source = instruction.operands[1];
    const char* api_name = isa::describe(instruction.op).api_name;
    if (destination.footprint.run % atomic_bytes != 0) {
        core.stop(Rule::parameter_range,
                  fmt::format("{}: a burst of {} bytes is no whole number of {}, the type of the atomic mode", api_name,
                              destination.footprint.run, name_of(modes.atomic_type)),
                  "call DisableDmaAtomic once the atomic stores are issued");
    }
    if (source.type != modes.atomic_type && core.is_checked()) {
        core.flag(Rule::atomic_type,
                  fmt::format("{} stores {} while the atomic mode combines {}", api_name, name_of(source.type),
                              name_of(modes.atomic_type)),
                  "set the mode with the tensor's type, or call DisableDmaAtomic before this store");
    }
    instruction.op = instruction.op == Op::copy ? Op::atomic_copy : Op::atomic_copy_pad;
    instruction.atomic = modes.atomic;
    destination.role = Role::update;
    destination.alignment = atomic_bytes;
    destination.type = source.type = modes.atomic_type;
}

}  // namespace

Pipe route_beyond_ub(Core& core, Op op, const CopyEnds& ends) {
    const Memory to = ends.destination->memory;
    const Memory from = ends.source->memory;
    if (to == Memory::ub && from == Memory::ub) return Pipe::v;
    if (to == Memory::l1 && from == Memory::gm) return Pipe::mte2;
    if (to == Memory::l1 && from == Memory::ub) return Pipe::mte3;
    if (to != Memory::gm || from != Memory::l1) stop_for_route(core, op, ends);
    require_feature(core, core.architecture().copies_l1_to_gm, "DataCopy from L1 to GM");
    return Pipe::mte3;
}

Pipe route_between_gm_and_ub(Core& core, Op op, const CopyEnds& ends) {
    const auto joins = [&](Memory to, Memory from) {
        return ends.destination->memory == to && ends.source->memory == from;
    };
    if (!joins(Memory::ub, Memory::gm) && !joins(Memory::gm, Memory::ub)) stop_for_route(core, op, ends);
    return route(core, op, ends);
}

Operand& add_padding(Instruction& instruction, const char* name, const CopyEnds& ends, const isa::Transfer& rows,
                     uint64_t offset, uint64_t bytes, Role role) {
    Operand& operand = instruction.add(name, *ends.destination, ends.type, role, bytes);
    operand.footprint.base = ends.destination->advanced(offset).address;
    if (offset != 0) operand.alignment = 1;
    set_axes(operand.footprint, rows, &isa::TransferAxis::destination_stride);
    return operand;
}

void add_set_loops(Core& core, const CopyEnds& ends, isa::Transfer& transfer) {
    const Memory to = ends.destination->memory;
    const Memory from = ends.source->memory;
    if ((to != Memory::ub || from != Memory::gm) && (to != Memory::gm || from != Memory::ub)) return;
    const machine::CopyRegisters& modes = core.registers.copy;
    for (const machine::CopyRegisters::Loop& loop : to == Memory::ub ? modes.loops_in : modes.loops_out) {
        if (loop.count == 1) continue;
        transfer.add(
            {loop.count, static_cast<int64_t>(loop.destination_stride), static_cast<int64_t>(loop.source_stride)});
    }
}

void expect_distinct_runs(Core& core, const Instruction& instruction, bool is_excused) {
    const Footprint& footprint = instruction.operands[0].footprint;
    if (footprint.layout != Layout::strided) return;
    auto written = static_cast<double>(footprint.run);
    for (unsigned index = 0; index < footprint.rank; ++index)
        written *= static_cast<double>(footprint.axes[index].count);
    const isa::Extent extent = isa::extent_of(footprint, instruction.lanes);
    const int64_t spanned = extent.end - extent.begin;
    if (written <= static_cast<double>(spanned)) return;
    const bool is_endless = written - static_cast<double>(spanned) >
                            std::min(kMostRepeatedBytes, kMostRepeatedRuns * static_cast<double>(footprint.run));
    if (!is_endless && (is_excused || !core.is_checked())) return;
    const std::string message = fmt::format("{}: dst overlaps itself: its loops write {:.0f} bytes within {}",
                                            isa::describe(instruction.op).api_name, written, spanned);
    const char* hint = "make each loop's destination stride at least as long as what one step writes";
    if (is_endless) core.stop(Rule::operand_overlap, message, hint);
    core.flag(Rule::operand_overlap, message, hint);
}

void issue_copy(Core& core, Instruction& instruction, isa::CopyDetails details) {
    const Operand& destination = instruction.operands[0];
    if (destination.tensor.memory == Memory::gm) {
        if (core.registers.copy.atomic != AtomicOp::none) {
            make_atomic(core, instruction);
            details.saturates =
                destination.type == ElementType::float16 && core.registers.conversion.float_arithmetic_saturates();
        } else if (suits_streaming(destination.footprint)) {
            details.bypasses_cache = core.allocation_bytes(destination.tensor) >= kLeastStreamedAllocation;
        }
    } else if (destination.tensor.memory == Memory::l1) {
        instruction.peer = owner_of_l1(core, destination.tensor, instruction.operands[1].tensor);
    }
    if (destination.footprint.layout == Layout::strided) {
        expect_distinct_runs(core, instruction, instruction.atomic != AtomicOp::none);
    }
    instruction.set_details(details);
    core.issue(instruction);
}

}  // namespace ascrig::api
