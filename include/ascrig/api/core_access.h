// What the vendor-shaped headers ask of the running core: who it is, and single elements of its memories.
#pragma once

#include <cstddef>
#include <cstdint>

#include "ascrig/element_type.h"
#include "ascrig/tensor_ref.h"

namespace ascrig::api {

struct CoreIdentity {
    CoreKind kind;
    uint32_t block;      // in a mixed kernel, the group of cores
    uint32_t blocks;     // as the launch gave it
    uint32_t sub_block;  // which of a group's vector cores
    uint32_t sub_blocks;
    uint64_t tiling_key;
    uint64_t dynamic_ub_bytes;
};

// Fibers move between threads, so the running core is always found by a call.
const CoreIdentity& core_identity();
bool on_core();

// The kernel is about to get a raw pointer into one of the core's memories.
void expose_memories();
// A copy that lasts as long as the process. Equal bytes share one.
const void* intern(const void* bytes, size_t size);

void reset_core_state();
int64_t system_cycle();
uint8_t*& system_workspace();

void load_scalar(const TensorRef& tensor, uint64_t offset_bytes, ElementType type, uint32_t bytes, void* value);
void store_scalar(const TensorRef& tensor, uint64_t offset_bytes, ElementType type, uint32_t bytes, const void* value);

// For operator(), whose caller may read or write: the address of an element, once it is known to be in bounds.
std::byte* refer_to_scalar(const TensorRef& tensor, uint64_t offset_bytes, ElementType type, uint32_t bytes);

// A tensor at a fixed offset of one of the core's memories.
TensorRef place_tensor(Memory memory, uint8_t position, uint64_t offset_bytes, uint64_t bytes);

// A tensor that starts at `address`, which GetPhyAddr gave or which is an offset into `memory`, and ends with it.
TensorRef tensor_at(Memory memory, uint64_t address);

// A queue's buffer keeps the tag between EnQue and DeQue.
int32_t& buffer_tag(const TensorRef& tensor);

// What a GlobalTensor with no size keeps in place of a lease: the line that made it so.
uint32_t mark_unsized_tensor();
// GlobalTensor::GetSize of a tensor whose size was never given.
void note_unsized_tensor(const TensorRef& tensor);

}  // namespace ascrig::api
