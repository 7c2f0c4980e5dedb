#include "timing/core_replay.h"

#include <algorithm>
#include <bit>

namespace ascrig::timing {

void CoreReplay::begin(const Trace& trace, double time) {
    trace_ = &trace;
    chunk_ = 0;
    next_chunk();
    // Most blocks are short.
    const size_t needed = std::bit_ceil(std::min<size_t>(rest_.size(), size_t{2} * kWindow));
    if (entries_.size() < needed) entries_.resize(needed);
    mask_ = entries_.size() - 1;
    oldest_ = loaded_ = waiting_pipes_ = 0;
    pipes_.fill({kNone, kNone, time, time, time});
    work_ = 0;
    begun_ = retired_delay_ = time;
}

void CoreReplay::next_chunk() {
    rest_ = chunk_ < trace_->chunk_count() ? trace_->chunk(chunk_, buffers_[chunk_ % buffers_.size()])
                                           : std::span<const Record>();
    ++chunk_;
}

uint32_t CoreReplay::load(double now) {
    while (oldest_ != loaded_ && entry(oldest_).done >= 0) ++oldest_;
    // In batches, each fetched while the last is at work: the host takes turns at many cores' traces.
    constexpr uint32_t kBatch = 16;
    if (loaded_ - oldest_ > kWindow - kBatch) return waiting_pipes_;
    while (loaded_ - oldest_ < kWindow && !rest_.empty()) {
        const Record& record = rest_.front();
        if (rest_.size() > kBatch) __builtin_prefetch(&rest_[kBatch]);
        if (loaded_ >= kWindow) {
            const Entry& left = entry(loaded_ - kWindow);
            pipes_[left.pipe].retired = left.done;
            if (left.pipe == kScalarPipe) retired_delay_ = left.done - left.work;
        }
        work_ += record.scalar_cycles + record.scalar_accesses * rates_.fitted.scalar_access;
        // What lies beyond the window has its times by now.
        double earliest = record.after_scalar >= kWindow ? std::max(now, retired_delay_ + work_) : now;
        for (const uint16_t distance : record.after) {
            if (distance >= kWindow) earliest = std::max(earliest, pipes_[distance - kWindow].retired);
        }
        entry(loaded_) = {&record, work_, earliest, -1, kNone, record.pipe};
        PipeState& pipe = pipes_[record.pipe];
        (pipe.head == kNone ? pipe.head : entry(pipe.tail).next) = loaded_;
        pipe.tail = loaded_++;
        waiting_pipes_ |= 1U << record.pipe;
        rest_ = rest_.subspan(1);
        if (rest_.empty()) next_chunk();
    }
    return waiting_pipes_;
}

bool CoreReplay::next_turn(unsigned pipe, Turn& turn) const {
    const PipeState& state = pipes_[pipe];
    if (state.head == kNone) return false;
    const Entry& own = entry(state.head);
    const Record& record = *own.record;
    double start = std::max(own.start, state.free);
    double least_done = state.done;
    for (const uint16_t distance : record.after) {
        if (distance == 0) break;
        if (distance >= kWindow) continue;
        const Entry& other = entry(state.head - distance);
        if (other.done < 0) return false;
        const bool is_in_cube =
            other.pipe == static_cast<uint8_t>(Pipe::m) || other.pipe == static_cast<uint8_t>(Pipe::fix);
        if ((record.flags & Record::kStreams) != 0 && is_in_cube && other.pipe != pipe) {
            start = std::max(start, other.start);
            least_done = std::max(least_done, other.done);
        } else {
            start = std::max(start, other.done + (other.pipe != pipe ? rates_.sync.between_pipes : 0));
        }
    }
    double delay = begun_;
    if (record.after_scalar != 0 && record.after_scalar < kWindow) {
        const Entry& wait = entry(state.head - record.after_scalar);
        if (wait.done < 0) return false;
        delay = wait.done - wait.work;
    }
    start = std::max(start, delay + own.work);
    // A signal follows all of its pipe's earlier work.
    if (record.kind == Record::Kind::post || record.kind == Record::Kind::flag_write)
        start = std::max(start, state.done);
    turn = {&record, start, least_done};
    return true;
}

double CoreReplay::finish(unsigned pipe, double start, double end, double done) {
    PipeState& state = pipes_[pipe];
    Entry& own = entry(state.head);
    // For this core's next turn, by which the others will have pushed these out of the host's cache.
    constexpr uint32_t kAhead = 8;
    __builtin_prefetch(own.record + kAhead);
    __builtin_prefetch(&entry(state.head + kAhead));
    own.start = start;
    own.done = done;
    const double busy = done - std::max(start, state.done);
    state.free = std::max(state.free, end);
    state.done = done;
    state.head = own.next;
    if (state.head == kNone) waiting_pipes_ &= ~(1U << pipe);
    return busy;
}

}  // namespace ascrig::timing
