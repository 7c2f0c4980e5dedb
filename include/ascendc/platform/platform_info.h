// The platform, for host code that has no context to ask.
#pragma once

#include "platform/platform_infos_def.h"

namespace fe {

struct PlatformInfo {
    struct {
        std::string short_soc_version;
    } str_info;
    struct {
        uint32_t ai_core_cnt = 0;
        uint32_t vector_core_cnt = 0;
        uint64_t l2_size = 0;
    } soc_info;
};

struct OptionalInfo {
    std::string soc_version;
};

class PlatformInfoManager {
public:
    static PlatformInfoManager& Instance();
    uint32_t GetPlatformInfoWithOutSocVersion(PlatformInfo& info, OptionalInfo& optional);
};

}  // namespace fe
