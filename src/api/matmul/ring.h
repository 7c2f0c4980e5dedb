// Buffers that one pipe fills and another uses, in turn, with the signals between the two.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "machine/core.h"

namespace ascrig::api::matmul {

// What is issued to `to` from now on follows all that has been issued to `from`.
void order(machine::Core& core, Pipe from, Pipe to);

// The first signal slot that `order` leaves to the rings.
inline constexpr machine::SignalSlot kFirstRingSlot = machine::kFirstLibrarySlot + kPipeCount * kPipeCount;

struct RingShape {
    int64_t offset = 0;
    int64_t buffer_bytes = 0;
    int64_t buffers = 0;

    int64_t end() const { return offset + buffers * buffer_bytes; }
    bool operator==(const RingShape&) const = default;
};

// What a buffer holds. No real one has the owner 0.
struct Tag {
    uint64_t owner = 0;
    int64_t line = 0;
    int64_t k = 0;

    bool operator==(const Tag&) const = default;
};

class Ring {
public:
    static constexpr unsigned kMostBuffers = 24;

    // It takes one slot for each buffer, from `first_slot` on.
    Ring(machine::Core& core, Memory memory, Pipe filler, Pipe user, machine::SignalSlot first_slot)
        : core_(core), memory_(memory), filler_(filler), user_(user), first_slot_(first_slot) {}

    const RingShape& shape() const { return shape_; }
    TensorRef tensor(unsigned buffer) const;

    // The buffer that holds `tag`. If none does, `fill` is called with the next in turn, and its user waits for that.
    template <class Fill>
    unsigned fetch(const Tag& tag, const Fill& fill) {
        if (const std::optional<unsigned> held = find(tag)) return *held;
        const unsigned buffer = assign(tag);
        reclaim(buffer);
        fill(tensor(buffer));
        order(core_, filler_, user_);
        return buffer;
    }

    std::optional<unsigned> find(const Tag& tag) const;
    unsigned assign(const Tag& tag);
    // The user has been issued its work on the buffer, which the filler waits for when it reclaims it.
    void release(unsigned buffer);
    void reclaim(unsigned buffer);

    // Reclaims every buffer and forgets what they hold.
    void reshape(const RingShape& shape);

private:
    machine::Core& core_;
    Memory memory_;
    Pipe filler_;
    Pipe user_;
    machine::SignalSlot first_slot_;
    RingShape shape_;
    unsigned next_ = 0;
    std::array<Tag, kMostBuffers> tags_{};
    std::array<bool, kMostBuffers> is_released_{};
};

}  // namespace ascrig::api::matmul
