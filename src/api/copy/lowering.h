// What every form of DataCopy shares: its route, its two main operands, and the modes that it captures.
#pragma once

#include <cstdint>

#include "api/contracts.h"
#include "ascrig/api/copies.h"
#include "isa/transfer.h"
#include "support/rounding.h"

namespace ascrig::api {

inline constexpr int64_t kMostBursts = 4095;
inline constexpr int64_t kLongestGmStride = (int64_t{1} << 40) - 1;

inline uint64_t whole_blocks(uint64_t bytes) { return round_up(bytes, kBlockBytes); }

// Of one element, or of a pair of 4-bit ones.
inline uint32_t element_bytes(const CopyEnds& ends) { return (ends.element_bits + 7) / 8; }

// What a count of elements, and DataCopyParams, move.
uint64_t counted_bytes(Core& core, const CopyEnds& ends, uint32_t count);
isa::Transfer block_transfer(Core& core, const Bursts& bursts);

Pipe route_beyond_ub(Core& core, Op op, const CopyEnds& ends);

// The pipe that joins the two memories. It stops the core if none does, or if the chip lacks the type.
[[gnu::always_inline]] inline Pipe route(Core& core, Op op, const CopyEnds& ends) {
    require_type(core, op, ends.type);
    if (ends.destination->memory == Memory::ub && ends.source->memory == Memory::gm) return Pipe::mte2;
    if (ends.destination->memory == Memory::gm && ends.source->memory == Memory::ub) return Pipe::mte3;
    return route_beyond_ub(core, op, ends);
}

// As above, for a form that only joins GM and UB.
Pipe route_between_gm_and_ub(Core& core, Op op, const CopyEnds& ends);

// Gives the footprint the transfer's axes, with the strides of one of its sides.
inline void set_axes(Footprint& footprint, const isa::Transfer& transfer, int64_t isa::TransferAxis::*stride) {
    if (transfer.rank == 0) return;
    footprint.layout = Layout::strided;
    footprint.rank = transfer.rank;
    for (unsigned index = 0; index < transfer.rank; ++index) {
        footprint.axes[index] = {transfer.axes[index].count, transfer.axes[index].*stride};
    }
}

// Appends operands 0 and 1. The transfer has at most Footprint::kMaxAxes axes.
[[gnu::always_inline]] inline void add_ends(Instruction& instruction, const CopyEnds& ends,
                                            const isa::Transfer& transfer) {
    set_axes(instruction.add("dst", *ends.destination, ends.type, Role::write, transfer.run).footprint, transfer,
             &isa::TransferAxis::destination_stride);
    set_axes(instruction.add("src", *ends.source, ends.type, Role::read, transfer.run).footprint, transfer,
             &isa::TransferAxis::source_stride);
}

// Appends `bytes` of padding, `offset` bytes from each of the destination's runs in `rows`.
Operand& add_padding(Instruction& instruction, const char* name, const CopyEnds& ends, const isa::Transfer& rows,
                     uint64_t offset, uint64_t bytes, Role role);

// Puts the loops of SetLoopModePara round a transfer between GM and UB.
void add_set_loops(Core& core, const CopyEnds& ends, isa::Transfer& transfer);
inline void add_mode_loops(Core& core, const CopyEnds& ends, isa::Transfer& transfer) {
    const machine::CopyRegisters& modes = core.registers.copy;
    if (modes.loops_in[0].count != 1 || modes.loops_in[1].count != 1 || modes.loops_out[0].count != 1 ||
        modes.loops_out[1].count != 1) {
        add_set_loops(core, ends, transfer);
    }
}

// Reports a destination whose loops must write some byte twice, since they write more than they span, unless it is
// excused. One that repeats itself out of all proportion always stops the core, which would otherwise run for hours.
void expect_distinct_runs(Core& core, const Instruction& instruction, bool is_excused);

// Captures the atomic mode and issues an Op::copy or Op::copy_pad.
void issue_copy(Core& core, Instruction& instruction, isa::CopyDetails details = {});

}  // namespace ascrig::api
