// The bodies of Pad, UnPad, TransData and the Transpose that takes a tiling.
#pragma once

#include <cstdint>

#include "ascrig/api/layers/typed_tensor.h"

namespace ascrig::api::layers {

struct Reshaping {
    TypedTensor dst, src;
    ScratchTensor scratch;
};

struct Padding {
    uint32_t rows, columns, valid_columns, left, right;
    const void* value;  // an element
};

void pad_rows(const Reshaping& tensors, const Padding& padding);
void unpad_rows(const Reshaping& tensors, uint32_t rows, uint32_t columns, uint32_t right);

// The vendor's numbers for TransposeType.
enum Transposition : uint32_t {
    kHeadsInwardToNd = 1,
    kHeadsInwardToNz,
    kSplitHeadsToNz,
    kSplitHeadsToNd,
    kJoinHeadsToNd,
    kJoinHeadsToNz,
    kMatrixOfBlocks,
    kSwapLastTwo = 13,
    kSwapFirstTwo,
    kSwapOuterTwo,
    kInterleaveToNz,
};

// [B, N, S, H/N]. A tensor of fewer axes has the last of them, and 1 for the others.
struct HeadShape {
    uint32_t batches, heads, rows, columns;
};

void transpose_tensor(const Reshaping& tensors, uint32_t transposition, const HeadShape& shape);

struct VolumeShape {
    int64_t n, c, d, h, w;
};

// Between NCDHW and FRACTAL_Z_3D or NDC1HWC0.
void convert_volume(const Reshaping& tensors, const VolumeShape& shape, bool is_fractal, bool starts_plain);

}  // namespace ascrig::api::layers
