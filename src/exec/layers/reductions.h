// The bodies of the reductions of a matrix along one axis.
#pragma once

#include "exec/layers/matrix.h"

namespace ascrig::exec::layers {

struct AxisReductionDetails {
    enum Place : unsigned { kDst, kSrc };
    enum class Fold : uint8_t { sum, mean, product, max, min };

    Fold fold;
    bool joins_rows;  // one result for each column
    ElementType sum_type;
};

void reduce_axis(const Instruction& instruction);

// Its operands are dst and the two sources.
void sum_xors(const Instruction& instruction);

}  // namespace ascrig::exec::layers
