// Turns a core's instructions and syncs into records that name what each waits for.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "machine/signals.h"
#include "timing/trace.h"

namespace ascrig::timing {

class TraceWriter {
public:
    explicit TraceWriter(TraceStore& store) : trace_(store) {}

    // Work of the scalar program. What a stalled pipe takes from its queue was paid for when it was issued.
    void spend(double cycles, double accesses = 0) {
        if (resumed_) return;
        now_.cycles += cycles;
        now_.accesses += accesses;
    }
    void defer(unsigned pipe) {
        queued_[pipe].push_back(now_);
        ++queued_count_;
    }
    void resume(unsigned pipe);
    bool is_resumed() const { return resumed_.has_value(); }

    // Gives the record's number, counted from 1.
    uint32_t add(const Record& record);
    void signal(unsigned pipe, machine::Signal signal);
    void await(unsigned pipe, machine::Signal signal);
    // The next record of `pipe` waits for the end of that record of `other`.
    void follow(unsigned pipe, unsigned other, uint32_t number);
    void barrier(unsigned pipe);
    void barrier_on_all();
    uint32_t latest(unsigned pipe) const { return latest_[pipe]; }

    Trace finish();

private:
    // The number of a record of each pipe; 0 for none.
    using Clock = std::array<uint32_t, kPipes>;
    struct Position {
        double cycles = 0;
        double accesses = 0;
        uint32_t last_wait = 0;
    };
    struct Sent {
        uint32_t ticket;
        uint32_t pipes;  // a bit for each entry of the clock that holds a value
        Clock clock;
    };
    // A slot is seldom signalled again before its wait.
    struct Slot {
        std::array<Sent, 4> sent{};
        uint32_t newest = 0;
    };

    void want(unsigned pipe, unsigned other, uint32_t number);
    void add_instant(unsigned pipe);
    void settle_scalar();
    uint16_t distance_to(unsigned pipe, uint32_t number) const;

    Trace trace_;
    uint32_t count_ = 0;
    Position now_;
    Position written_;
    std::optional<Position> resumed_;
    std::array<std::vector<Position>, kPipes> queued_;
    std::array<uint32_t, kPipes> taken_{};
    uint32_t queued_count_ = 0;

    Clock latest_{};
    std::array<Clock, kPipes> wanted_{};    // by each pipe
    std::array<uint32_t, kPipes> unmet_{};  // a bit for each of those that no record of the pipe waits for yet
    std::array<uint16_t, machine::kSignalSlots> slot_places_{};
    std::vector<Slot> slots_;
};

}  // namespace ascrig::timing
