// The element-wise functions of the high-level library, on bytes.
#pragma once

#include <cstddef>
#include <cstdint>

#include "ascrig/api/maths.h"
#include "ascrig/instruction.h"

namespace ascrig::exec {

struct MathsDetails {
    static constexpr unsigned kMaxSources = 3;
    static constexpr int8_t kImmediate = -1;

    struct Source {
        uint64_t bits;   // of an immediate
        int8_t operand;  // or kImmediate
        ElementType type;
        bool is_scalar;
    };

    api::Maths function;
    uint8_t source_count;
    Source sources[kMaxSources];
};

// The first operand is the result; SinCos has two.
void execute_maths(const Instruction& instruction);

// Lanes are computed this many at a time, which is whole vectors on any target.
inline constexpr size_t kMathsBatch = 256;

// Reads and writes `count` floats, rounded up to whole vectors. The arrays are aligned for them.
void compute_maths(api::Maths function, float* result, const float (*sources)[kMathsBatch], size_t count);

// The derivative of the logarithm of the gamma function.
float digamma(float value);

// e to the floor of the value, times so many terms of the Taylor series of the rest.
float exp_by_series(float value, unsigned terms);

}  // namespace ascrig::exec
