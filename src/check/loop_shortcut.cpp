#include "check/loop_shortcut.h"

#include <bit>
#include <cstring>
#include <map>

namespace ascrig::check {
namespace {

constexpr int64_t kMostVerifiedPeriods = 4;
constexpr int64_t kFewestPayingPeriods = 4;
constexpr int64_t kLongestPause = 1 << 16;

}  // namespace

uint64_t fingerprint_of(Range written, const Strip* source, uint64_t scalar) {
    constexpr uint64_t kMixer = 0x9E3779B97F4A7C15;
    uint64_t hash = (written.begin * kMixer ^ written.end) * kMixer ^ scalar;
    if (source != nullptr) {
        const int64_t bytes = source->run >= 8 ? 8 : source->run;
        for (const int64_t third : {0, 1, 2, 3}) {
            uint64_t sample = 0;
            const auto* from = reinterpret_cast<const void*>(source->begin + (source->run - bytes) * third / 3);
            bytes == 8 ? std::memcpy(&sample, from, 8) : std::memcpy(&sample, from, bytes);
            hash = std::rotl(hash * kMixer, 29) ^ sample;
        }
    }
    return std::rotl(hash * kMixer, 29) * kMixer;
}

void LoopShortcut::add_fingerprint(LoopPattern::Call& call, int64_t period, const Instruction& instruction) {
    const LoopPattern::Place& place = call.places[0];
    const int64_t moved = period * place.shift;
    call.fingerprints += fingerprint_of({place.hull.begin + moved, place.hull.end + moved},
                                        call.stored ? &*call.stored : nullptr, instruction.scalar);
}

void LoopShortcut::take_down(const Instruction& instruction, std::span<const Access> accesses) {
    if (phase_ == Phase::pausing) {
        phase_ = Phase::noting;
        pattern_.clear();
        at_start_ = order_.ticks();
    }
    if (!pattern_.add(instruction, accesses)) stop();
}

// A period starts with an instruction, so only here can one end.
bool LoopShortcut::study(const Instruction& instruction) {
    if (phase_ == Phase::noting) {
        if (!pattern_.is_begun_again_by(instruction)) return false;
        pattern_.close();
        phase_ = Phase::verifying;
    }
    if (pattern_.position() == 0) end_period();
    if (phase_ == Phase::skipping) return skips(instruction);
    if (phase_ == Phase::verifying && pattern_.take(instruction, tensor_rules_) == nullptr) stop();
    return false;
}

void LoopShortcut::study(const SyncEvent& event) {
    const bool goes_on =
        phase_ == Phase::noting ? pattern_.add(event) : phase_ == Phase::verifying && pattern_.take(event);
    if (!goes_on) stop();
}

void LoopShortcut::end_period() {
    std::vector<Clock> now = clocks();
    const bool was_regular = std::exchange(irregularities_, rules_.irregularities()) == rules_.irregularities();
    const std::optional<int64_t> lag = pattern_.period() > 1 && was_regular ? settled_lag(now) : std::nullopt;
    if (lag && pattern_.has_balanced_signals() && pattern_.has_disjoint_periods() && is_gm_clear()) {
        phase_ = Phase::skipping;
        first_skipped_ = pattern_.period();
        lag_ = *lag;
        return;
    }
    if (pattern_.period() > kMostVerifiedPeriods) return stop();
    ticks_ = order_.ticks();
    clocks_ = std::move(now);
}

// Those of the pipes, and those that travel with each signal of the last period and with the one before it.
std::vector<Clock> LoopShortcut::clocks() const {
    std::vector<Clock> all;
    all.reserve(kPipeCount + pattern_.steps().size());
    for (unsigned pipe = 0; pipe < kPipeCount; ++pipe) all.push_back(order_.known(static_cast<Pipe>(pipe)));
    for (const LoopPattern::Step& step : pattern_.steps()) {
        if (step.call != LoopPattern::Step::kSync || step.sync.kind != SyncEvent::Kind::signal) continue;
        machine::Signal signal = step.in_period(pattern_.period() - 1).signal;
        all.push_back(order_.carried_by(signal));
        --signal.ticket;
        all.push_back(order_.carried_by(signal));
    }
    return all;
}

// What a clock knows of a pipe must have kept pace with that pipe, or else be from before the loop and have stood
// still.
std::optional<int64_t> LoopShortcut::settled_lag(const std::vector<Clock>& now) const {
    const Ticks& ticks = order_.ticks();
    if (ticks[kProgressTrack] != ticks_[kProgressTrack]) return std::nullopt;
    int64_t lag = 1;
    for (size_t at = 0; at < now.size(); ++at) {
        if (!now[at].others.is_same(clocks_[at].others)) return std::nullopt;
        for (unsigned track = 0; track < ticks.size(); ++track) {
            const Tick before = clocks_[at].own[track];
            const Tick pace = before > at_start_[track] ? ticks[track] - ticks_[track] : 0;
            if (now[at].own[track] != before + pace) return std::nullopt;
            if (pace != 0) lag = std::max(lag, static_cast<int64_t>((ticks_[track] - before + pace - 1) / pace));
        }
    }
    return lag;
}

bool LoopShortcut::is_gm_clear() {
    for (const LoopPattern::Call& call : pattern_.calls()) {
        for (unsigned at = 0; at < call.instruction.operand_count; ++at) {
            const LoopPattern::Place& place = call.places[at];
            if (place.allocation == nullptr) continue;
            const int64_t moved = pattern_.period() * place.shift;
            const Range all = place.allocation->range();
            const Range ahead{place.shift < 0 ? all.begin : place.hull.begin + moved,
                              place.shift > 0 ? all.end : place.hull.end + moved};
            if (!rules_.is_clear(call.instruction, at, ahead, at_start_)) return false;
        }
    }
    return true;
}

void LoopShortcut::stop() {
    int64_t left_out = 0;
    if (std::exchange(phase_, Phase::pausing) == Phase::skipping) {
        // A signal's clock is kept by the parity of its ticket, so an even number is left out.
        left_out = std::max<int64_t>(pattern_.period() - first_skipped_ - lag_, 0) & ~int64_t{1};
        if (left_out != 0) record_in_bulk(left_out);
        const std::span<const LoopPattern::Step> steps = pattern_.steps();
        for (int64_t period = first_skipped_ + left_out; period <= pattern_.period(); ++period) {
            for (const auto& step : steps.first(period == pattern_.period() ? pattern_.position() : steps.size())) {
                if (step.call == LoopPattern::Step::kSync) {
                    rules_.replay(step.in_period(period));
                } else {
                    LoopPattern::Call& call = pattern_.calls()[step.call];
                    rules_.replay(call.in_period(period), std::exchange(call.fingerprints, 0));
                }
            }
        }
        skipped_instructions_ += left_out * pattern_.calls().size();
    }
    pause_ = last_pause_ = left_out >= kFewestPayingPeriods ? kFirstPause : std::min(2 * last_pause_, kLongestPause);
}

// They all take their pipe's latest tick: whoever keeps pace with it will know that by the end of the replay.
void LoopShortcut::record_in_bulk(int64_t periods) {
    struct Period {
        std::vector<AccessSet::Moving> strips;
        Tick tick = 0;
    };
    std::map<AccessSet*, Period> by_set;
    for (const LoopPattern::Call& call : pattern_.calls()) {
        for (unsigned at = 0; at < call.instruction.operand_count; ++at) {
            if (call.places[at].allocation == nullptr) continue;
            const PlainRules::Records records = rules_.records_of(call.in_period(first_skipped_), at);
            for (AccessSet* set : records.sets) {
                Period& period = by_set[set];
                period.tick = order_.last_tick(call.instruction.pipe);
                for (const Strip& strip : records.strips) period.strips.push_back({strip, call.places[at].shift});
            }
        }
    }
    for (const auto& [set, period] : by_set) set->add_periods(period.strips, periods, period.tick);
}

}  // namespace ascrig::check
