#include "machine/lazy_values.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "exec/widened.h"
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

// A source that starts with the destination, and is as wide at least, is read before it is written.
bool may_read_own_result(const Instruction& instruction) {
    const Operand& destination = instruction.operands[0];
    if (instruction.operand_count < 2 || destination.tensor.memory != Memory::ub || !destination.writes()) return false;
    const Footprint& written = destination.footprint;
    return std::any_of(instruction.begin() + 1, instruction.end(), [&](const Operand& operand) {
        if (operand.tensor.memory != Memory::ub || !operand.reads()) return false;
        const Footprint& read = operand.footprint;
        if (written.layout == Layout::contiguous && read.layout == Layout::contiguous) {
            return (written.base != read.base || written.run > read.run) &&
                   overlaps(read.base, read.base + read.run, written.base, written.run);
        }
        const isa::Extent from = isa::extent_of(read, instruction.lanes);
        const isa::Extent to = isa::extent_of(written, instruction.lanes);
        return overlaps(read.base + from.begin, read.base + from.end, written.base + to.begin, to.end - to.begin);
    });
}

}  // namespace

void LazyValues::carry_out(unsigned index) {
    const Value& value = values_[index];
    if (value.kind == Kind::loaded) {
        std::memcpy(value.destination, value.sources[0], value.bytes);
    } else {
        compute_floats(value);
    }
    drop(index);
}

void LazyValues::carry_out_overlapping(const std::byte* begin, const std::byte* end) {
    for (unsigned index = count_; index-- > 0;) {
        const Value& value = values_[index];
        const auto meets = [&](const std::byte* source) {
            return source != nullptr &&
                   overlaps(begin, end, source, value.kind == Kind::loaded ? value.bytes : value.bytes / 2);
        };
        if (overlaps(begin, end, value.destination, value.bytes) || meets(value.sources[0]) ||
            meets(value.sources[1])) {
            carry_out(index);
        }
    }
}

// Every byte of [begin, end) in UB is about to be written.
void LazyValues::overwrite(const std::byte* begin, const std::byte* end) {
    for (unsigned index = count_; index-- > 0;) {
        const Value& value = values_[index];
        if (begin <= value.destination && value.destination + value.bytes <= end) {
            drop(index);
        } else if (overlaps(begin, end, value.destination, value.bytes)) {
            carry_out(index);
        }
    }
}

void LazyValues::insert(const Value& value) {
    overwrite(value.destination, value.destination + value.bytes);
    if (count_ == values_.size()) carry_out(0);
    values_[count_++] = value;
}

void LazyValues::add(const Instruction& load) {
    const Footprint& destination = load.operands[0].footprint;
    insert({destination.base, destination.run, Kind::loaded, {}, {load.operands[1].footprint.base}});
    // The first lines arrive while the kernel goes through its queues.
    const std::byte* const source = load.operands[1].footprint.base;
    const uint64_t bytes = std::min(destination.run, kPrefetchedBytes);
#pragma GCC unroll 8
    for (uint64_t offset = 0; offset < bytes; offset += kHostLineBytes) __builtin_prefetch(source + offset);
}

bool LazyValues::prepare(Instruction& instruction) {
    if (may_read_own_result(instruction)) {
        carry_out_all();
        return true;
    }
    if (exec::is_plain_float_arithmetic(instruction) && defer_arithmetic(instruction)) return false;
    if (exec::is_plain_narrowing(instruction) && narrow_in_one_pass(instruction)) return false;
    bool reads_gm = false;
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
            const Value& value = values_[index];
            if (!overlaps(begin, end, value.destination, value.bytes)) continue;
            if (value.kind == Kind::loaded && operand.role == Role::read && begin >= value.destination &&
                end <= value.destination + value.bytes && may_read_elsewhere(instruction.op) &&
                isa::is_aligned(value.sources[0] + (operand.footprint.base - value.destination), operand.type)) {
                operand.footprint.base = value.sources[0] + (operand.footprint.base - value.destination);
                reads_gm = true;
            } else {
                carry_out(index);
            }
        }
    }
    if (exec::is_plain_widening(instruction) && defer_widening(instruction, reads_gm)) return false;
    for (const Operand& operand : instruction) {
        if (operand.tensor.memory != Memory::ub || !operand.writes()) continue;
        const auto [begin, end] = reach(operand.footprint);
        if (operand.role == Role::write && operand.footprint.layout == Layout::contiguous) {
            overwrite(begin, end);
        } else {
            carry_out_overlapping(begin, end);
        }
    }
    return true;
}

}  // namespace ascrig::machine
