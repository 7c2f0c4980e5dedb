// The tilings that hosts hand to the high-level APIs, as kernels see them.
#pragma once

#include <cstdint>

#include "kernel_tiling/layer_tilings.h"

namespace AscendC::tiling {

/// How a matrix product is cut up: into one block for each core (singleCoreM, singleCoreN, singleCoreK), and that into
/// base blocks of one Mmad each (baseM, baseN, baseK), of which L1 holds depthA1 and depthB1.
struct TCubeTiling {
#define ASCRIG_CUBE_TILING_FIELD(name) int32_t name = 0;
#include "kernel_tiling/cube_tiling_fields.def"
#undef ASCRIG_CUBE_TILING_FIELD
};

/// Only Mc2CcTilingConfig::GetTiling fills these two.
struct Mc2InitTiling {
    uint8_t reserved[64] = {};
};
struct Mc2CcTiling {
    uint8_t reserved[280] = {};
};

}  // namespace AscendC::tiling

using AscendC::tiling::Mc2CcTiling;
using AscendC::tiling::Mc2InitTiling;
using AscendC::tiling::TCubeTiling;
