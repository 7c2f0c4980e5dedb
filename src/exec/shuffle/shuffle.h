// The shuffle family, one file to a job.
#pragma once

#include "exec/execute.h"
#include "exec/words.h"

namespace ascrig::exec {

void duplicate(const Instruction& instruction);
void duplicate_first(const Instruction& instruction);
void fill_blocks(const Instruction& instruction);
void fill_indices(const Instruction& instruction);

void resolve_offsets(Instruction& instruction, OffsetLists& lists);
void gather(const Instruction& instruction);
void scatter(const Instruction& instruction);

void resolve_selection(Instruction& instruction);
void gather_by_pattern(const Instruction& instruction);
void gather_by_bits(const Instruction& instruction);

void resolve_block_lists(Instruction& instruction, OffsetLists& lists);
void transpose_blocks(const Instruction& instruction);
void transpose_square(const Instruction& instruction);
void transpose_planes(const Instruction& instruction);
void interleave(const Instruction& instruction);
void deinterleave(const Instruction& instruction);

void resolve_merge(Instruction& instruction);
void sort_runs(const Instruction& instruction);
void merge_runs(const Instruction& instruction);

}  // namespace ascrig::exec
