#pragma once

#include "mc2/tiling.h"

struct AllGatherMatmulTilingData {
    AscendC::tiling::Mc2InitTiling init;  // HCCL needs it first
    AscendC::tiling::Mc2CcTiling collective;
    mc2::Tiling tiles;
};
