// The bodies of Mmad and its variants.
#pragma once

#include <cstdint>

#include "ascrig/element_type.h"
#include "ascrig/op.h"
#include "ascrig/tensor_ref.h"

namespace ascrig::api {

struct MatrixArg {
    const TensorRef* tensor;
    ElementType type;
};

// What the product is added to.
enum class Addend : uint8_t { zero, accumulator, bias };

struct MmadSpec {
    uint32_t m;
    uint32_t n;
    uint32_t k;
    Addend addend = Addend::zero;
    uint8_t unit_flag = 0;
    bool allows_gemv = true;    // with m = 1, the left matrix is then a plain row
    bool pads_k_to_16 = false;  // kDirectionAlign
};

// `op` is a row of ops/matrix.def. Without a `bias` tensor, Addend::bias reads the start of the bias table.
void mmad(Op op, const MatrixArg& c, const MatrixArg& a, const MatrixArg& b, const MatrixArg* bias,
          const MmadSpec& spec);

void set_hf32(bool enabled);
void set_hf32_rounding(bool ties_to_even);

}  // namespace ascrig::api
