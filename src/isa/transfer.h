// A strided copy as nested loops, and the details of the operations in ops/copy.def.
#pragma once

#include <cstdint>
#include <initializer_list>

#include "ascrig/instruction.h"

namespace ascrig::isa {

struct TransferAxis {
    uint64_t count;
    int64_t destination_stride;  // bytes
    int64_t source_stride;       // bytes; 0 repeats the source
};

// `run` bytes move at each point of `axes[0..rank)`, innermost first.
struct Transfer {
    static constexpr unsigned kMaxAxes = 9;

    explicit Transfer(uint64_t run_bytes, std::initializer_list<TransferAxis> first_axes = {}) : run(run_bytes) {
        for (const TransferAxis& axis : first_axes) add(axis);
    }

    void add(const TransferAxis& axis) { axes[rank++] = axis; }

    uint64_t run;
    unsigned rank = 0;
    TransferAxis axes[kMaxAxes];
};

// The loops of a copy's two contiguous or strided footprints, with the source's counts.
Transfer transfer_between(const Footprint& destination, const Footprint& source);

// The same bytes in the same order, with the fewest axes: those of one step go, neighbours that continue each other on
// both sides become one, and a contiguous innermost axis joins the run. An empty transfer has no run and no axes.
Transfer merged(const Transfer& transfer);

// Of the operations that move a Transfer and may have padding operands: all but those below and Op::copy_lanes.
struct CopyDetails {
    uint8_t filler_bytes = 1;     // the size of the value that padding repeats
    bool repeats_first = false;   // that value is the first of each source run, and not Instruction::scalar
    bool saturates = false;       // an atomic store clamps infinite results, and makes NaN 0
    bool bypasses_cache = false;  // a hint: the destination is far larger than the host's caches
};

// The destination's axes count their padding too, so the right padding is what the source and the left one leave.
struct NddmaDetails {
    uint8_t left_padding[Footprint::kMaxAxes];
    bool repeats_edges;  // pads with the nearest element, and not with Instruction::scalar
};

// Both footprints are contiguous. The shapes are innermost first, and each of the source's sizes is 1 or equal.
struct BroadcastDetails {
    uint32_t element_bytes;
    uint32_t rank;
    uint32_t destination[Transfer::kMaxAxes];
    uint32_t source[Transfer::kMaxAxes];
};

Transfer transfer_of(const BroadcastDetails& shapes);

}  // namespace ascrig::isa
