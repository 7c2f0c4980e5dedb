/* ACL from C, with no other header. */
#include "acl/acl.h"
#include "acl/acl_prof.h"

int main(void) {
    void* memory = NULL;
    uint32_t word = 0;
    aclrtSetDevice(0);
    aclrtMalloc(&memory, sizeof word, ACL_MEM_MALLOC_HUGE_FIRST);
    aclprofPush(aclprofCreateStamp());
    aclrtMemset(memory, sizeof word, 0x11, sizeof word);
    aclrtMemcpy(&word, sizeof word, memory, sizeof word, ACL_MEMCPY_DEVICE_TO_HOST);
    return word == 0x11111111 ? EXIT_SUCCESS : EXIT_FAILURE;
}
