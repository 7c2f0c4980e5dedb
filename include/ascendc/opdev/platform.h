// The chip, as aclnn functions ask for it.
#pragma once

#include <string>

#include "graph/ascend_string.h"
#include "platform/platform_infos_def.h"
#include "platform/soc_spec.h"

namespace op {

enum class SocVersion {
    ASCEND910,
    ASCEND910B,
    ASCEND910_93,
    ASCEND950,
    ASCEND910_95 = ASCEND950,
    ASCEND910E,
    ASCEND310,
    ASCEND310P,
    ASCEND310B,
    ASCEND310C,
    ASCEND610LITE,
    KIRINX90,
    KIRIN9030,
    RESERVED_VERSION = 99999,
};

class PlatformInfo {
public:
    SocVersion GetSocVersion() const;
    const std::string& GetSocLongVersion() const;
    NpuArch GetCurNpuArch() const;
    uint32_t GetCubeCoreNum() const;
    uint32_t GetVectorCoreNum() const;
    int64_t GetBlockSize() const { return 32; }
    fe::PlatFormInfos* GetPlatformInfos() const;
};

const PlatformInfo& GetCurrentPlatformInfo();
ge::AscendString ToString(SocVersion version);

}  // namespace op
