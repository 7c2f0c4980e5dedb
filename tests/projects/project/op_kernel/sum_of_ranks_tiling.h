#pragma once

#include "kernel_tiling/kernel_tiling.h"

struct SumOfRanksTiling {
    Mc2InitTiling init;
    Mc2CcTiling collective;
    uint64_t count;
};
