// What the checkers of all cores share.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <vector>

#include "check/allocation_log.h"
#include "check/checker.h"
#include "check/cross_flags.h"
#include "check/rank_order.h"

namespace ascrig::check {

class SharedState {
public:
    // `launch` is 0 for a call of the host's. The log lives until the host has freed it and no work can reach it.
    // Such a call must hold it meanwhile: another thread of the host's may settle at any moment.
    std::shared_ptr<AllocationLog> log_of(const machine::Allocation& allocation, uint64_t launch);
    void note_freed(const machine::Allocation& allocation);
    // To be reported at the launch's end, unless it has a race between cores.
    void add_unless_racy(uint64_t launch, std::vector<machine::Occurrence> occurrences);

    void end_launch(const machine::LaunchInfo& launch, std::vector<machine::Occurrence>& found);
    void settle(std::vector<machine::Occurrence>& found);

    CheckerSettings settings;
    OpenRounds rounds;
    RankOrder rank_order;

private:
    struct LaunchState {
        std::set<uint64_t> allocations;
        std::vector<machine::Occurrence> unless_racy;
    };

    void forget_unreachable();

    std::mutex mutex_;
    std::map<uint64_t, std::shared_ptr<AllocationLog>> logs_;  // by the allocation's serial number
    std::set<uint64_t> used_since_settled_;
    std::map<uint64_t, std::weak_ptr<const machine::Allocation>> freed_;
    size_t freed_at_next_look_ = 0;
    std::map<uint64_t, LaunchState> launches_;
};

}  // namespace ascrig::check
