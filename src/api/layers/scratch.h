// The scratch that each layer needs: what a kernel's call demands, and what the host's Get*TmpSize gives.
//
// The documents list a function's steps but no sizes, so `least` is what those steps cannot do without. A chip with
// the register API keeps most of it in registers.
#pragma once

#include <cstdint>
#include <span>

#include "api/layers/call.h"
#include "ascrig/api/layers/normalisation.h"
#include "ascrig/api/layers/quantisation.h"
#include "ascrig/api/layers/reshaping.h"
#include "ascrig/api/layers/softmax.h"
#include "ascrig/api/layers/sorting.h"

namespace ascrig::api::layers::layer_scratch {

using chip::Architecture;

// `element` is the bytes of one, and `rows` those that may be worked on at once.

ScratchNeed pattern_reduction(const Architecture& chip, Size size, uint64_t element, bool joins_rows,
                              bool reuses_source);
ScratchNeed row_sums(const Architecture& chip, uint64_t columns, uint64_t element, uint64_t sum_element);
ScratchNeed xor_sum(const Architecture& chip, uint64_t count, bool reuses_source);

ScratchNeed softmax(const Architecture& chip, SoftmaxKind kind, Size size, uint64_t element);

ScratchNeed full_sort(uint64_t count);
ScratchNeed sort(const SortForm& form, uint64_t count, uint64_t element);
ScratchNeed top(const SortForm& form, Size size, bool is_small);

// Of a function that has to go through a type which neither src nor dst has, a repeat at a time or more.
ScratchNeed detour(const Architecture& chip, uint64_t count, uint64_t element);

// A unit is a row, or GroupNorm's group, or one block of BatchNorm's columns.
uint64_t norm_unit_bytes(Norm kind, const NormShape& shape, uint64_t element);
ScratchNeed norm(const Architecture& chip, Norm kind, const NormShape& shape, uint64_t element);

ScratchNeed broadcast(const Architecture& chip, std::span<const uint32_t> to, std::span<const uint32_t> from,
                      uint64_t element);
ScratchNeed pad(const Architecture& chip, uint64_t row_bytes);
ScratchNeed transposition(const Architecture& chip, uint32_t kind, const HeadShape& shape, uint64_t element);
ScratchNeed volume(const Architecture& chip, const VolumeShape& shape);

}  // namespace ascrig::api::layers::layer_scratch
