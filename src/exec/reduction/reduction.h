// What the sums and the extremes share: dense copies of the source's repeats, and the way results reach dst.
#pragma once

#include <array>
#include <cstdint>

#include "ascrig/instruction.h"
#include "isa/reductions.h"

namespace ascrig::exec {

// Gives a reduction's source as whole repeats side by side, a batch at a time. Inactive lanes hold `identity`.
class DenseRepeats {
public:
    static constexpr uint32_t kBatch = 16;

    DenseRepeats(const Instruction& instruction, uint64_t identity_bits);

    // Calls visit(first_repeat, repeat_count, bytes) for each batch.
    template <class Visit>
    void for_each_batch(Visit&& visit) {
        const uint64_t repeats = isa::repeat_count(lanes_);
        for (uint64_t first = 0; first < repeats; first += kBatch) {
            const auto count = static_cast<uint32_t>(std::min<uint64_t>(kBatch, repeats - first));
            visit(first, count, batch(first, count));
        }
    }

private:
    struct Span {
        uint32_t source_offset;
        uint16_t offset;
        uint16_t bytes;
    };

    const std::byte* batch(uint64_t first, uint32_t count);
    void find_spans(uint64_t lane_count);
    void clear(uint32_t first, uint32_t count);

    const Lanes& lanes_;
    const Operand& source_;
    uint64_t identity_bits_;
    uint32_t span_count_ = 0;
    std::array<Span, 64> spans_;  // of one repeat; most when every other one of 128 lanes is active
    alignas(64) std::array<std::byte, kBatch * kRepeatBytes> buffer_;
};

// `results` has one result for every group of `count` repeats, active or not; those that dst takes are copied to it.
void store_results(const Instruction& instruction, uint64_t first_repeat, uint32_t count, const std::byte* results);

// The device keeps each repeat's result in the scratch tensor, in a form that is not documented. Overwriting it
// makes a kernel that still needed those bytes go wrong here too. A single repeat leaves it alone.
void spill_to_scratch(const Instruction& instruction, uint64_t offset, const void* results, uint64_t bytes);

void sum_groups(const Instruction& instruction);
void sum_all(const Instruction& instruction);
void extreme_of_blocks(const Instruction& instruction);
void extreme_of_repeats(const Instruction& instruction);
void extreme_of_all(const Instruction& instruction);

}  // namespace ascrig::exec
