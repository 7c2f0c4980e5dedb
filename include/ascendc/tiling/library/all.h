// The tiling and sizing functions of every high-level API.
#pragma once

// Hosts print to std::cout and call memcpy_s with no other header for them.
#include <iostream>

#include "graph/tensor.h"
#include "securec.h"
#include "tiling/hccl/hccl_tiling.h"
#include "tiling/library/layers.h"
#include "tiling/library/maths.h"
#include "tiling/matmul/tilers.h"
#include "tiling/platform/platform_ascendc.h"
