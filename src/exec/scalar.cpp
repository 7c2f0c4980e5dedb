#include "exec/scalar.h"

#include <algorithm>
#include <atomic>
#include <cstring>

namespace ascrig::exec {
namespace {

template <class T>
T combine(const Instruction& instruction, T old, T operand) {
    switch (instruction.op) {
        case Op::atomic_add:
            if constexpr (std::is_integral_v<T>) {
                return static_cast<T>(static_cast<uint64_t>(old) + static_cast<uint64_t>(operand));
            } else {
                return old + operand;
            }
        case Op::atomic_max: return std::max(old, operand);
        case Op::atomic_min: return std::min(old, operand);
        case Op::atomic_compare_exchange: return old == static_cast<T>(instruction.scalar) ? operand : old;
        default: return operand;
    }
}

template <class T>
void update(const Instruction& instruction, std::byte* value) {
    T operand;
    std::memcpy(&operand, value, sizeof operand);
    std::atomic_ref<T> target(*reinterpret_cast<T*>(instruction.operands[0].footprint.base));
    T old = target.load();
    while (!target.compare_exchange_weak(old, combine(instruction, old, operand))) {
    }
    std::memcpy(value, &old, sizeof old);
}

// One access for the usual sizes, so that a core that polls a word never sees half of a store.
void move_value(std::byte* to, const std::byte* from, uint64_t bytes) {
    switch (bytes) {
        case 2: std::memcpy(to, from, 2); break;
        case 4: std::memcpy(to, from, 4); break;
        case 8: std::memcpy(to, from, 8); break;
        default: std::memcpy(to, from, bytes);
    }
}

}  // namespace

void execute_scalar(const Instruction& instruction, std::byte* value) {
    const Operand& operand = instruction.operands[0];
    if (operand.role == Role::read) return move_value(value, operand.footprint.base, operand.footprint.run);
    if (operand.role == Role::write) return move_value(operand.footprint.base, value, operand.footprint.run);
    switch (operand.type) {
        case ElementType::int32: return update<int32_t>(instruction, value);
        case ElementType::uint32: return update<uint32_t>(instruction, value);
        case ElementType::int64: return update<int64_t>(instruction, value);
        case ElementType::uint64: return update<uint64_t>(instruction, value);
        default: return update<float>(instruction, value);
    }
}

}  // namespace ascrig::exec
