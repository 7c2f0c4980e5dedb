// Synchronisation within a core and between cores, and the scalar pipe's view of GM.
#pragma once

#include <cstdint>

#include "ascrig/element_type.h"
#include "ascrig/op.h"
#include "ascrig/tensor_ref.h"

namespace ascrig::api {

// Events join two pipes: `from` sets and `to` waits.
struct PipePair {
    Pipe from;
    Pipe to;
};

void set_flag(PipePair event, int32_t id);
void wait_flag(PipePair event, int32_t id);
void pipe_barrier(Pipe pipe);
int8_t find_event_id(PipePair event, bool reserve);
void release_event_id(PipePair event, int32_t id);

void lock_mutex(Pipe pipe, uint8_t id);
void unlock_mutex(Pipe pipe, uint8_t id);
uint8_t reserve_mutex_id();
void release_mutex_id(uint8_t id);

void set_cross_core_flag(uint8_t mode, Pipe pipe, uint16_t id);
void wait_cross_core_flag(uint8_t mode, Pipe pipe, uint16_t id);
void sync_all(bool vector_cores_only, Pipe trigger, Pipe waiter);

// The barriers that the vendor builds on polled GM.
struct SyncWorkspace {
    const TensorRef& gm;
    const TensorRef& ub;
};
void sync_all_in_software(SyncWorkspace workspace, int32_t used_cores);
void set_block_flag(SyncWorkspace workspace, int32_t block, int32_t event);
void wait_block_flag(SyncWorkspace workspace, int32_t block, int32_t event);
void init_block_order(SyncWorkspace workspace);
void wait_previous_block(SyncWorkspace workspace);
void notify_next_block(SyncWorkspace workspace);

// An access past the data cache. `value` goes in, comes out or both; `expected` is AtomicCas's.
void access_uncached(Op op, const volatile void* address, ElementType type, void* value, uint64_t expected = 0);
void flush_data_cache(const TensorRef& tensor, bool entire);
void wait_for_scalar_accesses();

}  // namespace ascrig::api
