// Calls that fill a tensor: with one value, with a block for each source element, or with consecutive numbers.
#pragma once

#include <cstdint>

#include "ascrig/api/lane_spec.h"

namespace ascrig::api {

void duplicate(const VectorArg& dst, uint64_t value_bits, const LaneSpec& lanes);
void duplicate_first(const VectorArg& dst, const TensorRef& src, int64_t count);
void fill_blocks(const VectorArg& dst, const TensorRef& src, int32_t repeats);
void fill_indices(const VectorArg& dst, uint64_t first_bits, const LaneSpec& lanes);

}  // namespace ascrig::api
