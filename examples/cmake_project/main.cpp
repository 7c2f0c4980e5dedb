#include <cstdio>
#include <numeric>
#include <vector>

#include "acl/acl.h"
#include "ramp.h"

int main() {
    constexpr uint32_t kBlocks = 4;
    constexpr size_t kLength = kBlocks * kRampBlockLength;
    constexpr size_t kBytes = kLength * sizeof(float);
    std::vector<float> ramp(kLength);
    std::vector<float> expected(kLength);
    std::iota(expected.begin(), expected.end(), 0.0f);

    void* output = nullptr;
    aclInit(nullptr);
    aclrtSetDevice(0);
    aclrtMalloc(&output, kBytes, ACL_MEM_MALLOC_HUGE_FIRST);
    launch_ramp(kBlocks, nullptr, output);
    aclrtSynchronizeDevice();
    aclrtMemcpy(ramp.data(), kBytes, output, kBytes, ACL_MEMCPY_DEVICE_TO_HOST);
    aclrtFree(output);
    aclrtResetDevice(0);
    aclFinalize();

    const bool right = aclrtGetLastError(ACL_RT_THREAD_LEVEL) == ACL_SUCCESS && ramp == expected;
    std::printf("the ramp from 0 to %zu is %s\n", kLength - 1, right ? "right" : "wrong");
    return right ? 0 : 1;
}
