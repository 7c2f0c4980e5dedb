// One period of a loop's events, and the test of whether later events repeat it. In a repeat the core's own memories
// are used exactly as before, and each operand in GM has moved on by a fixed distance.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "check/access.h"
#include "check/allocation_log.h"
#include "check/tensor_rules.h"
#include "machine/signals.h"

namespace ascrig::check {

struct SyncEvent {
    enum class Kind : uint8_t { signal, await, barrier };

    Kind kind;
    Pipe pipe;
    machine::Signal signal{};
    const void* caller = nullptr;
};

class LoopPattern {
public:
    // An operand as it was in the first period.
    struct Place {
        Address base;
        int64_t shift;
        Range hull;
        AllocationLog* allocation;  // null outside GM
    };
    struct Call {
        Instruction instruction;
        std::array<Place, Instruction::kMaxOperands> places;
        std::optional<Strip> stored;  // of a store to GM, the first strip of its source
        uint64_t fingerprints = 0;    // of the stores that nothing has recorded yet

        Instruction in_period(int64_t period) const;
    };
    struct Step {
        static constexpr uint32_t kSync = UINT32_MAX;

        uint32_t call;
        SyncEvent sync{};
        uint32_t tickets = 0;  // that its slot takes in a period

        SyncEvent in_period(int64_t period) const;
    };

    void clear();
    // While the first period is taken down. False if the event cannot be part of a pattern.
    bool add(const Instruction& instruction, std::span<const Access> accesses);
    bool add(const SyncEvent& event);
    bool is_begun_again_by(const Instruction& instruction) const;
    void close() { period_ = 1; }

    // Takes the event if it comes next and the tensor rules have nothing against it. The second period sets the shifts.
    [[gnu::always_inline]] Call* take(const Instruction& instruction, const TensorRules& rules) {
        const uint32_t index = steps_[position_].call;
        if (index == Step::kSync) return nullptr;
        Call& call = calls_[index];
        const Instruction& first = call.instruction;
        if (instruction.site != first.site || instruction.op != first.op || instruction.pipe != first.pipe ||
            instruction.operand_count != first.operand_count || instruction.peer != Peer::none) {
            return nullptr;
        }
        for (unsigned at = 0; at < instruction.operand_count; ++at) {
            const Operand& operand = instruction.operands[at];
            const Operand& model = first.operands[at];
            Place& place = call.places[at];
            const int64_t moved = address_of(operand.footprint.base) - place.base;
            if (place.allocation != nullptr) {
                const Address origin = address_of(operand.tensor.origin);
                if (!place.allocation->range().overlaps({origin, origin + 1})) return nullptr;
                if (period_ == 1) place.shift = moved;
            }
            if (moved != period_ * place.shift || operand.footprint.run != model.footprint.run ||
                operand.footprint.layout != model.footprint.layout || operand.role != model.role ||
                operand.type != model.type || operand.tensor.position != model.tensor.position ||
                (operand.footprint.layout != Layout::contiguous && !has_same_shape(instruction, first, at)) ||
                !rules.has_nothing_against(operand, {place.hull.begin + moved, place.hull.end + moved})) {
                return nullptr;
            }
        }
        advance();
        return &call;
    }
    [[gnu::always_inline]] bool take(const SyncEvent& event) {
        Step& step = steps_[position_];
        const SyncEvent& first = step.sync;
        if (step.call != Step::kSync || event.kind != first.kind || event.pipe != first.pipe ||
            event.signal.slot != first.signal.slot || event.caller != first.caller) {
            return false;
        }
        if (period_ == 1) step.tickets = event.signal.ticket - first.signal.ticket;
        if (event.signal.ticket != first.signal.ticket + static_cast<uint32_t>(period_) * step.tickets) return false;
        advance();
        return true;
    }

    // Where the next event would be.
    int64_t period() const { return period_; }
    size_t position() const { return position_; }

    std::span<const Step> steps() const { return steps_; }
    std::span<Call> calls() { return calls_; }

    // Each signal is waited for at the same distance in every period.
    bool has_balanced_signals() const;
    // No byte of GM that one period writes is touched in another.
    bool has_disjoint_periods() const;

private:
    static bool has_same_shape(const Instruction& instruction, const Instruction& first, unsigned operand);

    void advance() {
        if (++position_ != steps_.size()) return;
        position_ = 0;
        ++period_;
    }

    std::vector<Step> steps_;
    std::vector<Call> calls_;
    int64_t period_ = 0;
    size_t position_ = 0;
};

}  // namespace ascrig::check
