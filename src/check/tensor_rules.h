// Rules about one operand alone: its tensor's end, its alignment, and its lease.
#pragma once

#include "check/access.h"
#include "check/placements.h"
#include "machine/observer.h"

namespace ascrig::check {

class TensorRules {
public:
    TensorRules(machine::ObservedCore& core, const Placements& placements) : core_(core), placements_(placements) {}

    // In program order, so at an instruction's issue.
    void check_lease(const Instruction& instruction, const Operand& operand) {
        if (!is_leased(operand.tensor)) flag_lease(instruction, operand, core_.leases[operand.tensor.buffer - 1]);
    }

    void check_extent(const Instruction& instruction, const Access& access) {
        const Operand& operand = *access.operand;
        if (!is_aligned(operand)) flag_alignment(instruction, access);
        if (operand.footprint.layout == Layout::listed) check_offsets(instruction, operand);
        if (!holds(operand.tensor, access.hull)) flag_overrun(instruction, access);
    }

    // For an operand that is not listed: whether the two above would pass it.
    bool has_nothing_against(const Operand& operand, Range hull) const {
        return is_leased(operand.tensor) && is_aligned(operand) && holds(operand.tensor, hull);
    }

    // An operand of no bytes.
    void check_empty(const Instruction& instruction, const Operand& operand);

private:
    bool is_leased(const TensorRef& tensor) const {
        if (tensor.buffer == 0) return true;
        const machine::Lease& lease = core_.leases[tensor.buffer - 1];
        return lease.freed_at == nullptr && lease.number == tensor.lease;
    }
    static bool is_aligned(const Operand& operand) {
        return (address_of(operand.footprint.base) & (operand.alignment - 1)) == 0;
    }
    static bool holds(const TensorRef& tensor, Range hull) {
        return hull.end - address_of(tensor.address) <= tensor.bytes && hull.begin >= address_of(tensor.origin);
    }

    void flag_lease(const Instruction& instruction, const Operand& operand, const machine::Lease& lease);
    void flag_alignment(const Instruction& instruction, const Access& access);
    void check_offsets(const Instruction& instruction, const Operand& operand);
    void flag_overrun(const Instruction& instruction, const Access& access);

    machine::ObservedCore& core_;
    const Placements& placements_;
};

}  // namespace ascrig::check
