// Races within one core: between its pipes, and between instructions of one pipe.
#pragma once

#include <deque>
#include <functional>
#include <list>
#include <span>
#include <vector>

#include "check/access.h"
#include "check/access_set.h"
#include "check/pipe_order.h"
#include "check/placements.h"
#include "check/site_table.h"
#include "machine/observer.h"

namespace ascrig::check {

class PipeRaces {
public:
    // The accesses of one operand of one call.
    struct Trail {
        SiteId site;
        Op op;
        Pipe pipe;
        AccessKind kind;
        bool is_scalar_atomic;
        Range reach;                 // of the tensors or allocations that they lie in, so that it soon stops growing
        std::vector<Trail*> rivals;  // the trails within reach that an access of this one could race
        AccessSet accesses;
        size_t number = 0;
        std::list<Trail*>::iterator place{};  // in `by_use_`
    };

    PipeRaces(machine::ObservedCore& core, PipeOrder& order, const Placements& placements);

    // Returns the instruction's tick.
    Tick check_and_record(const Instruction& instruction, std::span<const Access> accesses);

    // For an operand of a call that has been recorded.
    AccessSet& accesses_of(const Instruction& instruction, unsigned operand) {
        return trail_of(instruction, operand).accesses;
    }
    // Whether its pipe knows every access up to these ticks that it could race.
    bool follows_rivals(const Instruction& instruction, unsigned operand, const Ticks& ticks);

    // Other than atomically.
    bool has_stored(Range range);
    // By SetValue or Duplicate, as the bytes of a flag are.
    bool has_set_by_hand(Range range) const;

    // Visits each trail with an access to the strips that is later than `known`. The scalar pipe's end as they happen.
    void for_each_unknown(std::span<const Strip> strips, const Ticks& known,
                          const std::function<void(const Trail&, Address)>& visit);

private:
    struct Call {
        SiteId site;
        Op op;
        Pipe pipe;
        uint8_t operand_count;

        bool operator==(const Call&) const = default;
    };
    using Trails = std::array<Trail*, Instruction::kMaxOperands>;

    Trails& trails_of(const Instruction& instruction) {
        return calls_.find({instruction.site, instruction.op, instruction.pipe, instruction.operand_count}).value;
    }
    Trail& trail_of(const Instruction& instruction, unsigned operand) { return *trails_of(instruction)[operand]; }
    Trail& extend(Trail* trail, const Instruction& instruction, const Access& access);
    bool orders_itself(Pipe pipe) const;
    bool can_race(const Trail& first, const Trail& second) const;
    void become_crowded();
    std::span<Trail* const> unknown_rivals(const Trail& trail, const Ticks& known);
    template <class Test>
    bool all_rivals(const Trail& trail, Test test) const;
    void compare(const Instruction& instruction, const Access& access, Trail& earlier);
    bool is_vendor_idiom(const Instruction& instruction, const Access& access, const Trail& earlier) const;
    const Trail* write_between(Trail& earlier, Pipe to, Address address);
    void flag(const Instruction& instruction, const Access& access, Trail& earlier, Address address);

    machine::ObservedCore& core_;
    PipeOrder& order_;
    const Placements& placements_;
    bool auto_sync_;
    SiteTable<Call, Trails> calls_;
    std::deque<Trail> trails_;

    // With thousands of lines on one buffer, lists of rivals would grow with their square. Each pipe's trails are then
    // kept in the order of their use instead, and only those that are later than what is known are looked at.
    bool is_crowded_ = false;
    std::array<std::list<Trail*>, kPipeCount> by_use_;
    std::vector<Trail*> unknown_;
};

}  // namespace ascrig::check
