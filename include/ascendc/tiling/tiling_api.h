// The host's side of the high-level APIs, and the macros that nest their tilings in the host's own.
#pragma once

#include "register/tilingdata_base.h"
#include "tiling/library/all.h"
