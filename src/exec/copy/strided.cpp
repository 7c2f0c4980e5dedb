#include "exec/copy/strided.h"

#include <bit>
#include <cstdlib>
#include <cstring>

namespace ascrig::exec {
namespace {

using isa::TransferAxis;

constexpr TransferAxis kOnce{1, 0, 0};
// Two sides that are further apart are not in one of a core's memories, the only place where they may overlap.
constexpr int64_t kLargestMemory = 1 << 20;

// With a constant kRun, the compiler makes each memmove a load and a store.
template <uint64_t kRun>
void move_plane(std::byte* destination, const std::byte* source, uint64_t run, TransferAxis columns,
                TransferAxis rows) {
    for (uint64_t row = 0; row < rows.count; ++row) {
        std::byte* to = destination + static_cast<int64_t>(row) * rows.destination_stride;
        const std::byte* from = source + static_cast<int64_t>(row) * rows.source_stride;
#pragma GCC unroll 4
        for (uint64_t column = 0; column < columns.count; ++column) {
            std::memmove(to, from, kRun == 0 ? run : kRun);
            to += columns.destination_stride;
            from += columns.source_stride;
        }
    }
}

bool is_thinning(uint64_t run, TransferAxis columns) {
    const auto bytes = static_cast<int64_t>(run);
    const int64_t step = columns.source_stride;
    return (run == 1 || run == 2 || run == 4) && columns.destination_stride == bytes &&
           (step == 2 * bytes || step == 3 * bytes || step == 4 * bytes);
}

auto plane_mover(uint64_t run, TransferAxis columns, bool may_overlap) {
    if (!may_overlap && run >= kCacheLineBytes) return move_far_plane;
    if (!may_overlap && is_thinning(run, columns)) return thin_plane;
    switch (run) {
        case 1: return move_plane<1>;
        case 2: return move_plane<2>;
        case 4: return move_plane<4>;
        case 8: return move_plane<8>;
        case 16: return move_plane<16>;
        default: return move_plane<0>;
    }
}

}  // namespace

void move_strided(std::byte* destination, const std::byte* source, const isa::Transfer& transfer) {
    const isa::Transfer loops = isa::merged(transfer);
    const uint64_t run = loops.run;
    if (run == 0) return;
    const TransferAxis columns = loops.rank > 0 ? loops.axes[0] : kOnce;
    const TransferAxis rows = loops.rank > 1 ? loops.axes[1] : kOnce;
    const bool repeats_element = columns.source_stride == 0 &&
                                 columns.destination_stride == static_cast<int64_t>(run) && run <= sizeof(uint64_t) &&
                                 std::has_single_bit(run);
    const auto mover = plane_mover(run, columns, loops.rank == 0 || std::abs(destination - source) < kLargestMemory);
    for_each_point(destination, source, loops, 2, [&](std::byte* to, const std::byte* from) {
        if (repeats_element) {
            fill_rows(to, from, run, run * columns.count, rows);
        } else {
            mover(to, from, run, columns, rows);
        }
    });
}

}  // namespace ascrig::exec
