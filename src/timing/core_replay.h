// One core of the chip, going through the traces of its blocks. Each pipe takes its records in order, as soon as those
// that they wait for have their times.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "chip/rates.h"
#include "timing/trace.h"

namespace ascrig::timing {

class CoreReplay {
public:
    static constexpr uint32_t kNone = UINT32_MAX;

    // The times of a pipe's next record, before anything outside the core has had its say.
    struct Turn {
        const Record* record;
        double start;
        double least_done;
    };

    explicit CoreReplay(const chip::Rates& rates) : rates_(rates) {}

    void begin(const Trace& trace, double time);
    bool has_ended() const { return oldest_ == loaded_ && rest_.empty(); }

    // Takes in further records, which cannot start before `now`. Gives a bit for each pipe that has one waiting.
    uint32_t load(double now);
    // False if the pipe has no record, or what that waits for has no time yet.
    bool next_turn(unsigned pipe, Turn& turn) const;
    // Gives the cycles for which this record, and none before it, kept the pipe busy.
    double finish(unsigned pipe, double start, double end, double done);

    double done(unsigned pipe) const { return pipes_[pipe].done; }
    double scalar_work() const { return work_; }

private:
    struct Entry {
        const Record* record;
        double work;    // of the scalar program, up to its issue
        double start;   // until it has its times, the earliest possible
        double done;    // negative until then
        uint32_t next;  // on its pipe
        uint8_t pipe;
    };
    struct PipeState {
        uint32_t head = kNone;
        uint32_t tail = kNone;
        double free = 0;
        double done = 0;
        double retired = 0;  // `done` of the last one that has left the window
    };

    Entry& entry(uint32_t index) { return entries_[index & mask_]; }
    const Entry& entry(uint32_t index) const { return entries_[index & mask_]; }
    void next_chunk();

    const chip::Rates& rates_;
    const Trace* trace_ = nullptr;
    size_t chunk_ = 0;
    std::span<const Record> rest_;
    std::array<std::vector<Record>, 3> buffers_;

    std::vector<Entry> entries_;  // the window, and as many before it
    uint32_t mask_ = 0;
    uint32_t oldest_ = 0;
    uint32_t loaded_ = 0;
    uint32_t waiting_pipes_ = 0;
    std::array<PipeState, kPipes> pipes_;
    double work_ = 0;
    double retired_delay_ = 0;  // by which the scalar program lagged its work at its last wait outside the window
    double begun_ = 0;
};

}  // namespace ascrig::timing
