// The memory API: repeats at the rates of the vendor's table of theoretical performance, after a fixed head.
#include <algorithm>
#include <cmath>

#include "cost/instruction.h"
#include "isa/lanes.h"
#include "isa/operations.h"

namespace ascrig::cost {
namespace {

// Cycles for one repeat, with no bank conflict.
double cycles_without_registers(Op op, double elements) {
    const bool is_narrow = elements > 64;
    switch (op) {
        case Op::exp:
        case Op::ln:
        case Op::sqrt:
        case Op::div:
        case Op::div_scalar: return elements / 32;
        case Op::mul_add_dst:
        case Op::gather_by_pattern:
        case Op::gather_by_bits: return 2;
        case Op::gather_blocks: return 3;
        case Op::sum_blocks:
        case Op::max_blocks:
        case Op::min_blocks: return is_narrow ? 7 : 1;
        case Op::sum_repeats:
        case Op::max_repeats:
        case Op::min_repeats:
        case Op::sum_all:
        case Op::max_all:
        case Op::min_all: return 7;
        case Op::gather:
        case Op::scatter: return elements / 5;
        case Op::sort_runs:
        case Op::merge_runs: return elements / 2;
        default: return 1;
    }
}

reg::Operation register_form(Op op) {
    switch (op) {
        case Op::exp:
        case Op::exp_sub:
        case Op::ln:
        case Op::sqrt:
        case Op::rsqrt:
        case Op::reciprocal:
        case Op::div:
        case Op::div_scalar: return reg::Operation::div;
        case Op::gather_by_pattern:
        case Op::gather_by_bits: return reg::Operation::squeeze;
        default: return reg::Operation::add;
    }
}

// Two ports compute. UB serves two reads, or a read and a write; the vendor's Add takes two cycles for its three.
double cycles_with_registers(Op op, ElementType type, double elements, unsigned sources) {
    if (op == Op::sort_runs || op == Op::merge_runs) return elements / 2;
    if (op == Op::gather || op == Op::scatter) return 3;
    return std::max(port_cycles(register_form(op), type) / 2, sources > 1 ? 2.0 : 1.0);
}

double repeat_cycles(Op op, ElementType type, unsigned sources, const chip::VectorRates& rates) {
    const double elements = 8.0 * kRepeatBytes / bits_of(type);
    return rates.has_registers ? cycles_with_registers(op, type, elements, sources)
                               : cycles_without_registers(op, elements);
}

Cost cost_of_repeats(Op op, ElementType type, double repeats, unsigned sources, double in_banks,
                     const chip::Rates& rates) {
    const double each = repeat_cycles(op, type, sources, rates.vector);
    Cost cost{.cycles = rates.vector.head + repeats * std::max(each, in_banks),
              .conflict_cycles = repeats * std::max(in_banks - each, 0.0)};
    const isa::Family family = isa::describe(op).family;
    if (family != isa::Family::copy && family != isa::Family::shuffle) {
        cost.operations = repeats * 8 * kRepeatBytes / bits_of(type);
        cost.peak_cycles = repeats / (rates.vector.has_registers ? 2 : 1);
    }
    if (op == Op::div && isa::kInt64s.contains(type)) cost.wide_divisions = std::ceil(repeats / 2);
    return cost;
}

}  // namespace

double bytes_of(const Footprint& footprint, const Lanes& lanes) {
    auto bytes = static_cast<double>(footprint.run);
    switch (footprint.layout) {
        case Layout::contiguous: return bytes;
        case Layout::lanes: return static_cast<double>(lanes.count) * footprint.lane_bits / 8;
        case Layout::listed: return bytes * footprint.offset_count;
        case Layout::strided: break;
    }
    for (const Axis& axis : std::span(footprint.axes, footprint.rank)) bytes *= static_cast<double>(axis.count);
    return bytes;
}

Cost vector_cost(const Instruction& instruction, const chip::Rates& rates) {
    double most_bytes = 0;
    ElementType type = ElementType::uint16;
    unsigned sources = 0;
    bool follows_lanes = false;
    for (const Operand& operand : instruction) {
        if (operand.role == Role::scratch || operand.role == Role::control || operand.tensor.memory != Memory::ub)
            continue;
        follows_lanes |= operand.footprint.lane_bits != 0;
        const double bytes = bytes_of(operand.footprint, instruction.lanes);
        sources += operand.reads();
        if (bytes <= most_bytes) continue;
        most_bytes = bytes;
        type = operand.type;
    }
    const isa::Operation& operation = isa::describe(instruction.op);
    if (operation.family == isa::Family::library) {
        return library_cost(operation.api_name, type, 8 * most_bytes / bits_of(type), rates);
    }
    if (!follows_lanes) {
        double repeats = std::ceil(most_bytes / kRepeatBytes);
        // Each burst of a copy starts a repeat of its own.
        if (const Footprint& written = instruction.operands[0].footprint;
            operation.family == isa::Family::copy && written.layout == Layout::strided && written.run != 0) {
            repeats = std::max(repeats, most_bytes / static_cast<double>(written.run));
        }
        return cost_of_repeats(instruction.op, type, repeats, sources, 1, rates);
    }
    const auto repeats = static_cast<double>(isa::repeat_count(instruction.lanes));
    Cost cost = cost_of_repeats(instruction.op, type, repeats, sources, bank_cycles(instruction, rates.vector), rates);
    // The last repeat may be short.
    if (const auto lanes = static_cast<double>(instruction.lanes.count); lanes < cost.operations) {
        cost.peak_cycles *= lanes / cost.operations;
        cost.operations = lanes;
    }
    return cost;
}

Cost vector_cost(Op op, ElementType type, double elements, unsigned sources, const chip::Rates& rates) {
    const double repeats = std::ceil(elements * bits_of(type) / (8 * kRepeatBytes));
    return cost_of_repeats(op, type, repeats, sources, sources > 1 ? 2 : 1, rates);
}

}  // namespace ascrig::cost
