// The bodies of the functions that quantise and dequantise.
#pragma once

#include <cstdint>

#include "ascrig/api/layers/typed_tensor.h"
#include "ascrig/rounding.h"

namespace ascrig::api::layers {

enum class Rescaler : uint8_t { ascend_quant, ascend_dequant, ascend_anti_quant, quantize, dequantize, anti_quantize };

// A scale or an offset: `value` counts if there is no tensor.
struct Factor {
    TypedTensor tensor;
    float value = 0;
};

struct Rescaling {
    Rescaler function;
    TypedTensor dst, src;
    ScratchTensor scratch;
    Factor scale, offset;
};

// In the order of the vendor's policies.
enum class Sharing : uint8_t { tensor, channel, token, group, reserved };

struct Policy {
    Sharing sharing;
    int32_t group_axis;
    uint32_t rows, columns, group_size;
    Rounding rounding = Rounding::nearest_even;
};

// The 950's forms.
void rescale_by_policy(const Rescaling& rescaling, const Policy& policy);

// The forms that both chips have. `channels` counts where the scale is a tensor.
void quantise(const Rescaling& rescaling, uint32_t channels, uint32_t offset_channels, uint32_t count);
void dequantise(const Rescaling& rescaling, uint32_t rows, uint32_t stride, uint32_t columns, bool folds_single_row);
// `groups` is how many scales there are along K; 0 if the kernel has not said.
void antiquantise(const Rescaling& rescaling, uint32_t k, bool is_transposed, uint32_t groups);

}  // namespace ascrig::api::layers
