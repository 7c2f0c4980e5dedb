#include "exec/copy/atomic.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <mutex>
#include <type_traits>

#include "ascrig/float16.h"
#include "exec/copy/strided.h"

namespace ascrig::exec {
namespace {

// One lock covers every element that starts in a stripe, so the loop inside it can be a plain one.
constexpr uint64_t kStripeBytes = 4096;
constexpr uint64_t kLockCount = 61;  // prime: cores often work a power of two apart

struct alignas(64) Lock {
    std::mutex mutex;
};
Lock stripe_locks[kLockCount];

template <AtomicOp kOp, class T>
T combine(T old, T incoming) {
    if constexpr (std::is_integral_v<T>) {
        if constexpr (kOp == AtomicOp::add)
            return static_cast<T>(static_cast<uint32_t>(old) + static_cast<uint32_t>(incoming));
        return kOp == AtomicOp::max ? std::max(old, incoming) : std::min(old, incoming);
    } else {
        const float left = old;
        const float right = incoming;
        if constexpr (kOp == AtomicOp::add) return T(left + right);
        if (std::isnan(left)) return old;
        if (std::isnan(right)) return incoming;
        const bool is_less = left == right ? std::signbit(left) : left < right;
        return is_less == (kOp == AtomicOp::max) ? incoming : old;
    }
}

template <AtomicOp kOp, class T>
void combine_elements(std::byte* destination, const std::byte* source, uint64_t bytes) {
    for (uint64_t offset = 0; offset < bytes; offset += sizeof(T)) {
        T old;
        T incoming;
        std::memcpy(&old, destination + offset, sizeof(T));
        std::memcpy(&incoming, source + offset, sizeof(T));
        const T result = combine<kOp>(old, incoming);
        std::memcpy(destination + offset, &result, sizeof(T));
    }
}

void saturate_halves(std::byte* values, uint64_t bytes) {
    constexpr float kLargest = 65504;
    for (uint64_t offset = 0; offset < bytes; offset += sizeof(Float16)) {
        Float16 value;
        std::memcpy(&value, values + offset, sizeof value);
        value = std::isnan(static_cast<float>(value)) ? 0 : std::clamp<float>(value, -kLargest, kLargest);
        std::memcpy(values + offset, &value, sizeof value);
    }
}

template <AtomicOp kOp>
auto combiner(ElementType type) {
    switch (type) {
        case ElementType::int8: return combine_elements<kOp, int8_t>;
        case ElementType::int16: return combine_elements<kOp, int16_t>;
        case ElementType::int32: return combine_elements<kOp, int32_t>;
        case ElementType::float16: return combine_elements<kOp, Float16>;
        case ElementType::bfloat16: return combine_elements<kOp, BFloat16>;
        default: return combine_elements<kOp, float>;
    }
}

auto combiner(AtomicOp op, ElementType type) {
    if (op == AtomicOp::add) return combiner<AtomicOp::add>(type);
    return op == AtomicOp::max ? combiner<AtomicOp::max>(type) : combiner<AtomicOp::min>(type);
}

}  // namespace

void combine_atomically(AtomicOp op, ElementType type, bool saturates_halves, std::byte* to, const std::byte* from,
                        uint64_t bytes) {
    const auto combine_run = combiner(op, type);
    const uint64_t element_bytes = bits_of(type) / 8;
    for (uint64_t done = 0; done < bytes;) {
        const auto address = reinterpret_cast<uintptr_t>(to + done);
        const uint64_t in_stripe = (kStripeBytes - address % kStripeBytes + element_bytes - 1) & -element_bytes;
        const uint64_t part = std::min(in_stripe, bytes - done);
        const std::lock_guard guard(stripe_locks[address / kStripeBytes % kLockCount].mutex);
        combine_run(to + done, from + done, part);
        if (saturates_halves && type == ElementType::float16) saturate_halves(to + done, part);
        done += part;
    }
}

void store_atomically(const Instruction& instruction) {
    const Operand& target = instruction.operands[0];
    const Footprint& source = instruction.operands[1].footprint;
    const bool saturates = instruction.details<isa::CopyDetails>().saturates;
    const isa::Transfer given = isa::transfer_between(target.footprint, source);
    const isa::Transfer merged = isa::merged(given);
    // Merging drops a loop that stores the same bytes again, which here counts each time.
    const auto repeats = [](const isa::TransferAxis& axis) { return axis.count > 1 && axis.destination_stride == 0; };
    const isa::Transfer& loops =
        merged.run != 0 && std::any_of(given.axes, given.axes + given.rank, repeats) ? given : merged;
    for_each_point(target.footprint.base, source.base, loops, 0, [&](std::byte* to, const std::byte* from) {
        combine_atomically(instruction.atomic, target.type, saturates, to, from, loops.run);
    });
}

}  // namespace ascrig::exec
