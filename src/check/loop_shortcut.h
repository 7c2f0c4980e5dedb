// The checker's fast path: once a loop has settled, its events are only compared with the period before.
//
// If two periods are alike, the second has no finding, and it leaves every clock as far behind its pipe as it found it,
// then each further period that is alike has none either. As far as the core's own memories and clocks go, those
// periods need never have run. Their accesses to GM are recorded in one piece when the loop ends. Its last periods are
// then replayed in full, since what follows the loop may race with them.
#pragma once

#include "check/loop_pattern.h"
#include "check/pipe_order.h"

namespace ascrig::check {

// The plain path, as the shortcut needs it.
class PlainRules {
public:
    // It grows with each finding, and with each instruction that unwritten bytes have a part in.
    virtual uint64_t irregularities() const = 0;
    // Whether nothing from before the ticks `start` could matter to an operand that goes on through `ahead`.
    virtual bool is_clear(const Instruction& instruction, unsigned operand, Range ahead, const Ticks& start) = 0;

    virtual void replay(const Instruction& instruction, uint64_t fingerprint) = 0;
    virtual void replay(const SyncEvent& event) = 0;
    // For an operand in GM, its strips and the sets that would hold them.
    struct Records {
        std::vector<Strip> strips;
        std::array<AccessSet*, 2> sets;
    };
    virtual Records records_of(const Instruction& instruction, unsigned operand) = 0;

protected:
    ~PlainRules() = default;
};

// Of a store to GM: where it goes, and its immediate value or four samples of its source.
uint64_t fingerprint_of(Range written, const Strip* source, uint64_t scalar);

class LoopShortcut {
public:
    LoopShortcut(PlainRules& rules, const TensorRules& tensor_rules, PipeOrder& order, bool is_enabled)
        : rules_(rules), tensor_rules_(tensor_rules), order_(order), pause_(is_enabled ? kFirstPause : INT64_MAX) {}

    // Each event comes here first. If the answer is false, it goes down the plain path.
    [[gnu::always_inline]] bool skips(const Instruction& instruction) {
        if (phase_ == Phase::skipping) {
            const int64_t period = pattern_.period();
            if (LoopPattern::Call* call = pattern_.take(instruction, tensor_rules_)) {
                if (call->stored) add_fingerprint(*call, period, instruction);
                return true;
            }
            stop();
        }
        return phase_ != Phase::pausing && study(instruction);
    }
    [[gnu::always_inline]] bool skips(const SyncEvent& event) {
        return phase_ == Phase::skipping && pattern_.take(event);
    }

    // On the plain path, before the event changes any clock.
    void note(const SyncEvent& event) {
        if (phase_ != Phase::pausing) study(event);
    }
    void note(const Instruction& instruction, std::span<const Access> accesses) {
        if (phase_ == Phase::noting || (phase_ == Phase::pausing && --pause_ < 0)) take_down(instruction, accesses);
    }
    // Before any event of another kind.
    void interrupt() {
        if (phase_ != Phase::pausing) stop();
    }

    bool is_skipping() const { return phase_ == Phase::skipping; }
    uint64_t skipped_instructions() const { return skipped_instructions_; }

private:
    enum class Phase : uint8_t { pausing, noting, verifying, skipping };
    static constexpr int64_t kFirstPause = 8;

    void take_down(const Instruction& instruction, std::span<const Access> accesses);
    bool study(const Instruction& instruction);
    void study(const SyncEvent& event);
    void end_period();
    std::vector<Clock> clocks() const;
    std::optional<int64_t> settled_lag(const std::vector<Clock>& now) const;
    bool is_gm_clear();
    void add_fingerprint(LoopPattern::Call& call, int64_t period, const Instruction& instruction);
    void stop();
    void record_in_bulk(int64_t periods);

    PlainRules& rules_;
    const TensorRules& tensor_rules_;
    PipeOrder& order_;
    Phase phase_ = Phase::pausing;
    int64_t pause_;                     // instructions until the next try
    int64_t last_pause_ = kFirstPause;  // it doubles with each try that does not pay
    LoopPattern pattern_;

    Ticks at_start_{};
    // As the period in hand began.
    Ticks ticks_{};
    std::vector<Clock> clocks_;
    uint64_t irregularities_ = 0;

    int64_t first_skipped_ = 0;
    int64_t lag_ = 0;  // in periods: how far back the latest access that a pipe does not know of may lie
    uint64_t skipped_instructions_ = 0;
};

}  // namespace ascrig::check
