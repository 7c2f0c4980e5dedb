// The one body of the functions that quantise and dequantise.
#pragma once

#include "exec/layers/matrix.h"

namespace ascrig::exec::layers {

struct RescalingDetails {
    enum Place : unsigned { kDst, kSrc, kScale, kOffset };

    Size group;              // the elements that share a scale and an offset
    uint64_t valid_columns;  // the others are converted as they are
    float scale;             // these two, where their operands are missing
    float offset;
    bool adds_first;
    ElementType working_type;  // to which every step is rounded
    Narrowing narrowing;
};

void rescale(const Instruction& instruction);

}  // namespace ascrig::exec::layers
