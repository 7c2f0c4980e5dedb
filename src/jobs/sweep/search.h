// Which cases a sweep runs, and in what order. That depends on the seed and on the outcomes, and never on the time.
#pragma once

#include "jobs/sweep/history.h"

namespace ascrig::jobs::sweep {

// `cores` is the chip's number of vector cores. Both are for History::spend.

// Returns when it has no case left, or when it has long found none that runs.
void explore(History& history, int64_t cores, uint64_t seed);

// Makes the history's failure as small as it can.
void shrink(History& history, int64_t cores);

}  // namespace ascrig::jobs::sweep
