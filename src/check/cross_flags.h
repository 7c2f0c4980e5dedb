// Cross-core flags and barriers: what each round publishes, and the limits of a hardware flag's counter.
#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <tuple>
#include <vector>

#include "check/pipe_order.h"
#include "machine/observer.h"

namespace ascrig::check {

// The rounds that some receiver has yet to take, of all launches.
class OpenRounds {
public:
    struct Taken {
        Horizon published;
        SiteId posted_at;
    };

    void post(const CoreId& sender, const machine::Round& round, const Horizon& published, SiteId site);
    Taken take(const CoreId& receiver, const machine::Round& round);
    // Reports the hardware flags that were set and not waited for.
    void end_launch(const machine::LaunchInfo& launch, std::vector<machine::Occurrence>& found);

private:
    struct Entry {
        machine::Channel channel;
        Horizon published;
        machine::CoreName first_sender;
        SiteId site;
        uint32_t posts = 0;
        uint32_t takes = 0;
    };

    std::mutex mutex_;
    std::map<std::tuple<uint64_t, uint64_t, uint64_t>, Entry> entries_;  // by launch, channel and round
};

// One core's side of them.
class CrossFlags {
public:
    CrossFlags(machine::ObservedCore& core, PipeOrder& order, OpenRounds& rounds)
        : core_(core), order_(order), rounds_(rounds) {}

    void post(Pipe pipe, const machine::Round& round, SiteId site);
    void receive(Pipe pipe, const machine::Round& round, SiteId site);

private:
    machine::ObservedCore& core_;
    PipeOrder& order_;
    OpenRounds& rounds_;
    std::map<uint64_t, std::deque<Tick>> recent_waits_;  // by channel, on the progress track
};

}  // namespace ascrig::check
