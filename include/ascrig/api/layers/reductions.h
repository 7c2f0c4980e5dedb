// The bodies of Sum, Mean, ReduceXorSum and the reductions that take a pattern.
#pragma once

#include <cstdint>

#include "ascrig/api/layers/typed_tensor.h"

namespace ascrig::api::layers {

enum class PatternFold : uint8_t { sum, mean, product, max, min, any, all };

struct PatternReduction {
    PatternFold fold;
    bool joins_rows;
    bool reuses_source;
    bool has_padded_rows;
    TypedTensor dst, src;
    ScratchTensor scratch;
    const uint32_t* shape;
};

void reduce_by_pattern(const PatternReduction& reduction);

struct RowSums {
    bool gives_means;
    ElementType sum_type;
    TypedTensor dst, src;
    ScratchTensor scratch;
    uint32_t rows, stride, columns;
};

void sum_rows(const RowSums& sums);

void sum_xors(TypedTensor dst, TypedTensor src0, TypedTensor src1, ScratchTensor scratch, uint32_t count,
              bool reuses_source);

}  // namespace ascrig::api::layers
