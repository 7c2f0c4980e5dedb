// UB's banks, as the vendor's guide lays them out. A group of them serves one block in a cycle.
#include <algorithm>
#include <array>
#include <numeric>

#include "cost/instruction.h"

namespace ascrig::cost {
namespace {

// Without registers, a group's banks are 64 KiB apart.
constexpr unsigned kBankShift = 16;

// The blocks of one repeat.
struct Access {
    uint32_t groups;      // a bit for each
    uint32_t in_a_group;  // the most that share one
    uintptr_t start;
    bool turns;  // the next repeat has the other half of the groups
};

Access access_of(const Footprint& footprint, const Lanes& lanes, uint32_t group_count) {
    const bool is_dense = footprint.layout != Layout::lanes;
    const uint32_t blocks = std::max(1U, lanes.per_repeat * footprint.lane_bits / (8 * kBlockBytes));
    const auto stride = static_cast<uint32_t>(is_dense ? 1 : footprint.block_stride / kBlockBytes);
    // A core's host addresses end in the device's offsets.
    const auto start = reinterpret_cast<uintptr_t>(footprint.base);
    const uint32_t last_group = group_count - 1;
    const int64_t repeat_blocks = is_dense ? blocks : footprint.repeat_stride / kBlockBytes;
    Access access{0, 1, start, (repeat_blocks & last_group) == group_count / 2};
    if (stride == 1) {
        const uint32_t run = ((1U << std::min(blocks, group_count)) - 1) << (start / kBlockBytes & last_group);
        access.groups = (run | run >> group_count) & ((1U << group_count) - 1);
        return access;
    }
    for (uint32_t block = 0; block < blocks; ++block) {
        access.groups |= 1U << ((start / kBlockBytes + block * stride) & last_group);
    }
    // Reads of one address merge.
    if (stride != 0) access.in_a_group = std::max(1U, blocks * std::gcd(stride, group_count) / group_count);
    return access;
}

}  // namespace

double bank_cycles(const Instruction& instruction, const chip::VectorRates& rates) {
    std::array<Access, 2> reads{};
    unsigned read_count = 0;
    Access write{};
    uint32_t cycles = 1;
    for (const Operand& operand : instruction) {
        const Footprint& footprint = operand.footprint;
        if (footprint.lane_bits < 8 || operand.tensor.memory != Memory::ub || footprint.layout == Layout::listed)
            continue;
        const Access access = access_of(footprint, instruction.lanes, rates.bank_groups);
        cycles = std::max(cycles, access.in_a_group);
        if (operand.writes()) {
            write = access;
        } else if (read_count < reads.size()) {
            reads[read_count++] = access;
        }
    }
    // Registers are loaded out of order, which hides all but a tenth of what two operands cost each other.
    if (rates.has_registers) return cycles;

    if (read_count == 2 && reads[0].start != reads[1].start &&
        ((reads[0].groups & reads[1].groups) != 0 || reads[0].turns != reads[1].turns)) {
        const double share = reads[0].turns == reads[1].turns ? 1 : 0.5;
        return std::max<double>(cycles, 1 + share * reads[1].in_a_group + reads[0].in_a_group - 1);
    }
    // A result is written an odd number of cycles after its sources were read.
    const uint32_t half = rates.bank_groups / 2;
    const uint32_t written = write.turns ? (write.groups << half | write.groups >> half) : write.groups;
    for (const Access& read : std::span(reads.data(), read_count)) {
        if (read.start >> kBankShift == write.start >> kBankShift && (read.groups & written) != 0) {
            return std::max(cycles, 2U);
        }
    }
    return cycles;
}

}  // namespace ascrig::cost
