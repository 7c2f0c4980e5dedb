// The lazy values that turn Cast, Cast, Add, Cast into one pass over bfloat16.
#include <algorithm>
#include <vector>

#include "exec/widened.h"
#include "machine/lazy_values.h"

namespace ascrig::machine {

const LazyValues::Value* LazyValues::find(const Footprint& footprint, Kind kind) const {
    for (unsigned index = 0; index < count_; ++index) {
        const Value& value = values_[index];
        if (value.destination == footprint.base && value.bytes == footprint.run && value.kind == kind) return &value;
    }
    return nullptr;
}

void LazyValues::compute_floats(const Value& value) {
    const uint64_t count = value.bytes / sizeof(float);
    exec::widen(value.destination, value.sources[0], count);
    if (value.kind == Kind::widened) return;
    std::vector<std::byte> second(value.bytes);
    exec::widen(second.data(), value.sources[1], count);
    exec::combine(value.op, ElementType::float32, value.destination, value.destination, second.data(), count);
}

// Null if all copies are in use.
std::byte* LazyValues::keep_copy(const Footprint& source) {
    for (std::vector<std::byte>& copy : copies_) {
        const auto uses_it = [&](const Value& value) { return std::ranges::count(value.sources, copy.data()) != 0; };
        if (!copy.empty() && std::any_of(values_.begin(), values_.begin() + count_, uses_it)) continue;
        copy.assign(source.base, source.base + source.run);
        return copy.data();
    }
    return nullptr;
}

bool LazyValues::defer_widening(const Instruction& instruction, bool reads_gm) {
    const Footprint& destination = instruction.operands[0].footprint;
    std::byte* source = instruction.operands[1].footprint.base;
    if (!reads_gm) {
        // A copy pays only for the partner of a value that is lazy already.
        const auto is_partner = [&](const Value& value) {
            return value.kind == Kind::widened && value.bytes == destination.run &&
                   value.destination != destination.base;
        };
        if (std::none_of(values_.begin(), values_.begin() + count_, is_partner)) return false;
        source = keep_copy(instruction.operands[1].footprint);
        if (source == nullptr) return false;
    }
    insert({destination.base, destination.run, Kind::widened, {}, {source}});
    return true;
}

bool LazyValues::defer_arithmetic(const Instruction& instruction) {
    const Value* first = find(instruction.operands[1].footprint, Kind::widened);
    const Value* second = find(instruction.operands[2].footprint, Kind::widened);
    if (first == nullptr || second == nullptr) return false;
    insert({instruction.operands[0].footprint.base,
            first->bytes,
            Kind::combined,

            instruction.op,
            {first->sources[0], second->sources[0]}});
    return true;
}

bool LazyValues::narrow_in_one_pass(const Instruction& instruction) {
    const Operand& destination = instruction.operands[0];
    const Value* found = find(instruction.operands[1].footprint, Kind::combined);
    if (found == nullptr) return false;
    const Value value = *found;
    std::byte* to = destination.footprint.base;
    overwrite(to, to + destination.footprint.run);
    exec::combine(value.op, destination.type, to, value.sources[0], value.sources[1], instruction.lanes.count);
    return true;
}

}  // namespace ascrig::machine
