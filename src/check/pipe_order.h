// Happens-before within one core: what each pipe knows to have ended before its next instruction starts.
#pragma once

#include <array>
#include <deque>
#include <memory>
#include <vector>

#include "check/clock.h"
#include "machine/signals.h"

namespace ascrig::check {

class PipeOrder {
public:
    // The last signal of one pipe that another has waited for.
    struct Edge {
        const void* caller = nullptr;
        machine::SignalSlot slot = 0;
    };

    explicit PipeOrder(CoreId core) : core_(core) {}

    // Comes before every event of a pipe: what the scalar program had waited for when it issued that, holds for it.
    void begin_step(Pipe pipe) {
        if (resuming_) return resume(pipe);
        if (scalar_version_seen_[track_of(pipe)] != scalar_version_) catch_up(pipe);
    }
    void defer(Pipe pipe);
    void expect_resumed() { resuming_ = true; }

    Tick next_tick(Pipe pipe) { return ++ticks_[track_of(pipe)]; }
    Tick last_tick(Pipe pipe) const { return ticks_[track_of(pipe)]; }
    const Ticks& ticks() const { return ticks_; }
    // A step on the progress track, which its own pipe knows at once.
    Tick step_progress(Pipe pipe);
    const Clock& known(Pipe pipe) const { return known_[track_of(pipe)]; }
    const Edge& last_edge(Pipe from, Pipe to) const { return edges_[track_of(from)][track_of(to)]; }
    const CoreId& core() const { return core_; }

    void signal(Pipe pipe, machine::Signal signal, const void* caller) {
        Token& token = token_of(signal);
        const Clock& clock = known(pipe);
        token.clock.own = clock.own;
        token.clock.own[track_of(pipe)] = last_tick(pipe);
        if (!token.clock.others.is_same(clock.others)) token.clock.others = clock.others;
        token.from = pipe;
        token.caller = caller;
    }
    void await(Pipe pipe, machine::Signal signal) {
        const Token& token = token_of(signal);
        learn(pipe, token.clock);
        edges_[track_of(token.from)][track_of(pipe)] = {token.caller, signal.slot};
    }
    const Clock& carried_by(machine::Signal signal) { return token_of(signal).clock; }
    void barrier(Pipe pipe);
    // An event, or a barrier, that the compiler's auto-sync puts in.
    void insert_sync(Pipe from, Pipe to) { learn(to, known_after(from)); }

    // What a pipe knows once its work so far has ended.
    Clock known_after(Pipe pipe) const;
    void learn(Pipe pipe, const Clock& clock) {
        known_[track_of(pipe)].join(clock);
        if (pipe == Pipe::s) ++scalar_version_;
    }

    // For other cores: what the pipe knows, with its own work up to `own_tick`.
    Horizon share(Pipe pipe, Tick own_tick) const;
    void accept(Pipe pipe, const Horizon& shared) { learn(pipe, {shared.of(core_), shared}); }

private:
    struct Token {
        Clock clock;
        Pipe from = Pipe::s;
        const void* caller = nullptr;
    };

    void resume(Pipe pipe);
    void catch_up(Pipe pipe);
    uint16_t add_tokens();

    // Two for each slot in use: a stalled wait may be overtaken by the slot's next signal.
    Token& token_of(machine::Signal signal) {
        uint16_t& end = token_ends_[signal.slot];
        if (end == 0) end = add_tokens();
        return tokens_[end - 1 - signal.ticket % 2];
    }

    CoreId core_;
    Ticks ticks_{};
    std::array<Clock, kPipeCount> known_;
    uint64_t scalar_version_ = 0;
    std::array<uint64_t, kPipeCount> scalar_version_seen_{};
    bool resuming_ = false;
    std::unique_ptr<std::array<std::deque<Clock>, kPipeCount>> scalar_clock_at_issue_;
    std::array<uint16_t, machine::kSignalSlots> token_ends_{};
    std::vector<Token> tokens_;
    std::array<std::array<Edge, kPipeCount>, kPipeCount> edges_{};
};

}  // namespace ascrig::check
