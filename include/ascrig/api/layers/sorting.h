// The bodies of Sort, Extract and TopK.
#pragma once

#include <cstdint>

#include "ascrig/api/layers/typed_tensor.h"

namespace ascrig::api::layers {

void sort_into_records(TypedTensor dst, TypedTensor scores, TypedTensor indices, ScratchTensor scratch, int32_t repeats,
                       bool sorts_all);
void split_records(TypedTensor scores, TypedTensor indices, TypedTensor records, int32_t repeats);

struct SortTensors {
    TypedTensor dst, dst_indices, src, indices;
    ScratchTensor scratch;
};

struct SortForm {
    bool uses_radix;
    bool descends;
    bool reuses_source;
};

void sort_elements(const SortForm& form, const SortTensors& tensors, uint32_t count);

struct TopShape {
    int32_t rows, stride, columns, kept;
    bool is_small;  // TOPK_NSMALL
};

void keep_top(const SortForm& form, const SortTensors& tensors, const TopShape& shape, TypedTensor finished);

}  // namespace ascrig::api::layers
