// Hosts include this for the tiling classes of the high-level APIs.
#pragma once

#include "tiling/tiling_api.h"
