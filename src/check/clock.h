// Vector clocks: what is certain to have ended, in this core's pipes and in other cores'.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "ascrig/hardware.h"
#include "machine/findings.h"
#include "machine/task_order.h"

namespace ascrig::check {

// Instructions are counted from 1 on each pipe. Knowing a tick means knowing all before it.
using Tick = uint64_t;

// A clock has a track for each pipe, and one for the steps that end as they happen: waits, and scalar reads of GM.
inline constexpr unsigned kProgressTrack = kPipeCount;
using Ticks = std::array<Tick, kPipeCount + 1>;

constexpr unsigned track_of(Pipe pipe) { return static_cast<unsigned>(pipe); }

inline void advance(Ticks& ticks, const Ticks& other) {
#pragma GCC unroll 8
    for (unsigned track = 0; track < ticks.size(); ++track) ticks[track] = std::max(ticks[track], other[track]);
}

// One core of one launch.
struct CoreId {
    uint64_t launch;
    machine::CoreName name;
    uint64_t stream = 0;  // of the launch

    auto operator<=>(const CoreId&) const = default;
};

// What is known of other cores. It never changes, so pipes share it, and mostly join by comparing pointers.
class Horizon {
public:
    Ticks of(const CoreId& core) const;
    Horizon with(const CoreId& core, const Ticks& ticks) const;

    // Ranks also tell one another which whole tasks have ended. The cores of those are then forgotten.
    bool has_ended(uint64_t stream, uint64_t serial) const;
    Horizon with_ended(machine::EndedTasks tasks) const;

    void join(const Horizon& other) {
        if (known_ != other.known_ && other.known_ != nullptr) join_slowly(other);
    }
    bool is_same(const Horizon& other) const { return known_ == other.known_; }

private:
    struct Entry {
        CoreId core;
        Ticks ticks;

        bool operator==(const Entry&) const = default;
    };
    struct Known {
        std::vector<Entry> cores;                          // sorted
        std::shared_ptr<const machine::EndedTasks> tasks;  // null where there are no ranks
    };

    Horizon joined_with(Known more) const;
    void join_slowly(const Horizon& other);

    std::shared_ptr<const Known> known_;
};

struct Clock {
    Ticks own{};
    Horizon others;

    void join(const Clock& other) {
        advance(own, other.own);
        others.join(other.others);
    }
};

}  // namespace ascrig::check
