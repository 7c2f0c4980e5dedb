#include "check/pipe_order.h"

namespace ascrig::check {

void PipeOrder::defer(Pipe pipe) {
    if (pipe == Pipe::s) return;
    if (!scalar_clock_at_issue_) scalar_clock_at_issue_ = std::make_unique<std::array<std::deque<Clock>, kPipeCount>>();
    (*scalar_clock_at_issue_)[track_of(pipe)].push_back(known(Pipe::s));
}

void PipeOrder::resume(Pipe pipe) {
    resuming_ = false;
    if (pipe == Pipe::s) return;
    std::deque<Clock>& queue = (*scalar_clock_at_issue_)[track_of(pipe)];
    known_[track_of(pipe)].join(queue.front());
    queue.pop_front();
}

void PipeOrder::catch_up(Pipe pipe) {
    scalar_version_seen_[track_of(pipe)] = scalar_version_;
    known_[track_of(pipe)].join(known(Pipe::s));
}

uint16_t PipeOrder::add_tokens() {
    tokens_.resize(tokens_.size() + 2);
    return static_cast<uint16_t>(tokens_.size());
}

Tick PipeOrder::step_progress(Pipe pipe) {
    if (pipe == Pipe::s) ++scalar_version_;
    return known_[track_of(pipe)].own[kProgressTrack] = ++ticks_[kProgressTrack];
}

void PipeOrder::barrier(Pipe pipe) {
    if (pipe != Pipe::all) {
        known_[track_of(pipe)].own[track_of(pipe)] = last_tick(pipe);
        if (pipe == Pipe::s) ++scalar_version_;
        return;
    }
    Clock& scalar = known_[track_of(Pipe::s)];
    scalar.own = ticks_;
    for (const Clock& clock : known_) scalar.others.join(clock.others);
    ++scalar_version_;
}

Clock PipeOrder::known_after(Pipe pipe) const {
    Clock clock = known(pipe);
    clock.own[track_of(pipe)] = last_tick(pipe);
    return clock;
}

Horizon PipeOrder::share(Pipe pipe, Tick own_tick) const {
    Ticks ticks = known(pipe).own;
    ticks[track_of(pipe)] = std::max(ticks[track_of(pipe)], own_tick);
    return known(pipe).others.with(core_, ticks);
}

}  // namespace ascrig::check
