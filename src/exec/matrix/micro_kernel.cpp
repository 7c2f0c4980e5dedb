// BLIS picks its kernels by the processor's model, and takes one that is newer than itself for a generic one. So they
// are picked here, by features, and linked alone: that also leaves no library to load when a program starts.
#include "exec/matrix/micro_kernel.h"

#include <blis.h>
#include <hwy/targets.h>

#include <algorithm>
#include <cmath>

namespace ascrig::exec {
namespace {

constexpr int64_t kPlainRows = 2;
constexpr int64_t kPlainColumns = 16;

// Fused where every processor of the architecture can, as on AArch64: the bits are then those of BLIS's kernels.
float multiply_add(float left, float right, float sum) {
#ifdef FP_FAST_FMAF
    return std::fma(left, right, sum);
#else
    return sum + left * right;
#endif
}

// The compiler vectorises this for the hosts that have none of the kernels below.
void multiply_plainly(int64_t depth, float* left, float* right, float* tile) {
    float sums[kPlainRows][kPlainColumns] = {};
    for (int64_t step = 0; step < depth; ++step, left += kPlainRows, right += kPlainColumns) {
#pragma GCC unroll 2
        for (int64_t row = 0; row < kPlainRows; ++row) {
#pragma GCC unroll 16
            for (int64_t column = 0; column < kPlainColumns; ++column) {
                sums[row][column] = multiply_add(left[row], right[column], sums[row][column]);
            }
        }
    }
    std::copy_n(&sums[0][0], kPlainRows * kPlainColumns, tile);
}

// The kernel's own first factor is the one that has `kFirstLines`; `kTransposes` if that is the right one.
template <auto kKernel, dim_t kFirstLines, dim_t kSecondLines, bool kTransposes>
void multiply_with_blis(int64_t depth, float* left, float* right, float* tile) {
    float one = 1;
    float zero = 0;
    auxinfo_t next_panels{};
    bli_auxinfo_set_next_ab(left, right, &next_panels);
    kKernel(kFirstLines, kSecondLines, static_cast<dim_t>(depth), &one, kTransposes ? right : left,
            kTransposes ? left : right, &zero, tile, kTransposes ? 1 : kSecondLines, kTransposes ? kFirstLines : 1,
            &next_panels, nullptr);
}

}  // namespace

const MicroKernel& micro_kernel_for([[maybe_unused]] int64_t simd_target) {
#if defined(BLIS_KERNELS_SKX)
    static constexpr MicroKernel kAvx512{12, 32, multiply_with_blis<bli_sgemm_skx_asm_32x12_l2, 32, 12, true>};
    if (simd_target == HWY_AVX3) return kAvx512;
#endif
#if defined(BLIS_KERNELS_HASWELL)
    static constexpr MicroKernel kAvx2{6, 16, multiply_with_blis<bli_sgemm_haswell_asm_6x16, 6, 16, false>};
    if (simd_target == HWY_AVX2) return kAvx2;
#endif
    static constexpr MicroKernel kPlain{kPlainRows, kPlainColumns, multiply_plainly};
    return kPlain;
}

}  // namespace ascrig::exec
