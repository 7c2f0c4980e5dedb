// Races within one core: between its pipes, and between instructions of one pipe.
#pragma once

#include <array>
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
    PipeRaces(machine::ObservedCore& core, PipeOrder& order, const Placements& placements);

    // Comes before `record` for any operand of the instruction.
    void check(const Instruction& instruction, const Access& access);
    void record(const Instruction& instruction, const Access& access, Tick tick);

    // Other than atomically.
    bool has_stored(Range range);

private:
    // One operand of one call: its accesses are kept together.
    struct Source {
        SiteId site;
        Op op;
        Pipe pipe;
        AccessKind kind;
        uint8_t operand;
        bool is_scalar_atomic;

        bool operator==(const Source&) const = default;
    };
    using Table = SiteTable<Source, AccessSet>;

    void check_trails(const Instruction& instruction, const Access& access, Pipe earlier_pipe,
                      std::span<Table::Entry* const> trails);
    bool is_synced_by_compiler(const Instruction& instruction, const Source& earlier) const;
    void flag(const Instruction& instruction, const Access& access, const Source& earlier, Address address);

    machine::ObservedCore& core_;
    PipeOrder& order_;
    const Placements& placements_;
    bool auto_sync_;
    uint32_t ordered_pipes_;  // those whose instructions cannot race one another
    uint32_t used_pipes_ = 0;
    Table table_;
    std::array<std::vector<Table::Entry*>, kPipeCount> readers_;
    std::array<std::vector<Table::Entry*>, kPipeCount> writers_;
};

}  // namespace ascrig::check
