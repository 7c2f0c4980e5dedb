#include "exec/shuffle/shuffle.h"

#include <cstdlib>

namespace ascrig::exec {

void execute_shuffle(const Instruction& instruction) {
    switch (instruction.op) {
        case Op::duplicate: return duplicate(instruction);
        case Op::duplicate_first: return duplicate_first(instruction);
        case Op::fill_blocks: return fill_blocks(instruction);
        case Op::fill_indices: return fill_indices(instruction);
        default: std::abort();
    }
}

// No operation has a late operand, so no instruction can arrive here.
void resolve(Instruction& /*instruction*/, OffsetLists& /*lists*/) { std::abort(); }

}  // namespace ascrig::exec
