// The bodies of the functions that move elements into another layout. Their operands are dst and src.
#pragma once

#include "exec/layers/matrix.h"

namespace ascrig::exec::layers {

// Where a tensor keeps the element with four indices: the sum of a term for each.
struct Placement {
    static constexpr unsigned kAxes = 4;

    // Fractal formats cut an axis into pieces.
    struct Term {
        uint32_t stride = 0;  // in elements, within a piece
        uint32_t piece_length = UINT32_MAX;
        uint32_t piece_stride = 0;
    };

    Term terms[kAxes];
    // If not 0, the last term takes `last + second * this`: there the second and last axes are one.
    uint32_t joined_length = 0;
};

struct RelayoutDetails {
    uint32_t lengths[Placement::kAxes];
    Placement to;
    Placement from;
};

// What no element lands on becomes 0.
void relayout(const Instruction& instruction);

// Rows of dst are `left` copies of the value, src's row, `right` more, and zeros.
struct PaddingDetails {
    uint32_t left;
    uint32_t right;
    uint64_t value_bits;
};

void pad_rows(const Instruction& instruction);

}  // namespace ascrig::exec::layers
