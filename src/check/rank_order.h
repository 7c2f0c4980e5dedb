// Order between ranks that outlasts a launch: what a launch has learnt of other ranks, the tasks after it know too.
#pragma once

#include <map>
#include <mutex>

#include "check/clock.h"
#include "machine/observer.h"

namespace ascrig::check {

class RankOrder {
public:
    // What a task knows as it starts, beyond its own TaskOrder.
    Horizon inherited_by(const machine::TaskOrder& order);
    // The same and that order, in the form in which a core tells it to other ranks.
    Horizon at_start_of(const machine::LaunchInfo& launch);

    void core_ended(const machine::LaunchInfo& launch, const Horizon& known);
    void end_launch(const machine::LaunchInfo& launch);
    void settle();

private:
    struct Running {
        Horizon at_start;
        Horizon learnt;
    };
    struct Legacy {
        uint64_t launch;
        Horizon known;
    };

    std::recursive_mutex mutex_;
    std::map<uint64_t, Running> running_;
    std::map<uint64_t, Legacy> legacies_;  // of each stream's last launch
    Horizon common_legacy_;
};

}  // namespace ascrig::check
