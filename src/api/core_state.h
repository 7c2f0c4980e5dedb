// What the vendor's library keeps in a core's scalar memory: the TPipe, its buffers, and which ids are in use.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <vector>

#include "ascrig/api/queues.h"
#include "machine/core.h"

namespace ascrig::api {

struct QueueBuffer {
    enum class State : uint8_t { unused, free, held, queued };
    // A signal that has been sent and not yet waited for.
    struct Handover {
        bool pending;
        int8_t event_id;  // the id that it takes up on a chip whose queues use events, or negative
        PipePair pipes;
    };

    TensorRef tensor;  // with the current lease
    State state;
    Handover filled;
    Handover freed;
    uint16_t next_in_ring;
    uint16_t next_queued;
    uint32_t generation;
    uint32_t pool;
    int32_t tag;
    SiteId site;
};

// One InitBuffer or InitBufPool, for the message when memory runs out.
struct Reservation {
    Memory memory;
    uint32_t pool;
    uint64_t buffers;
    uint64_t bytes;
    SiteId site;
};

// In program order, whatever the pipes have executed.
struct EventState {
    int32_t unmatched_sets;
    const void* last_set;
};

struct MutexState {
    Pipe holder = Pipe::all;       // all: none
    Pipe last_holder = Pipe::all;  // whose Unlock the next Lock waits for
    bool reserved = false;
    const void* locked_at = nullptr;
};

struct CoreState final : machine::CoreAttachment {
    explicit CoreState(machine::Core& its_core) : core(its_core) { reset(); }

    void reset() final;
    void kernel_returned() final;

    uint8_t& reserved_ids(PipePair event) {
        return reserved_event_ids[machine::event_slot(event.from, event.to, 0) / machine::kEventIds];
    }

    machine::Core& core;

    void* pipe;
    SiteId pipe_site;
    std::array<uint32_t, kLocalMemoryCount> cursors;
    std::vector<Reservation> reservations;
    // Arrays declared __ubuf__. They lie at the end of UB, away from what a TPipe hands out.
    struct Array {
        size_t declaration;
        size_t bytes;
        TensorRef tensor;
    };
    std::vector<Array> arrays;
    std::map<const void*, uint64_t> block_locals;
    uint32_t pipe_buffers;
    uint32_t serial;        // for generations, leases and pools
    uint16_t buffers_used;  // entries past this hold nothing
    std::array<QueueBuffer, machine::kQueueBuffers> buffers;

    std::array<uint8_t, size_t{kPipeCount} * kPipeCount> reserved_event_ids;
    bool uses_events = false;  // if not, `events` is all zero
    std::array<EventState, machine::kFirstMutexSlot> events{};
    std::array<MutexState, machine::kMutexIds> mutexes;

    bool passed_software_barrier;
    uint64_t turns_taken;  // WaitPreBlock calls
    uint8_t* system_workspace;
    std::unique_ptr<machine::CoreAttachment> matmul;  // made by the first Matmul call
    std::unique_ptr<machine::CoreAttachment> hccl;    // and by the first Hccl call
    Pool matmul_l1{};                                 // what the TPipe has given it
    uint32_t matmul_flag_ids;                         // it uses the cross-core flags below this
    int32_t loose_tag;                                // the tag of a tensor that is in no queue
};

CoreState& attach_state(machine::Core& core);

inline CoreState& state_of(machine::Core& core) {
    return core.attachment ? static_cast<CoreState&>(*core.attachment) : attach_state(core);
}

// Reports events that are still set and mutexes that are still held.
void flag_leftover_syncs(CoreState& state);

// Waits for a buffer's FreeTensor, if that is still pending.
void await_free(CoreState& state, QueueBuffer& buffer);

}  // namespace ascrig::api
