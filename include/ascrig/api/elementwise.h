// The bodies of the element-wise APIs: arithmetic, logic, comparison and selection.
#pragma once

#include <cstdint>

#include "ascrig/api/lane_spec.h"
#include "ascrig/op.h"

namespace ascrig::api {

// One value for every lane, as the first or the second source.
struct ScalarArg {
    uint64_t bits;
    const TensorRef* element;  // if not null, the value is this tensor's first element
    bool first;
};

// What the `config` of Div, Exp, Ln, Sqrt, Rsqrt and Reciprocal asks for.
enum class Algorithm : uint8_t {
    intrinsic,
    flushing,        // subnormal numbers count as zero
    gradual,         // they are kept
    gradual_half,    // they are kept in half alone
    exact_flushing,  // the last three take float alone
    exact_gradual,
    fast_inverse,
};

enum class Comparison : uint8_t { less, greater, equal, less_or_equal, greater_or_equal, not_equal };

enum class SelectMode : uint8_t { same_bits_each_repeat, tensor_and_scalar, two_tensors };

void apply_unary(Op op, const LaneSpec& lanes, const VectorArg& dst, const VectorArg& src,
                 Algorithm algorithm = Algorithm::intrinsic);
void apply_binary(Op op, const LaneSpec& lanes, const VectorArg& dst, const VectorArg& src0, const VectorArg& src1,
                  Algorithm algorithm = Algorithm::intrinsic);
void apply_binary(Op op, const LaneSpec& lanes, const VectorArg& dst, const VectorArg& src, const ScalarArg& scalar);

void shift(Op op, const LaneSpec& lanes, const VectorArg& dst, const VectorArg& src, int64_t places, bool rounds);
void multiply_wide(const LaneSpec& lanes, const VectorArg& low, const VectorArg& high, const VectorArg& src0,
                   const VectorArg& src1);

// A null `dst` stands for the compare mask register.
void compare(const LaneSpec& lanes, const VectorArg* dst, const VectorArg& src0, const VectorArg& src1,
             Comparison comparison);
void compare(const LaneSpec& lanes, const VectorArg& dst, const VectorArg& src, const ScalarArg& scalar,
             Comparison comparison);
void get_compare_mask(const VectorArg& dst);
void set_compare_mask(const VectorArg& src);

// A null `selector` or `scalar` is taken from the compare mask register.
void select_tensors(const LaneSpec& lanes, const VectorArg& dst, const VectorArg* selector, const VectorArg& src0,
                    const VectorArg& src1, SelectMode mode);
void select_scalar(const LaneSpec& lanes, const VectorArg& dst, const VectorArg& selector, const VectorArg& src,
                   const ScalarArg* scalar, SelectMode mode);

struct Interpolation {
    VectorArg dst;
    const TensorRef* blocks;
    const TensorRef* offsets;
    const TensorRef* weights;
    const TensorRef* scratch;
    int32_t terms;         // repeats of gathered blocks that are summed into each repeat of dst
    int32_t row_elements;  // from one repeat of dst to the next
    bool weighs_each_block;
};
void interpolate(const LaneSpec& lanes, const Interpolation& arguments);

}  // namespace ascrig::api
