// The bodies of the normalisations and their gradients.
#pragma once

#include <cstdint>

#include "ascrig/api/layers/typed_tensor.h"

namespace ascrig::api::layers {

enum class Norm : uint8_t {
    layer,
    layer_with_rstd,
    of_statistics,
    rms,
    deep,
    group,
    batch,
    layer_gradient,
    parameter_gradients
};

struct NormShape {
    uint64_t rows;
    uint32_t stride, columns;
    uint32_t rows_at_once;  // that the tiling has scratch for
    uint32_t rows_in_group = 1;
    uint32_t channels = 0;
};

struct Normalisation {
    Norm kind;
    TypedTensor dst, src, gamma, beta;
    ScratchTensor scratch;
    float epsilon;
    TypedTensor mean{};
    TypedTensor spread{};  // the variance, or the reciprocal of the standard deviation
    bool gives_reciprocal = false;
    TypedTensor in_mean{}, in_variance{}, residual{};
    float alpha = 0;
};

void normalise(const Normalisation& normalisation, const NormShape& shape);

struct NormGradient {
    TypedTensor dst, normalised, dy, src, variance, mean, gamma;
    ScratchTensor scratch;
    float epsilon;
};

void layer_norm_gradient(const NormGradient& gradient, const NormShape& shape);
void parameter_gradients(TypedTensor of_gamma, TypedTensor of_beta, TypedTensor normalised, TypedTensor dy,
                         ScratchTensor scratch, const NormShape& shape);

struct WelfordTensors {
    TypedTensor mean, variance, in_mean, in_variance;
    TypedTensor third;  // the new elements of an update, or the counts of the last step
    ScratchTensor scratch;
};

struct WelfordStep {
    uint32_t rows, length, changed_length;
    float reciprocal_of_count;
    bool copies_rest;
    bool reuses_source;
};

struct WelfordTotals {
    uint32_t rounds, length, head_count, head_length, tail_count, tail_length;
    float reciprocal_of_length, reciprocal_of_total, variance_factor;
    bool is_corrected;
};

void welford_update(const WelfordTensors& tensors, const WelfordStep& step);
void welford_finalise(const WelfordTensors& tensors, const WelfordTotals& totals);

}  // namespace ascrig::api::layers
