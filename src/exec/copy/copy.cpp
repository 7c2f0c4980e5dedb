#include <cstring>

#include "exec/copy/atomic.h"
#include "exec/copy/strided.h"
#include "exec/execute.h"
#include "isa/footprints.h"
#include "isa/poison.h"

namespace ascrig::exec {
namespace {

using isa::Transfer;

const std::byte* bytes_of(const uint64_t& scalar) { return reinterpret_cast<const std::byte*>(&scalar); }

isa::TransferAxis innermost(const Transfer& transfer) {
    return transfer.rank > 0 ? transfer.axes[0] : isa::TransferAxis{1, 0, 0};
}

Transfer from_one_value(Transfer transfer) {
    for (unsigned index = 0; index < transfer.rank; ++index) transfer.axes[index].source_stride = 0;
    return transfer;
}

// `rows` places the runs of `target`, and the value that each one repeats.
void fill_from(const Footprint& target, const std::byte* values, uint64_t value_bytes, const Transfer& rows) {
    for_each_point(target.base, values, rows, 1, [&](std::byte* to, const std::byte* value) {
        fill_rows(to, value, value_bytes, target.run, innermost(rows));
    });
}

void fill_padding(const Instruction& instruction, const Footprint& padding) {
    const auto& details = instruction.details<isa::CopyDetails>();
    const Footprint& source = instruction.operands[1].footprint;
    if (details.repeats_first) {
        return fill_from(padding, source.base, details.filler_bytes, isa::transfer_between(padding, source));
    }
    fill_from(padding, bytes_of(instruction.scalar), details.filler_bytes,
              from_one_value(isa::transfer_between(padding, padding)));
}

void poison(const Footprint& scratch) {
    const auto address = reinterpret_cast<uintptr_t>(scratch.base);
    const std::byte pair[] = {isa::poison_at(address), isa::poison_at(address + 1)};
    fill_from(scratch, pair, sizeof pair, from_one_value(isa::transfer_between(scratch, scratch)));
}

// The operands after the source.
void write_extras(const Instruction& instruction) {
    for (unsigned index = 2; index < instruction.operand_count; ++index) {
        const Operand& extra = instruction.operands[index];
        if (extra.role == Role::scratch) {
            poison(extra.footprint);
        } else {
            fill_padding(instruction, extra.footprint);
        }
    }
}

[[gnu::noinline]] void copy_strided(const Instruction& instruction) {
    const Footprint& destination = instruction.operands[0].footprint;
    const Footprint& source = instruction.operands[1].footprint;
    const Transfer loops = isa::merged(isa::transfer_between(destination, source));
    if (loops.run == 0) return;
    if (instruction.details<isa::CopyDetails>().bypasses_cache) {
        // Short runs may be flags, which must not overtake what was stored before.
        if (destination.layout == Layout::strided) fence_streamed_stores();
        for_each_point(destination.base, source.base, loops, 1, [&](std::byte* to, const std::byte* from) {
            stream_rows(to, from, loops.run, innermost(loops));
        });
    } else {
        move_strided(destination.base, source.base, loops);
    }
    write_extras(instruction);
}

// Kernels walk GM tile by tile, and short tiles end before the host's own prefetcher has caught on.
// GCC would drop a call to it, as one without effect.
[[gnu::always_inline]] inline void prefetch_next_tile(const Operand& operand) {
    constexpr uint64_t kLongestPrefetchedRun = 8192;
    const Footprint& footprint = operand.footprint;
    if (operand.tensor.memory != Memory::gm || footprint.run > kLongestPrefetchedRun) return;
    const uintptr_t next = reinterpret_cast<uintptr_t>(footprint.base) + footprint.run;
    for (uint64_t offset = 0; offset < footprint.run; offset += kCacheLineBytes) {
        __builtin_prefetch(reinterpret_cast<const void*>(next + offset));
    }
}

void copy(const Instruction& instruction) {
    const Footprint& destination = instruction.operands[0].footprint;
    if (destination.layout != Layout::contiguous || instruction.details<isa::CopyDetails>().bypasses_cache) {
        return copy_strided(instruction);
    }
    if (destination.run == 0) return;
    std::memmove(destination.base, instruction.operands[1].footprint.base, destination.run);
    if (instruction.operand_count > 2) write_extras(instruction);
    prefetch_next_tile(instruction.operands[0]);
    prefetch_next_tile(instruction.operands[1]);
}

[[gnu::noinline]] void copy_lanes(const Instruction& instruction) {
    const Footprint& destination = instruction.operands[0].footprint;
    const Footprint& source = instruction.operands[1].footprint;
    if (destination.layout == Layout::strided) {
        return move_strided(destination.base, source.base, isa::transfer_between(destination, source));
    }
    isa::for_each_span(instruction, [&](uint64_t first, uint64_t count) {
        std::memmove(isa::lane_address(destination, instruction.lanes, first),
                     isa::lane_address(source, instruction.lanes, first), count * destination.lane_bits / 8);
    });
}

// Moves the source, then grows the written box one axis at a time, so that corners come from padding already written.
[[gnu::noinline]] void copy_nddma(const Instruction& instruction) {
    const Footprint& destination = instruction.operands[0].footprint;
    const auto& details = instruction.details<isa::NddmaDetails>();
    Transfer box = isa::transfer_between(destination, instruction.operands[1].footprint);
    std::byte* corner = destination.base;
    for (unsigned index = 0; index < box.rank; ++index) {
        if (destination.axes[index].count == 0) return;
        corner += details.left_padding[index] * box.axes[index].destination_stride;
    }
    move_strided(corner, instruction.operands[1].footprint.base, box);

    for (unsigned index = 0; index < box.rank; ++index)
        box.axes[index].source_stride = box.axes[index].destination_stride;
    for (unsigned index = 0; index < box.rank; ++index) {
        const uint64_t padded = destination.axes[index].count;
        const int64_t stride = destination.axes[index].stride;
        const auto size = static_cast<int64_t>(box.axes[index].count);
        const int64_t left = details.left_padding[index];
        const auto pad = [&](std::byte* slab, uint64_t thickness, const std::byte* edge) {
            if (thickness == 0) return;
            box.axes[index] = {thickness, stride, 0};
            if (details.repeats_edges) return move_strided(slab, edge, box);
            move_strided(slab, bytes_of(instruction.scalar), from_one_value(box));
        };
        pad(corner - left * stride, left, corner);
        pad(corner + size * stride, padded - size - left, corner + (size - 1) * stride);
        box.axes[index] = {padded, stride, stride};
        corner -= left * stride;
    }
}

}  // namespace

void execute_copy(const Instruction& instruction) {
    const Operand& destination = instruction.operands[0];
    switch (instruction.op) {
        case Op::copy:
        case Op::copy_pad: return copy(instruction);
        case Op::copy_nddma: return copy_nddma(instruction);
        case Op::copy_lanes: return copy_lanes(instruction);
        case Op::atomic_copy:
        case Op::atomic_copy_pad: return store_atomically(instruction);
        case Op::broadcast:
            move_strided(destination.footprint.base, instruction.operands[1].footprint.base,
                         isa::transfer_of(instruction.details<isa::BroadcastDetails>()));
            return write_extras(instruction);
        case Op::fill_global:
            return fill_rows(destination.footprint.base, bytes_of(instruction.scalar), bits_of(destination.type) / 8,
                             destination.footprint.run, {1, 0, 0});
        default: return;  // no cache is modelled, so there is none to invalidate
    }
}

}  // namespace ascrig::exec
