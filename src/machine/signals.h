// The names by which pipes, and cores, signal one another.
#pragma once

#include <bitset>
#include <cstdint>

#include "ascrig/hardware.h"

namespace ascrig::machine {

// Within a core: an event, a mutex, or one of the two hand-overs of a queue's buffer, or one of the library's own.
using SignalSlot = uint16_t;

inline constexpr unsigned kEventIds = 8;
inline constexpr unsigned kMutexIds = 32;
inline constexpr unsigned kQueueBuffers = 128;
inline constexpr SignalSlot kFirstMutexSlot = kPipeCount * kPipeCount * kEventIds;
inline constexpr SignalSlot kFirstBufferSlot = kFirstMutexSlot + kMutexIds;
inline constexpr SignalSlot kFirstLibrarySlot = kFirstBufferSlot + 2 * kQueueBuffers;
inline constexpr SignalSlot kSignalSlots = kFirstLibrarySlot + 128;

constexpr SignalSlot event_slot(Pipe from, Pipe to, unsigned id) {
    return (static_cast<unsigned>(from) * kPipeCount + static_cast<unsigned>(to)) * kEventIds + id;
}
constexpr Pipe event_source(SignalSlot slot) { return static_cast<Pipe>(slot / kEventIds / kPipeCount); }
constexpr Pipe event_target(SignalSlot slot) { return static_cast<Pipe>(slot / kEventIds % kPipeCount); }
constexpr SignalSlot mutex_slot(unsigned id) { return kFirstMutexSlot + id; }
constexpr SignalSlot filled_slot(unsigned buffer) { return kFirstBufferSlot + 2 * buffer; }
constexpr SignalSlot freed_slot(unsigned buffer) { return filled_slot(buffer) + 1; }

// The `ticket`-th signal of a slot, counted from 1.
struct Signal {
    SignalSlot slot;
    uint32_t ticket;
};

// Some of L0C's units. Each has a flag that says whether it is the turn of M or of FIX.
inline constexpr int64_t kUnitBytes = 512;
using Units = std::bitset<512>;

// Between the cores of a launch. A round is complete when each sender has posted once more.
struct Channel {
    enum class Kind : uint8_t { hardware_flag, barrier, mailbox, collective };

    uint64_t key;  // tells the channels of a launch apart
    const char* api_name;
    Kind kind;   // each receiver takes every round, except from a mailbox, where the first to come takes it
    int32_t id;  // as the kernel gave it; negative if it has none
    uint32_t senders;
    uint32_t receivers;
};

// A hardware flag's counter is fed by each mode that can reach the core.
struct ChannelChoice {
    Channel channels[3];
    unsigned count;
    // The others are taken only when no core of the launch can go on, so that the choice depends on no schedule.
    bool prefers_first = false;
};

// What a mailbox may carry with a round.
struct Message {
    virtual ~Message() = default;
};

// The `number`-th round of a channel, counted from 1.
struct Round {
    Channel channel;
    uint64_t number;
};

}  // namespace ascrig::machine
