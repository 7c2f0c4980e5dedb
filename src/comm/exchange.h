// Every rank sends some bytes to each other rank, and receives some from each.
#pragma once

#include <span>
#include <vector>

#include "comm/collectives.h"

namespace ascrig::comm {

struct Exchange {
    explicit Exchange(uint32_t ranks) : sends(ranks), receives(ranks) {}

    // By rank; the own rank's are left alone.
    std::vector<std::span<const std::byte>> sends;
    std::vector<std::span<std::byte>> receives;
};

// Stops the core if a rank that it needs will never take part.
void run_exchange(machine::RankCore& core, Member& member, const Round& round, Exchange exchange);

}  // namespace ascrig::comm
