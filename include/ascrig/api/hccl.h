// The client's side of in-kernel HCCL.
#pragma once

#include <cstdint>

#include "ascrig/op.h"

namespace ascrig::api::hccl {

// Which of the core's initialised objects this is, from 1.
using ClientId = uint32_t;

enum class Poster : uint8_t { either, vector, cube };

struct Setup {
    bool is_ccu;
    Poster poster;
    int64_t poster_block;
    void* context;
    const void* tiling;
    bool is_v2;
};

struct Request {
    Op op;
    bool commits;
    uint8_t repeat;
    void* send;  // BatchWrite's items
    void* receive;
    uint64_t count;
    int32_t data_type;
    int32_t reduction;
    uint64_t stride;  // AlltoAllvWrite's offset into the windows; BatchWrite's queue
    // For the collectives whose pieces differ in size.
    int32_t receive_type = 0;
    const void* send_counts = nullptr;
    const void* send_offsets = nullptr;
    const void* receive_counts = nullptr;
    const void* receive_offsets = nullptr;
};

uint8_t* context(uint32_t index);
void set_context(uint32_t index, void* context);

ClientId init(ClientId previous, const Setup& setup);
int32_t set_tiling(ClientId client, const void* tiling);
int32_t set_tiling_at(ClientId client, uint64_t offset);
int8_t prepare(ClientId client, const Request& request);
void commit(ClientId client, int8_t handle);
int32_t wait(ClientId client, int8_t handle);
int32_t query(ClientId client, int8_t handle);
int32_t iterate(ClientId client, int8_t handle, bool waits, uint16_t* slices, uint16_t length);
void follow_other_domain(ClientId client, int8_t domain, int8_t handle);
void finalize(ClientId client, bool waits);

uint32_t rank(ClientId client);
uint32_t rank_count(ClientId client);
uint8_t* window(ClientId client, uint32_t rank, bool is_output);
uint16_t queue_count(ClientId client);
void queue_barrier(ClientId client, uint8_t scope, uint16_t queue);

}  // namespace ascrig::api::hccl
