// Another of the vendor's paths to the same header.
#pragma once

#include "tiling/platform/platform_ascendc.h"
