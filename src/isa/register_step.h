// One operation of a running register function, as the timing model needs it.
#pragma once

#include <cstdint>

#include "ascrig/element_type.h"
#include "ascrig/registers.h"

namespace ascrig::isa {

struct RegisterStep {
    reg::Operation operation;
    ElementType type;
    uint8_t passes;  // 2 on a pair of registers; for a strided load or store, its blocks in one group of banks
    // Numbers that tell the kernel's registers apart; 0 for none.
    uint32_t result;
    uint32_t first;
    uint32_t second;
};

}  // namespace ascrig::isa
