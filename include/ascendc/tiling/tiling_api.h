// The host's side of the high-level APIs.
#pragma once

// Hosts print to std::cout with no other header for it.
#include <iostream>

#include "graph/tensor.h"
#include "tiling/hccl/hccl_tiling.h"
#include "tiling/library/layers.h"
#include "tiling/library/maths.h"
#include "tiling/matmul/tilers.h"
#include "tiling/platform/platform_ascendc.h"
