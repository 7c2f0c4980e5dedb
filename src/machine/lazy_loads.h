// Large loads from GM to UB that have not been carried out yet.
//
// A tile is mostly read once and then loaded anew. If that one instruction reads GM instead, the host saves a copy,
// and streams all of its sources from memory at once. A load is carried out as soon as anything else could tell.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "ascrig/instruction.h"

namespace ascrig::machine {

class LazyLoads {
public:
    // Smaller copies cost less than this bookkeeping, and smaller stores may be flags.
    static constexpr uint64_t kLeastBytes = 2048;
    // A smaller allocation stays in the host's caches.
    static constexpr uint64_t kLeastAllocationBytes = uint64_t{4} << 20;

    static bool is_large_load(const Instruction& instruction) {
        const Operand* operands = instruction.operands;
        return (instruction.op == Op::copy || instruction.op == Op::copy_pad) &&
               operands[0].footprint.run >= kLeastBytes && instruction.operand_count == 2 &&
               operands[1].tensor.memory == Memory::gm && operands[0].tensor.memory == Memory::ub &&
               operands[0].footprint.layout == Layout::contiguous;
    }

    bool empty() const { return count_ == 0; }

    void add(const Instruction& load);
    // Carries out the loads that the instruction would notice, and points its other sources at GM.
    void prepare(Instruction& instruction);
    void carry_out_overlapping(const std::byte* begin, const std::byte* end);
    void carry_out_all() {
        while (count_ != 0) carry_out(count_ - 1);
    }
    void clear() { count_ = 0; }

private:
    struct Load {
        std::byte* destination;
        std::byte* source;
        uint64_t bytes;
    };

    void carry_out(unsigned index);
    void drop(unsigned index) { loads_[index] = loads_[--count_]; }
    void overwrite(const std::byte* begin, const std::byte* end);

    std::array<Load, 16> loads_{};
    unsigned count_ = 0;
};

}  // namespace ascrig::machine
