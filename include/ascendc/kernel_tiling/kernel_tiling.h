// The tilings that hosts hand to the high-level APIs, as kernels see them.
#pragma once

#include <cstdint>

namespace AscendC::tiling {

/// How a matrix product is cut up: into one block for each core (singleCoreM, singleCoreN, singleCoreK), and that into
/// base blocks of one Mmad each (baseM, baseN, baseK), of which L1 holds depthA1 and depthB1.
struct TCubeTiling {
#define ASCRIG_CUBE_TILING_FIELD(name) int32_t name = 0;
#include "kernel_tiling/cube_tiling_fields.def"
#undef ASCRIG_CUBE_TILING_FIELD
};

}  // namespace AscendC::tiling

using AscendC::tiling::TCubeTiling;
