// The vectorised loops of the reductions, for half and float. `count` is at most a batch of DenseRepeats.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ascrig::exec {

// A rank orders numbers so that the wanted extreme is the greatest: a float's magnitude bits, inverted if it is
// negative, and inverted again for a minimum. NaN outranks them all.
inline constexpr int32_t kNanRank = INT32_MAX;

struct FloatKernels {
    // Room that `sums` must have beyond its results.
    static constexpr size_t kSlackBytes = 64;

    // Adds neighbours, then neighbouring sums, and so on, until each group is one sum. Every sum is rounded.
    void (*sum_groups)(const std::byte* repeats, uint32_t count, uint32_t group_lanes, bool saturates, std::byte* sums);
    // Adds the repeats lane by lane, first to last.
    void (*stack)(const std::byte* repeats, uint32_t count, bool saturates, std::byte* sums);
    // The greatest or least element of each block.
    void (*block_extremes)(const std::byte* repeats, uint32_t count, bool least, bool saturates, std::byte* extremes);
    // The greatest rank in each repeat.
    void (*rank_repeats)(const std::byte* repeats, uint32_t count, bool least, int64_t* ranks);
    // The first lane of a repeat that has `rank`, which one must have.
    uint32_t (*find_rank)(const std::byte* repeat, bool least, int32_t rank);
};

const FloatKernels& float_kernels(bool of_half);

}  // namespace ascrig::exec
