// The lazy values that turn Cast, Cast, Add, Cast into one pass over bfloat16.
#include <algorithm>
#include <cstring>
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
    exec::widen(value.destination, value.sources[0].address, count);
    if (value.kind == Kind::widened) return;
    std::vector<std::byte> second(value.bytes);
    exec::widen(second.data(), value.sources[1].address, count);
    exec::combine(value.op, ElementType::float32, value.destination, value.destination, second.data(), count);
}

bool LazyValues::defer_widening(const Instruction& instruction, bool reads_gm) {
    const Footprint& destination = instruction.operands[0].footprint;
    const Operand& narrow = instruction.operands[1];
    Source source{narrow.footprint.base, nullptr};
    if (!reads_gm) {
        // UB may change, so it takes a copy. That pays only for the partner of a value that is lazy already.
        const auto is_partner = [&](const Value& value) {
            return value.kind == Kind::widened && value.bytes == destination.run &&
                   value.destination != destination.base && value.sources[0].copy == nullptr;
        };
        if (std::none_of(values_.begin(), values_.begin() + count_, is_partner)) return false;
        source.copy.reset(new std::byte[narrow.footprint.run]);
        source.address = static_cast<std::byte*>(std::memcpy(source.copy.get(), source.address, narrow.footprint.run));
    }
    insert({destination.base, destination.run, Kind::widened, {}, {std::move(source)}});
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
    exec::combine(value.op, destination.type, to, value.sources[0].address, value.sources[1].address,
                  instruction.lanes.count);
    return true;
}

}  // namespace ascrig::machine
