// What stands behind the vendor's opaque description of a platform.
#pragma once

#include "chip/chip.h"

namespace fe {

class PlatFormInfos {
public:
    const ascrig::chip::Chip& chip;
};

}  // namespace fe
