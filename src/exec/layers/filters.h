// The bodies of the functions that mask or generate elements.
#pragma once

#include "exec/layers/matrix.h"

namespace ascrig::exec::layers {

struct FilterDetails {
    enum Place : unsigned { kDst, kSrc, kMask };

    bool has_bit_mask;
    bool keeps_where_set;
    float factor;       // of an element that is kept
    float replacement;  // for one that is not
};

void filter(const Instruction& instruction);

// The bits of two elements.
struct ProgressionDetails {
    uint64_t first;
    uint64_t step;
};

void fill_progression(const Instruction& instruction);

struct PhiloxDetails {
    static constexpr uint32_t kWords = 4;  // that one value of the counter gives

    uint32_t key[2];
    uint32_t counter[kWords];
    uint32_t rounds;
    uint32_t row_stride;  // in the stream of numbers
};

void fill_philox(const Instruction& instruction);

}  // namespace ascrig::exec::layers
