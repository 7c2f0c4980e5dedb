// The two folds of matrix.h that run on the host's vector registers. They give the plain loops' bits.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

namespace ascrig::exec::layers {

inline constexpr uint64_t kMostSummedAtOnce = 4096;

float sum_in_pairs(std::span<const float> values);

// Nothing if there is a NaN, or less than a vector of values.
std::optional<float> greatest_in_lanes(std::span<const float> values);

}  // namespace ascrig::exec::layers
