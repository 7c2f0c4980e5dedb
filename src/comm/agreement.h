// Before each round the ranks meet, and compare what they ask for.
#pragma once

#include "comm/collectives.h"

namespace ascrig::comm {

// Stops the core if they differ. It fills in the receives of an AlltoAllvWrite.
void agree(machine::RankCore& core, Member& member, Round& round);

}  // namespace ascrig::comm
