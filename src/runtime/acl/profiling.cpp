#include <atomic>
#include <string_view>

#include "acl/acl_prof.h"

uint64_t aclprofStr2Id(const char* message) { return std::hash<std::string_view>{}(message != nullptr ? message : ""); }

aclError aclprofRangePushEx(aclprofEventAttributes* /*attr*/) { return ACL_SUCCESS; }
aclError aclprofRangePop() { return ACL_SUCCESS; }

void* aclprofCreateStamp() {
    static char stamp;
    return &stamp;
}
void aclprofDestroyStamp(void* /*stamp*/) {}
aclError aclprofSetStampTraceMessage(void* /*stamp*/, const char* /*msg*/, uint32_t /*msgLen*/) { return ACL_SUCCESS; }
aclError aclprofMark(void* /*stamp*/) { return ACL_SUCCESS; }
aclError aclprofMarkEx(const char* /*msg*/, size_t /*msgLen*/, aclrtStream /*stream*/) { return ACL_SUCCESS; }
aclError aclprofPush(void* /*stamp*/) { return ACL_SUCCESS; }
aclError aclprofPop() { return ACL_SUCCESS; }

aclError aclprofRangeStart(void* /*stamp*/, uint32_t* rangeId) {
    static std::atomic<uint32_t> next_id{1};
    if (rangeId == nullptr) return ACL_ERROR_INVALID_PARAM;
    *rangeId = next_id++;
    return ACL_SUCCESS;
}
aclError aclprofRangeStop(uint32_t /*rangeId*/) { return ACL_SUCCESS; }
