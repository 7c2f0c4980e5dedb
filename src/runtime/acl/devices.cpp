// What a device says of itself, and its settings.
#include "runtime/acl/handles.h"
#include "runtime/session.h"

namespace ascrig::runtime::acl {
namespace {

int64_t attribute_of(unsigned device, aclrtDevAttr attribute) {
    const chip::Chip& chip = session_chip();
    switch (attribute) {
        case ACL_DEV_ATTR_AICPU_CORE_NUM: return chip.architecture.ai_cpu_cores;
        case ACL_DEV_ATTR_AICORE_CORE_NUM:
        case ACL_DEV_ATTR_CUBE_CORE_NUM: return chip.cube_cores;
        case ACL_DEV_ATTR_VECTOR_CORE_NUM: return chip.vector_cores;
        case ACL_DEV_ATTR_UBUF_PER_VECTOR_CORE: return chip.architecture.bytes_of(Memory::ub);
        case ACL_DEV_ATTR_TOTAL_GLOBAL_MEM_SIZE: return static_cast<int64_t>(chip.gm_bytes);
        case ACL_DEV_ATTR_L2_CACHE_SIZE: return static_cast<int64_t>(chip.l2_bytes);
        case ACL_DEV_ATTR_PHY_CHIP_ID: return device;
        case ACL_DEV_ATTR_IS_VIRTUAL: return 0;
        case ACL_DEV_ATTR_NPU_ARCH: return chip.architecture.number;
        case ACL_DEV_ATTR_WARP_SIZE:
        case ACL_DEV_ATTR_MAX_THREAD_PER_VECTOR_CORE: not_modelled("aclrtGetDeviceInfo of a SIMT attribute");
    }
    throw Failure{ACL_ERROR_RT_PARAM_INVALID, fmt::format("{} is no aclrtDevAttr", static_cast<int>(attribute))};
}

uint32_t core_limit(aclrtDevResLimitType type) {
    return type == ACL_RT_DEV_RES_CUBE_CORE ? session_chip().cube_cores : session_chip().vector_cores;
}

void require_peer(int32_t peer) {
    require(device_of(peer) != current_context()->device, ACL_ERROR_INVALID_PARAM, "a device is not its own peer");
}

}  // namespace

extern "C" {

aclError aclrtGetVersion(int32_t* majorVersion, int32_t* minorVersion, int32_t* patchVersion) {
    return call(__func__, [&] {
        *non_null(majorVersion, "majorVersion") = ACL_MAJOR_VERSION;
        *non_null(minorVersion, "minorVersion") = ACL_MINOR_VERSION;
        *non_null(patchVersion, "patchVersion") = ACL_PATCH_VERSION;
    });
}

aclError aclrtGetRunMode(aclrtRunMode* runMode) {
    return call(__func__, [&] { *non_null(runMode, "runMode") = ACL_HOST; });
}

aclError aclrtGetDeviceCount(uint32_t* count) {
    return call(__func__, [&] { *non_null(count, "count") = machine::Machine::kDeviceCount; });
}

// The name is a view of a whole string literal.
const char* aclrtGetSocName() { return session_chip().soc_name.data(); }

aclError aclrtGetDeviceInfo(uint32_t deviceId, aclrtDevAttr attr, int64_t* value) {
    return call(__func__, [&] { *non_null(value, "value") = attribute_of(device_of(deviceId), attr); });
}

aclError aclGetDeviceCapability(uint32_t deviceId, aclDeviceInfo deviceInfo, int64_t* value) {
    return call(__func__, [&] {
        constexpr aclrtDevAttr kAttributes[] = {ACL_DEV_ATTR_AICORE_CORE_NUM, ACL_DEV_ATTR_VECTOR_CORE_NUM,
                                                ACL_DEV_ATTR_L2_CACHE_SIZE};
        const auto index = static_cast<int>(deviceInfo);
        require(index >= 0 && index < std::ssize(kAttributes), ACL_ERROR_INVALID_PARAM, "{} is no aclDeviceInfo",
                index);
        *non_null(value, "value") = attribute_of(device_of(deviceId), kAttributes[index]);
    });
}

aclError aclrtGetDeviceResLimit(int32_t deviceId, aclrtDevResLimitType type, uint32_t* value) {
    return call(__func__, [&] {
        device_of(deviceId);
        *non_null(value, "value") = core_limit(type);
    });
}

aclError aclrtGetResInCurrentThread(aclrtDevResLimitType type, uint32_t* value) {
    return call(__func__, [&] { *non_null(value, "value") = core_limit(type); });
}

aclError aclrtSetDeviceSatMode(aclrtFloatOverflowMode mode) {
    return call(__func__, [&] {
        if (mode == ACL_RT_OVERFLOW_MODE_SATURATION) not_modelled("ACL_RT_OVERFLOW_MODE_SATURATION");
        require(mode == ACL_RT_OVERFLOW_MODE_INFNAN, ACL_ERROR_INVALID_PARAM, "mode is no overflow mode");
    });
}

aclError aclrtGetDeviceSatMode(aclrtFloatOverflowMode* mode) {
    return call(__func__, [&] { *non_null(mode, "mode") = ACL_RT_OVERFLOW_MODE_INFNAN; });
}

aclError aclrtDeviceCanAccessPeer(int32_t* canAccessPeer, int32_t deviceId, int32_t peerDeviceId) {
    return call(__func__, [&] {
        *non_null(canAccessPeer, "canAccessPeer") = device_of(deviceId) != device_of(peerDeviceId) ? 1 : 0;
    });
}

aclError aclrtDeviceEnablePeerAccess(int32_t peerDeviceId, uint32_t /*flags*/) {
    return call(__func__, [&] { require_peer(peerDeviceId); });
}

aclError aclrtDeviceDisablePeerAccess(int32_t peerDeviceId) {
    return call(__func__, [&] { require_peer(peerDeviceId); });
}

// These limit a device's time, of which the host's says nothing. --timeout takes their place.
aclError aclrtSetOpWaitTimeout(uint32_t /*timeout*/) { return ACL_SUCCESS; }
aclError aclrtSetOpExecuteTimeOut(uint32_t /*timeout*/) { return ACL_SUCCESS; }
aclError aclrtSetOpExecuteTimeOutWithMs(uint32_t /*timeout*/) { return ACL_SUCCESS; }

}  // extern "C"
}  // namespace ascrig::runtime::acl
