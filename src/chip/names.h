// Names that follow from the table of chips.
#pragma once

#include <string>

#include "chip/chip.h"

namespace ascrig::chip {

// What the SoC names of its family start with: "Ascend910B".
std::string series_of(const Chip& chip);

// "910b, 910_93, 950", for messages.
std::string family_names();

}  // namespace ascrig::chip
