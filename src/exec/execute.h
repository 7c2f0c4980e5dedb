// One instruction on bytes. Nothing here knows of cores, and nothing here fails: the API has checked the parameters
// and the machine has bounded the footprints.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "ascrig/instruction.h"

namespace ascrig::exec {

// Holds the offsets of listed footprints, one list for each operand, until the instruction has run.
using OffsetLists = std::array<std::vector<uint32_t>, Instruction::kMaxOperands>;

// Gives the late operands their footprints. It reads only the others, which are in bounds.
void resolve(Instruction& instruction, OffsetLists& lists);

void execute(const Instruction& instruction);

// Large stores to GM go round the host's caches. Other threads are sure to see them only after this.
void fence_streamed_stores();

// One for each isa::Family.
void execute_conversion(const Instruction& instruction);
void execute_copy(const Instruction& instruction);
void execute_elementwise(const Instruction& instruction);
void execute_load(const Instruction& instruction);
void execute_fixpipe(const Instruction& instruction);
void execute_matrix(const Instruction& instruction);
void execute_reduction(const Instruction& instruction);
void execute_shuffle(const Instruction& instruction);

// For the families that have late operands.
void resolve_conversion(Instruction& instruction, OffsetLists& lists);
void resolve_elementwise(Instruction& instruction, OffsetLists& lists);
void resolve_load(Instruction& instruction, OffsetLists& lists);
void resolve_reduction(Instruction& instruction, OffsetLists& lists);
void resolve_shuffle(Instruction& instruction, OffsetLists& lists);

// Puts the footprint's run at each of `offsets`.
inline void set_listed(Footprint& footprint, const std::vector<uint32_t>& offsets) {
    footprint.layout = Layout::listed;
    footprint.offsets = offsets.data();
    footprint.offset_count = offsets.size();
}

}  // namespace ascrig::exec
