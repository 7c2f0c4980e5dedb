#include "exec/shuffle/shuffle.h"

#include <cstdlib>

namespace ascrig::exec {

void execute_shuffle(const Instruction& instruction) {
    switch (instruction.op) {
        case Op::duplicate: return duplicate(instruction);
        case Op::duplicate_first: return duplicate_first(instruction);
        case Op::fill_blocks: return fill_blocks(instruction);
        case Op::fill_indices: return fill_indices(instruction);
        case Op::gather:
        case Op::gather_blocks: return gather(instruction);
        case Op::scatter: return scatter(instruction);
        case Op::gather_by_pattern: return gather_by_pattern(instruction);
        case Op::gather_by_bits: return gather_by_bits(instruction);
        case Op::interleave: return interleave(instruction);
        case Op::deinterleave: return deinterleave(instruction);
        case Op::transpose_square: return transpose_square(instruction);
        case Op::transpose_planes: return transpose_planes(instruction);
        case Op::transpose_blocks: return transpose_blocks(instruction);
        case Op::sort_runs: return sort_runs(instruction);
        case Op::merge_runs: return merge_runs(instruction);
        default: std::abort();
    }
}

void resolve_shuffle(Instruction& instruction, OffsetLists& lists) {
    switch (instruction.op) {
        case Op::gather:
        case Op::gather_blocks:
        case Op::scatter: return resolve_offsets(instruction, lists);
        case Op::gather_by_bits: return resolve_selection(instruction);
        case Op::transpose_blocks: return resolve_block_lists(instruction, lists);
        case Op::merge_runs: return resolve_merge(instruction);
        default: std::abort();
    }
}

}  // namespace ascrig::exec
