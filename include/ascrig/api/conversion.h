// The bodies of Cast, of the calls that compute and then cast, and of the registers that steer them.
#pragma once

#include <cstdint>

#include "ascrig/api/lane_spec.h"
#include "ascrig/op.h"
#include "ascrig/rounding.h"

namespace ascrig::api {

void cast(const VectorArg& dst, const VectorArg& src, Rounding rounding, const LaneSpec& lanes);
void truncate(const VectorArg& dst, const VectorArg& src, Rounding rounding, int64_t count);
void cast_dequantise(const VectorArg& dst, const VectorArg& src, bool uses_table, bool second_half,
                     const LaneSpec& lanes);

// AddDeqRelu, AddReluCast, SubReluCast or MulCast.
void combine_and_cast(Op op, const VectorArg& dst, const VectorArg& src0, const VectorArg& src1, const LaneSpec& lanes);

// The factor is the first element of `factor_tensor`, if there is one.
void scale_and_cast(const VectorArg& dst, const VectorArg& src, float factor, const VectorArg* factor_tensor,
                    int64_t count);

// The scalar unit's conversion of a float. Returns the result's bits.
uint64_t cast_scalar(float value, ElementType to, Rounding rounding);

// The three forms of SetDeqScale. Each array has 16 entries.
void set_dequantisation_factor(uint16_t half_bits);
void set_quantiser(float scale, int16_t offset, bool is_signed);
void set_quantiser_table(const TensorRef& table, const float* scales, const int16_t* offsets, const bool* are_signed);

// Bits `first` to `last` of the CTRL register.
uint64_t get_control(unsigned first, unsigned last);
void set_control(unsigned first, unsigned last, int64_t value);
void set_whole_control(uint64_t value);
void reset_control(unsigned first, unsigned last);

// Whether floats saturate, or else whether casts to integers do.
bool get_saturation(bool of_floats);
void set_saturation(bool of_floats, bool saturates);

}  // namespace ascrig::api
