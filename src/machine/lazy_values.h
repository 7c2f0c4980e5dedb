// Ranges of UB whose contents have not been computed yet.
//
// A tile is mostly read once and then loaded anew. If that one instruction reads GM instead, the host saves a copy, and
// streams all of its sources from memory at once. The same goes for floats that are only a step between two Casts.
// A value is carried out as soon as anything else could tell. lazy_widening.cpp has the methods about those floats.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "ascrig/instruction.h"

namespace ascrig::machine {

class LazyValues {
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
    // Carries out the values that the instruction would notice, and points its other sources at GM.
    // False if that leaves nothing to execute.
    bool prepare(Instruction& instruction);
    void carry_out_overlapping(const std::byte* begin, const std::byte* end);
    void carry_out_all() {
        while (count_ != 0) carry_out(count_ - 1);
    }
    void clear() { count_ = 0; }

private:
    enum class Kind : uint8_t { loaded, widened, combined };
    struct Value {
        std::byte* destination;
        uint64_t bytes;
        Kind kind;
        Op op;                              // that combines two sources of bfloat16
        std::array<std::byte*, 2> sources;  // in GM, or in one of `copies_`
    };

    void insert(const Value& value);
    void carry_out(unsigned index);
    void drop(unsigned index) { values_[index] = values_[--count_]; }
    void overwrite(const std::byte* begin, const std::byte* end);

    const Value* find(const Footprint& footprint, Kind kind) const;
    static void compute_floats(const Value& value);
    std::byte* keep_copy(const Footprint& source);
    bool defer_widening(const Instruction& instruction, bool reads_gm);
    bool defer_arithmetic(const Instruction& instruction);
    bool narrow_in_one_pass(const Instruction& instruction);

    std::array<Value, 16> values_{};  // their destinations never overlap
    unsigned count_ = 0;
    std::array<std::vector<std::byte>, 3> copies_;  // of sources in UB, which may change
};

}  // namespace ascrig::machine
