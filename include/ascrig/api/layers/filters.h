// The bodies of the functions that mask or generate elements.
#pragma once

#include <cstdint>

#include "ascrig/api/layers/typed_tensor.h"

namespace ascrig::api::layers {

struct Masking {
    TypedTensor dst, src, mask;
    ScratchTensor scratch;
    uint32_t rows, columns, mask_columns;
};

enum DropOutMode : uint32_t { kInferredMask, kPaddedBytes, kDenseBytes, kDenseBits, kPaddedBits };

void drop_out(const Masking& masking, uint32_t mode, float keep_probability);
void select_by_bytes(const Masking& masking, bool keeps_where_set, float replacement);

// `first` and `step` point at elements of dst's type.
void fill_progression(TypedTensor dst, const void* first, const void* step, int32_t count);

struct RandomRows {
    uint32_t rows, columns;
    uint32_t stride;  // in the stream of numbers: the rows themselves lie side by side
    bool is_strided;
};

void fill_philox(TypedTensor dst, uint32_t rounds, const uint32_t* key, const uint32_t* counter,
                 const RandomRows& rows);

}  // namespace ascrig::api::layers
