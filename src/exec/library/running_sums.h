// CumSum on bytes.
#pragma once

#include <cstdint>

#include "ascrig/instruction.h"

namespace ascrig::exec {

struct RunningSumDetails {
    uint32_t rows;
    uint32_t columns;
    bool along_rows;
    bool by_halves;
};

void execute_running_sums(const Instruction& instruction);

}  // namespace ascrig::exec
