#include "exec/layers/normalisation.h"

#include <algorithm>
#include <functional>

namespace ascrig::exec::layers {
namespace {

// The sum of term(0), term(1) and so on, one for each element of `work`.
template <class Term>
float sum_of(const Floats& work, Term term) {
    const std::span<float> terms = work.all();
    for (uint64_t index = 0; index < terms.size(); ++index) terms[index] = term(index);
    return tree_sum(terms);
}

float reciprocal_deviation(float variance, float epsilon) { return 1 / std::sqrt(variance + epsilon); }

// Brings each of `count` equal stretches of `x` to mean 0 and variance 1, and stores its statistics.
void standardise(const Instruction& instruction, const Floats& x, uint64_t count) {
    using enum NormalisationDetails::Place;
    const auto& details = instruction.details<NormalisationDetails>();
    const Floats given_mean = load(instruction, kInMean);
    const Floats given_variance = load(instruction, kInVariance);
    const Floats means({1, count});
    const Floats spreads({1, count});
    const Floats work({1, x.all().size() / count});
    const auto length = static_cast<float>(work.columns());
    for (uint64_t index = 0; index < count; ++index) {
        const std::span<float> values = x.all().subspan(index * work.columns(), work.columns());
        const float mean = !given_mean.empty() ? given_mean[index] : details.centres ? tree_sum(values) / length : 0;
        for (float& value : values) value -= mean;
        const float variance = !given_variance.empty()
                                   ? given_variance[index]
                                   : sum_of(work, [&](uint64_t at) { return values[at] * values[at]; }) / length;
        const float reciprocal = reciprocal_deviation(variance, details.epsilon);
        for (float& value : values) value *= reciprocal;
        means[index] = mean;
        spreads[index] = details.gives_reciprocal ? reciprocal : variance;
    }
    store(instruction, kMean, means);
    store(instruction, kSpread, spreads);
}

void scale_by_row(const Floats& x, const Floats& gamma, const Floats& beta) {
    for (uint64_t row = 0; row < x.rows(); ++row) {
        for (float& value : x.row(row)) value = value * gamma[row % gamma.columns()] + beta[row % beta.columns()];
    }
}

Floats transposed(const Floats& x) {
    Floats result({x.columns(), x.rows()});
    for (uint64_t row = 0; row < x.rows(); ++row) {
        for (uint64_t column = 0; column < x.columns(); ++column) result.row(column)[row] = x.row(row)[column];
    }
    return result;
}

void store_column_sums(const Instruction& instruction, unsigned place, const Floats& x) {
    fold_rows(x, std::plus());
    const Floats sums({1, x.columns()});
    std::ranges::copy(x.row(0), &sums[0]);
    store(instruction, place, sums);
}

}  // namespace

void normalise_rows(const Instruction& instruction) {
    using enum NormalisationDetails::Place;
    const Floats x = load(instruction, kSrc);
    const Floats residual = load(instruction, kResidual);
    const Floats gamma = load(instruction, kGamma);
    const Floats beta = load(instruction, kBeta);
    const float alpha = instruction.details<NormalisationDetails>().alpha;
    for (uint64_t index = 0; index < residual.all().size(); ++index) x[index] = alpha * x[index] + residual[index];
    standardise(instruction, x, x.rows());
    for (uint64_t row = 0; row < x.rows(); ++row) {
        // A gamma or beta that the call lacks is empty.
        std::ranges::transform(x.row(row), gamma.all(), x.row(row).begin(), std::multiplies());
        std::ranges::transform(x.row(row), beta.all(), x.row(row).begin(), std::plus());
    }
    store(instruction, kDst, x);
}

void normalise_groups(const Instruction& instruction) {
    using enum NormalisationDetails::Place;
    const Floats x = load(instruction, kSrc);
    const Floats gamma = load(instruction, kGamma);
    const Floats beta = load(instruction, kBeta);
    standardise(instruction, x, x.rows() / instruction.details<NormalisationDetails>().rows_in_group);
    scale_by_row(x, gamma, beta);
    store(instruction, kDst, x);
}

void normalise_columns(const Instruction& instruction) {
    using enum NormalisationDetails::Place;
    const Floats features = transposed(load(instruction, kSrc));
    const Floats gamma = load(instruction, kGamma);
    const Floats beta = load(instruction, kBeta);
    standardise(instruction, features, features.rows());
    const Floats x = transposed(features);
    scale_by_row(x, gamma, beta);
    store(instruction, kDst, x);
}

void layer_norm_gradient(const Instruction& instruction) {
    using enum NormGradientDetails::Place;
    const Floats gradients = load(instruction, kDy);
    const Floats x = load(instruction, kSrc);
    const Floats variance = load(instruction, kVariance);
    const Floats mean = load(instruction, kMean);
    const Floats gamma = load(instruction, kGamma);
    const Floats work({1, x.columns()});
    const auto length = static_cast<float>(x.columns());
    for (uint64_t row = 0; row < x.rows(); ++row) {
        const std::span<float> gradient = gradients.row(row);
        const std::span<float> centred = x.row(row);
        std::ranges::transform(gradient, gamma.all(), gradient.begin(), std::multiplies());
        for (float& value : centred) value -= mean[row];
        const float reciprocal =
            reciprocal_deviation(variance[row], instruction.details<NormGradientDetails>().epsilon);
        const float of_variance = -0.5F * reciprocal * reciprocal * reciprocal *
                                  sum_of(work, [&](uint64_t at) { return gradient[at] * centred[at]; });
        const float of_mean = -reciprocal * tree_sum(gradient) - of_variance * 2 / length * tree_sum(centred);
        for (uint64_t column = 0; column < x.columns(); ++column) {
            gradient[column] = gradient[column] * reciprocal + (of_variance * 2 * centred[column] + of_mean) / length;
            centred[column] *= reciprocal;
        }
    }
    store(instruction, kDst, gradients);
    store(instruction, kNormalised, x);
}

void parameter_gradients(const Instruction& instruction) {
    const Floats products = load(instruction, 2);
    const Floats gradients = load(instruction, 3);
    std::ranges::transform(products.all(), gradients.all(), &products[0], std::multiplies());
    store_column_sums(instruction, 0, products);
    store_column_sums(instruction, 1, gradients);
}

void welford_update(const Instruction& instruction) {
    using enum WelfordDetails::Place;
    const auto& details = instruction.details<WelfordDetails>();
    const Floats mean = load(instruction, kInMean);
    const Floats squares = load(instruction, kInSquares);
    const Floats x = load(instruction, kThird);
    for (uint64_t index = 0; index < details.head_length; ++index) {
        const float step = x[index] - mean[index];
        mean[index] += step * details.mean_factor;
        squares[index] += step * (x[index] - mean[index]);
    }
    store(instruction, kMean, mean);
    store(instruction, kSquares, squares);
}

void welford_finalise(const Instruction& instruction) {
    using enum WelfordDetails::Place;
    const auto& details = instruction.details<WelfordDetails>();
    const Floats means = load(instruction, kInMean);
    const Floats squares = load(instruction, kInSquares);
    const Floats counts = load(instruction, kThird);
    const auto count = [&](uint64_t at) {
        if (!counts.empty()) return counts[at];
        return static_cast<float>(at < details.head_length ? details.head_count : details.tail_count);
    };
    const Floats work(means.size());
    const Floats mean({1, 1});
    const Floats variance({1, 1});
    mean[0] = details.mean_factor *
              sum_of(work, [&](uint64_t at) { return details.weighs_means ? count(at) * means[at] : means[at]; });
    variance[0] = details.variance_factor * sum_of(work, [&](uint64_t at) {
                      return squares[at] + count(at) * (means[at] - mean[0]) * (means[at] - mean[0]);
                  });
    store(instruction, kMean, mean);
    store(instruction, kSquares, variance);
}

}  // namespace ascrig::exec::layers
