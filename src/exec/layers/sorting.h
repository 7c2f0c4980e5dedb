// The bodies of Sort, Extract and TopK. Every sort is stable.
#pragma once

#include "exec/layers/matrix.h"

namespace ascrig::exec::layers {

struct SortDetails {
    // Without kIndices an element's index is its column. A single row of them serves all rows.
    enum Place : unsigned { kDst, kDstIndices, kSrc, kIndices, kFinished };

    uint32_t valid_columns;  // the others come last
    bool descends;
    bool puts_nan_first;
};

// Each row of the results takes the first elements of its sorted source row.
void sort_rows(const Instruction& instruction);

// A record is a score and its index, in 8 bytes. The operands are matrices with a row for each.

// Operands: the records, the scores, the indices. It sorts runs of 32, descending.
void sort_into_records(const Instruction& instruction);
// Operand: the records.
void sort_records(const Instruction& instruction);
// Operands: the scores, the indices, the records.
void split_records(const Instruction& instruction);

}  // namespace ascrig::exec::layers
