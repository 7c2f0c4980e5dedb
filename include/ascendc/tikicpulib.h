// The vendor's calls for running a kernel from a unit test. They need no rewriting of the source.
#pragma once

// Tests rely on getting these through this header.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "ascrig/launch.h"
#include "kernel_operator.h"
#include "securec.h"

enum class KernelMode { MIX_MODE = 0, AIC_MODE, AIV_MODE, MIX_AIC_1_1 };

namespace AscendC {

using ::KernelMode;

// GM that the host reads and writes through the same pointer. It starts as zeros.
void* GmAlloc(size_t size);
void GmFree(void* ptr);

// Which cores ICPU_RUN_KF starts for a kernel that does not say.
void SetKernelMode(KernelMode mode);

}  // namespace AscendC

namespace ascrig::cpu_debug {

void set_tiling_key(uint64_t key);

// Returns when the kernel has ended.
void run(const char* name, uint64_t blocks, BoundKernel kernel);

#ifdef __NPU_ARCH__
[[maybe_unused]] static const bool kDeclared = (declare_architecture(__NPU_ARCH__), true);
#endif

}  // namespace ascrig::cpu_debug

#define ICPU_SET_TILING_KEY(tilingKey) ::ascrig::cpu_debug::set_tiling_key(tilingKey)

// The arguments are evaluated once, on the host, and not by each core.
#define ICPU_RUN_KF(func, numBlocks, ...)                                                                        \
    [&](auto... ascrig_arguments) {                                                                              \
        ::ascrig::cpu_debug::run(#func, numBlocks, ::ascrig::bind_kernel([&] { (func)(ascrig_arguments...); })); \
    }(__VA_ARGS__)
