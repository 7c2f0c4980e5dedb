// The bodies behind TPipe, TBufPool, TQue and TBuf.
#pragma once

#include <cstdint>

#include "ascrig/api/sync.h"
#include "ascrig/tensor_ref.h"

namespace ascrig::api {

// What a TQue holds. Its buffers are in the core's table, counted from 1.
struct Queue {
    PipePair pipes;  // the one that fills a buffer, and the one that uses it
    Memory memory;
    uint8_t position;
    int32_t depth;  // 0: tensors are used in place, and any number may be queued
    int32_t queued = 0;
    uint32_t generation = 0;   // tells its buffers from later ones with their numbers
    uint16_t next_buffer = 0;  // they form a ring, and this is where AllocTensor looks first
    uint16_t oldest_queued = 0;
    uint16_t newest_queued = 0;
};

// What a TBufPool holds: a range of a memory, and how much of it is taken.
struct Pool {
    Memory memory;
    uint32_t most_buffers;
    uint32_t id = 0;  // 0 until InitBufPool
    uint32_t begin = 0;
    uint32_t end = 0;
    uint32_t cursor = 0;
    uint32_t buffers = 0;
};

void open_pipe(void* pipe);
void close_pipe(void* pipe, bool with_barrier);
void reset_pipe();
void* current_pipe();

// Space comes from `pool`, or from the TPipe if that is null.
void init_queue(Pool* pool, Queue& queue, uint32_t buffers, uint32_t bytes);
TensorRef init_scratch(Pool* pool, Memory memory, uint8_t position, uint32_t bytes);
void init_pool(Pool* parent, Pool& pool, uint32_t bytes, const Pool* shared);
void reset_pool(Pool& pool);
void add_queue_buffer_at(Queue& queue, bool first, uint32_t offset, uint32_t bytes);
// For a pool of the kernel's own, which chooses the offsets.
void add_pooled_buffer(Pool& pool, Queue& queue, bool first, uint32_t offset, uint32_t bytes);
TensorRef place_pooled_scratch(Pool& pool, uint8_t position, uint32_t offset, uint32_t bytes);
TensorRef rest_of_memory(Memory memory, uint8_t position);

// TBuf::Get with a length, and GetWithOffset.
TensorRef part_of_scratch(const TensorRef& scratch, uint64_t offset, uint64_t bytes);

TensorRef alloc_tensor(Queue& queue);
bool enqueue(Queue& queue, const TensorRef& tensor, PipePair pipes);
TensorRef dequeue(Queue& queue);
void free_tensor(Queue& queue, const TensorRef& tensor);
bool has_idle_buffer(const Queue& queue);
void free_all_events(Queue& queue);

}  // namespace ascrig::api
