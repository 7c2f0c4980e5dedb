// Ops::Base, the platform getters that the vendor's operator libraries tile with. A context is any object with
// GetPlatformInfo(), such as a gert::TilingContext.
#pragma once

#include <cstdint>

#include "tiling/platform/platform_ascendc.h"

namespace Ops::Base {

// These are constants, the 950's, whatever the context. It may be null.
#define ASCRIG_PLATFORM_CONSTANT(name, value) \
    template <class T>                        \
    uint32_t name(const T* /*context*/) {     \
        return value;                         \
    }
ASCRIG_PLATFORM_CONSTANT(GetUbBlockSize, 32)
ASCRIG_PLATFORM_CONSTANT(GetVRegSize, 256)
ASCRIG_PLATFORM_CONSTANT(GetCacheLineSize, 256)
ASCRIG_PLATFORM_CONSTANT(GetSectorCacheLineSize, 128)
ASCRIG_PLATFORM_CONSTANT(GetNddmaDcacheSize, 8192)
ASCRIG_PLATFORM_CONSTANT(GetSimtMaxThreadNum, 2048)
ASCRIG_PLATFORM_CONSTANT(GetSimtMaxDCacheSize, 131072)
#undef ASCRIG_PLATFORM_CONSTANT

namespace detail {
// 0 if there is no context, or it has no platform.
template <class T, class Question>
uint32_t ask_platform(const T* context, Question question) {
    if (context == nullptr || context->GetPlatformInfo() == nullptr) return 0;
    return question(platform_ascendc::PlatformAscendC(context->GetPlatformInfo()));
}
}  // namespace detail

template <class T>
uint32_t GetAivCoreNum(const T* context) {
    return detail::ask_platform(context, [](const auto& platform) { return platform.GetCoreNumAiv(); });
}

template <class T>
uint32_t GetAicCoreNum(const T* context) {
    return detail::ask_platform(context, [](const auto& platform) { return platform.GetCoreNumAic(); });
}

template <class T>
uint32_t GetUbSize(const T* context) {
    return detail::ask_platform(context, [](const auto& platform) {
        uint64_t bytes = 0;
        platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, bytes);
        return static_cast<uint32_t>(bytes);
    });
}

template <class T>
uint32_t GetWorkspaceSize(const T* context) {
    return detail::ask_platform(context, [](const auto& platform) { return platform.GetLibApiWorkSpaceSize(); });
}

}  // namespace Ops::Base
