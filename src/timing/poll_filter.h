// How often a core polls depends on the host's threads, so only the last pass of a polling loop is kept.
// Events are held from a small read of GM until the core does something that no such loop does.
#pragma once

#include <cstdint>
#include <vector>

#include "timing/event.h"

namespace ascrig::timing {

class PollFilter {
public:
    bool is_holding() const { return !held_.empty(); }
    bool is_full() const { return held_.size() >= kMostHeld; }
    void hold(const Event& event) { held_.push_back(event); }

    // The last event was a read. If it repeats an earlier one and finds other bytes, it takes that one's place.
    void note_read(uint32_t line, const void* address, uint64_t digest);
    // Places an event before the last one.
    void hold_before_last(const Event& event) { held_.insert(held_.end() - 1, event); }

    template <class Apply>
    void release(const Apply& apply) {
        for (const Event& event : held_) apply(event);
        held_.clear();
        reads_.clear();
        idle_reads_ = 0;
    }

private:
    static constexpr size_t kMostHeld = 8192;
    static constexpr size_t kMostCompared = 128;
    static constexpr uint32_t kMostIdleReads = 256;

    struct Read {
        uint32_t line;
        const void* address;
        uint64_t digest;
        size_t place;
    };

    std::vector<Event> held_;
    std::vector<Read> reads_;  // each the first of its line and address
    uint32_t idle_reads_ = 0;
};

}  // namespace ascrig::timing
