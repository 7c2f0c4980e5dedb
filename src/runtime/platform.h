// The vendor's description of a platform, and the chip that stands behind it.
#pragma once

#include "chip/chip.h"
#include "platform/platform_infos_def.h"
