// Strided copies and fills at the speed of memcpy and memset.
#pragma once

#include <cstddef>
#include <cstdint>

#include "isa/transfer.h"

namespace ascrig::exec {

inline constexpr uint64_t kCacheLineBytes = 64;

// Calls visit(destination, source) at each point of the axes from `first_axis` on.
template <class Visit>
void for_each_point(std::byte* destination, const std::byte* source, const isa::Transfer& transfer, unsigned first_axis,
                    Visit&& visit) {
    for (unsigned index = first_axis; index < transfer.rank; ++index) {
        if (transfer.axes[index].count == 0) return;
    }
    uint64_t steps[isa::Transfer::kMaxAxes];
    for (unsigned index = first_axis; index < transfer.rank; ++index) steps[index] = 0;
    for (;;) {
        visit(destination, source);
        unsigned index = first_axis;
        for (; index < transfer.rank && ++steps[index] == transfer.axes[index].count; ++index) {
            const auto back = static_cast<int64_t>(steps[index] - 1);
            destination -= back * transfer.axes[index].destination_stride;
            source -= back * transfer.axes[index].source_stride;
            steps[index] = 0;
        }
        if (index >= transfer.rank) return;
        destination += transfer.axes[index].destination_stride;
        source += transfer.axes[index].source_stride;
    }
}

// The two sides may overlap; runs then move one after another.
void move_strided(std::byte* destination, const std::byte* source, const isa::Transfer& transfer);

// Fills the `row_bytes` of each row with the `value_bytes` (1, 2, 4 or 8) at its source, cut short at the row's end.
void fill_rows(std::byte* destination, const std::byte* source, uint64_t value_bytes, uint64_t row_bytes,
               const isa::TransferAxis& rows);

// For runs of a cache line or more between GM and a core, each of which would otherwise wait for the host's memory.
void move_far_plane(std::byte* destination, const std::byte* source, uint64_t run, isa::TransferAxis columns,
                    isa::TransferAxis rows);

// Packs every second, third or fourth element of 1, 2 or 4 bytes.
void thin_plane(std::byte* destination, const std::byte* source, uint64_t run, isa::TransferAxis columns,
                isa::TransferAxis rows);

// Copies rows with stores that go round the caches. fence_streamed_stores must follow.
void stream_rows(std::byte* destination, const std::byte* source, uint64_t row_bytes, const isa::TransferAxis& rows);

}  // namespace ascrig::exec
