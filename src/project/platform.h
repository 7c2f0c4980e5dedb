// The names by which operator projects know a chip.
#pragma once

#include <string>

#include "chip/chip.h"

namespace ascrig::project {

std::string compute_unit_of(const chip::Chip& chip);  // "ascend910b"

// Whether a name in AddConfig or ASCEND_COMPUTE_UNIT, in any case, means this chip or another of its family.
bool means_chip(std::string unit, const chip::Chip& chip);

}  // namespace ascrig::project
