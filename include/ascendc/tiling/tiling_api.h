// The host's side of the high-level APIs.
#pragma once

#include "tiling/matmul/tilers.h"
#include "tiling/platform/platform_ascendc.h"
