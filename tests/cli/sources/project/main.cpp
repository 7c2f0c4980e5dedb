#include <cstdio>

#include "acl/acl.h"

void start(int* out);

int main() {
    void* device = nullptr;
    int host = 0;
    aclInit(nullptr);
    aclrtSetDevice(0);
    aclrtMalloc(&device, sizeof host, ACL_MEM_MALLOC_HUGE_FIRST);
    start(static_cast<int*>(device));
    aclrtSynchronizeDevice();
    aclrtMemcpy(&host, sizeof host, device, sizeof host, ACL_MEMCPY_DEVICE_TO_HOST);
    std::printf("answer %d\n", host);
}
