// The bodies of the softmax functions.
#pragma once

#include <cstdint>

#include "ascrig/api/layers/typed_tensor.h"
#include "ascrig/hardware.h"

namespace ascrig::api::layers {

enum class SoftmaxKind : uint8_t { plain, simple, logarithmic, flash, flash_v2, flash_v3, gradient, gradient_front };

struct SoftmaxShape {
    uint32_t rows, columns;  // with their padding
    uint32_t valid_rows, valid_columns;
    uint32_t rows_at_once;  // that the tiling has scratch for
};

struct SoftmaxForm {
    SoftmaxKind kind;
    bool is_nz = false;
    bool is_basic_block = false;
    bool updates = false;
    bool has_dense_statistics = false;  // one element for each row, not one block
};

struct SoftmaxTensors {
    TypedTensor dst, src;
    ScratchTensor scratch;
    TypedTensor sum{}, max{}, in_sum{}, in_max{}, exp_max{};
    TypedTensor extra{};  // SoftmaxFlashV2's outReduceMax, or SoftmaxFlashV3's mean
    TypedTensor in_mean{};
};

// SoftmaxFlashV3's own parameters.
struct MeanShift {
    uint32_t tile_count = 0;
    uint32_t parts = 0;
    float alpha = 0;
};

void softmax(const SoftmaxForm& form, const SoftmaxShape& shape, const SoftmaxTensors& tensors,
             const MeanShift& shift = {});
void softmax_gradient(const SoftmaxForm& form, const SoftmaxShape& shape, const SoftmaxTensors& tensors,
                      TypedTensor gradient, bool stops_at_sum);

// AdjustSoftMaxRes.
bool replace_rows(const SoftmaxForm& form, const SoftmaxShape& shape, TypedTensor rows, TypedTensor max,
                  uint32_t wanted_bits, float replacement);

// The scratch for one row on a chip without the register API. Kernels work out tilings too, at compile time.
constexpr uint64_t softmax_row_bytes(SoftmaxKind kind, uint64_t columns, uint32_t element_bytes) {
    const bool is_gradient = kind == SoftmaxKind::gradient || kind == SoftmaxKind::gradient_front;
    const uint64_t floats = element_bytes < sizeof(float) || is_gradient ? columns * sizeof(float) : 0;
    return floats + (kind == SoftmaxKind::simple ? 0 : is_gradient ? kBlockBytes : kBlockBytes + kRepeatBytes);
}

}  // namespace ascrig::api::layers
