#include <cstdio>

#include "steps.h"

#ifdef ASCENDC_CPU_DEBUG
#include "tikicpulib.h"

extern "C" void describe(GM_ADDR out, uint16_t count, float scale, GM_ADDR workspace, Steps tiling);

static void run(int* numbers, Steps steps) {
    auto* out = static_cast<uint8_t*>(AscendC::GmAlloc(3 * sizeof(int)));
    ICPU_RUN_KF(describe, 1, out, 3, 0.5F, nullptr, steps);
    memcpy(numbers, out, 3 * sizeof(int));
    AscendC::GmFree(out);
}
#else
#include "acl/acl.h"
#include "aclrtlaunch_describe.h"

static void run(int* numbers, Steps steps) {
    void* out = nullptr;
    void* workspace = nullptr;
    aclrtSetDevice(0);
    aclrtMalloc(&out, 3 * sizeof(int), ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMalloc(&workspace, 17 << 20, ACL_MEM_MALLOC_HUGE_FIRST);
    ACLRT_LAUNCH_KERNEL(describe)(1, nullptr, out, 3, 0.5F, workspace, &steps);
    aclrtSynchronizeDevice();
    aclrtMemcpy(numbers, 3 * sizeof(int), out, 3 * sizeof(int), ACL_MEMCPY_DEVICE_TO_HOST);
    aclrtFree(workspace);
    aclrtFree(out);
}
#endif

int main() {
    int numbers[3] = {};
    run(numbers, {10, 20});
    std::printf("%d %d %d\n", numbers[0], numbers[1], numbers[2]);
}
