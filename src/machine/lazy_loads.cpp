#include "machine/lazy_loads.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "isa/footprints.h"
#include "isa/operations.h"

namespace ascrig::machine {
namespace {

constexpr uint64_t kPrefetchedBytes = 4096;
constexpr uint64_t kHostLineBytes = 64;

bool overlaps(const std::byte* begin, const std::byte* end, const std::byte* other, uint64_t other_bytes) {
    return begin < other + other_bytes && other < end;
}

// These read their sources through the footprints alone, at any address.
bool may_read_elsewhere(Op op) {
    const isa::Family family = isa::describe(op).family;
    return family == isa::Family::elementwise || family == isa::Family::conversion || family == isa::Family::copy;
}

}  // namespace

void LazyLoads::carry_out(unsigned index) {
    const Load& load = loads_[index];
    std::memcpy(load.destination, load.source, load.bytes);
    drop(index);
}

void LazyLoads::carry_out_overlapping(const std::byte* begin, const std::byte* end) {
    for (unsigned index = count_; index-- > 0;) {
        const Load& load = loads_[index];
        if (overlaps(begin, end, load.destination, load.bytes) || overlaps(begin, end, load.source, load.bytes)) {
            carry_out(index);
        }
    }
}

// Every byte of [begin, end) in UB is about to be written.
void LazyLoads::overwrite(const std::byte* begin, const std::byte* end) {
    for (unsigned index = count_; index-- > 0;) {
        const Load& load = loads_[index];
        if (begin <= load.destination && load.destination + load.bytes <= end) {
            drop(index);
        } else if (overlaps(begin, end, load.destination, load.bytes)) {
            carry_out(index);
        }
    }
}

void LazyLoads::add(const Instruction& load) {
    const Footprint& destination = load.operands[0].footprint;
    overwrite(destination.base, destination.base + destination.run);
    if (count_ == loads_.size()) carry_out(0);
    loads_[count_++] = {destination.base, load.operands[1].footprint.base, destination.run};
    // The first lines arrive while the kernel goes through its queues.
    for (uint64_t offset = 0; offset < std::min(destination.run, kPrefetchedBytes); offset += kHostLineBytes)
        __builtin_prefetch(load.operands[1].footprint.base + offset);
}

void LazyLoads::prepare(Instruction& instruction) {
    const auto reach = [&](const Footprint& footprint) {
        const isa::Extent extent = isa::extent_of(footprint, instruction.lanes);
        return std::pair{footprint.base + extent.begin, footprint.base + extent.end};
    };
    for (const Operand& operand : instruction) {
        if (operand.tensor.memory != Memory::gm || !operand.writes()) continue;
        const auto [begin, end] = reach(operand.footprint);
        carry_out_overlapping(begin, end);
    }
    for (unsigned number = 0; number < instruction.operand_count; ++number) {
        Operand& operand = instruction.operands[number];
        if (operand.tensor.memory != Memory::ub || !operand.reads()) continue;
        const auto [begin, end] = reach(operand.footprint);
        for (unsigned index = count_; index-- > 0;) {
            const Load& load = loads_[index];
            if (!overlaps(begin, end, load.destination, load.bytes)) continue;
            if (operand.role == Role::read && begin >= load.destination && end <= load.destination + load.bytes &&
                may_read_elsewhere(instruction.op)) {
                operand.footprint.base = load.source + (operand.footprint.base - load.destination);
            } else {
                carry_out(index);
            }
        }
    }
    for (const Operand& operand : instruction) {
        if (operand.tensor.memory != Memory::ub || !operand.writes()) continue;
        const auto [begin, end] = reach(operand.footprint);
        if (operand.role == Role::write && operand.footprint.layout == Layout::contiguous) {
            overwrite(begin, end);
        } else {
            carry_out_overlapping(begin, end);
        }
    }
}

}  // namespace ascrig::machine
