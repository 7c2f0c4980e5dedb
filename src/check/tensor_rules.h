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
        const TensorRef& tensor = operand.tensor;
        if (tensor.buffer == 0) return;
        const machine::Lease& lease = core_.leases[tensor.buffer - 1];
        if (lease.freed_at != nullptr || lease.number != tensor.lease) flag_lease(instruction, operand, lease);
    }

    void check_extent(const Instruction& instruction, const Access& access) {
        const Operand& operand = *access.operand;
        const TensorRef& tensor = operand.tensor;
        if ((address_of(operand.footprint.base) & (operand.alignment - 1)) != 0) flag_alignment(instruction, access);
        if (operand.footprint.layout == Layout::listed) check_offsets(instruction, operand);
        if (access.hull.end - address_of(tensor.address) > tensor.bytes ||
            access.hull.begin < address_of(tensor.origin)) {
            flag_overrun(instruction, access);
        }
    }

    // An operand of no bytes.
    void check_empty(const Instruction& instruction, const Operand& operand);

private:
    void flag_lease(const Instruction& instruction, const Operand& operand, const machine::Lease& lease);
    void flag_alignment(const Instruction& instruction, const Access& access);
    void check_offsets(const Instruction& instruction, const Operand& operand);
    void flag_overrun(const Instruction& instruction, const Access& access);

    machine::ObservedCore& core_;
    const Placements& placements_;
};

}  // namespace ascrig::check
