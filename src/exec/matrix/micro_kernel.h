// The innermost loop of a matrix product: BLIS's, for the host's processor.
#pragma once

#include <cstdint>

namespace ascrig::exec {

struct MicroKernel {
    static constexpr int64_t kMostLines = 32;

    int64_t rows;     // even
    int64_t columns;  // a multiple of 16
    // Overwrites the row-major `tile`. Each panel has its lines side by side for one step along k after another.
    // `right` and `tile` are aligned to 64 bytes.
    void (*multiply)(int64_t depth, float* left, float* right, float* tile);
};

// The best that a host with this Highway target can run.
const MicroKernel& micro_kernel_for(int64_t simd_target);

}  // namespace ascrig::exec
