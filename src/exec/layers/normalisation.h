// The bodies of the normalisations and their gradients.
#pragma once

#include "exec/layers/matrix.h"

namespace ascrig::exec::layers {

struct NormalisationDetails {
    // kSpread takes the variance, or the reciprocal of the standard deviation.
    enum Place : unsigned { kDst, kMean, kSpread, kSrc, kResidual, kGamma, kBeta, kInMean, kInVariance };

    float epsilon;
    float alpha;  // of kSrc, where there is a kResidual
    bool centres;
    bool gives_reciprocal;
    uint32_t rows_in_group;
};

// Gamma and beta go by column.
void normalise_rows(const Instruction& instruction);
// In these two they go by row, and start again when they run out.
void normalise_groups(const Instruction& instruction);
void normalise_columns(const Instruction& instruction);

struct NormGradientDetails {
    enum Place : unsigned { kDst, kNormalised, kDy, kSrc, kVariance, kMean, kGamma };

    float epsilon;
};

void layer_norm_gradient(const Instruction& instruction);
// Operands: the gradients of gamma and of beta, the normalised input, dy.
void parameter_gradients(const Instruction& instruction);

struct WelfordDetails {
    // kThird is the new elements of an update, or the counts of the last step.
    enum Place : unsigned { kMean, kSquares, kInMean, kInSquares, kThird };

    uint32_t head_length;  // of an update: the elements that change
    uint32_t head_count;
    uint32_t tail_count;
    float mean_factor;
    float variance_factor;
    bool weighs_means;
};

void welford_update(const Instruction& instruction);
void welford_finalise(const Instruction& instruction);

}  // namespace ascrig::exec::layers
