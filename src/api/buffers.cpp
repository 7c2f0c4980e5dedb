// TPipe and TBufPool: where buffers come from.
#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <utility>

#include "api/contracts.h"
#include "api/copy/lowering.h"
#include "api/core_state.h"
#include "api/matmul/tscm.h"

namespace ascrig::api {
namespace {

constexpr uint32_t kMostPipeBuffers = 64;

std::span<QueueBuffer> buffers_of(CoreState& state) { return {state.buffers.data(), state.buffers_used}; }

[[noreturn]] void stop_for_capacity(CoreState& state, const Pool* pool, uint64_t excess) {
    const Reservation& last = state.reservations.back();
    const uint64_t capacity =
        pool != nullptr ? pool->end - pool->begin : state.core.architecture().bytes_of(last.memory);
    machine::Draft draft(Rule::capacity,
                         fmt::format("the buffers need {} bytes, {} more than the {} of {}", capacity + excess, excess,
                                     capacity, pool != nullptr ? "their TBufPool" : name_of(last.memory)),
                         "use smaller tiles or fewer buffers", {});
    for (auto each = state.reservations.rbegin(); each != state.reservations.rend(); ++each) {
        if (each->memory != last.memory || each->pool != last.pool) continue;
        const std::string role = fmt::format("{} x {} bytes", each->buffers, each->bytes);
        draft.places.push_back({each->site, role});
    }
    state.core.stop(std::move(draft));
}

void forget_buffers(CoreState& state, uint32_t pool) {
    for (QueueBuffer& buffer : buffers_of(state)) {
        if (buffer.pool == pool) buffer.state = QueueBuffer::State::unused;
    }
    std::erase_if(state.reservations, [&](const Reservation& each) { return each.pool == pool; });
}

// The offset of `count` new buffers of `bytes` each.
uint64_t reserve(CoreState& state, Pool* pool, Memory memory, uint32_t count, uint64_t bytes) {
    Core& core = state.core;
    if (memory >= Memory::gm) core.stop(Rule::wrong_memory, "InitBuffer: this position is in GM on this chip");
    if (pool != nullptr) {
        if (pool->id == 0) core.stop(Rule::queue_misuse, "a TBufPool is used before InitBufPool has given it memory");
        require_memory(core, "TBufPool::InitBuffer", "the buffer", {.memory = memory}, pool->memory);
        // After a Reset its old buffers may still be used, until new ones take their place.
        if (pool->cursor == pool->begin) forget_buffers(state, pool->id);
    }
    uint32_t& cursor = pool != nullptr ? pool->cursor : state.cursors[static_cast<unsigned>(memory)];
    const uint64_t limit = pool != nullptr ? pool->end : core.architecture().bytes_of(memory);
    const uint64_t offset = cursor;
    state.reservations.push_back({memory, pool != nullptr ? pool->id : 0, count, bytes, core.site()});
    // Reserved UB exists, so a buffer that reaches it only gets a warning when it is placed.
    const uint64_t end = offset + count * bytes;
    if (end > (pool != nullptr ? limit : core.architecture().physical_bytes_of(memory)))
        stop_for_capacity(state, pool, end - limit);
    cursor += count * bytes;
    return memory == Memory::l1 && pool == nullptr ? matmul::lodge_tscm(core, offset, count * bytes) : offset;
}

void count_buffers(CoreState& state, Pool* pool, uint32_t count) {
    uint32_t& total = pool != nullptr ? pool->buffers : state.pipe_buffers;
    const uint32_t most = pool != nullptr ? pool->most_buffers : kMostPipeBuffers;
    total += count;
    if (total <= most) return;
    state.core.flag(Rule::capacity, fmt::format("{} buffers are more than the {} that {} can have", total, most,
                                                pool != nullptr ? "this TBufPool" : "a TPipe"));
}

void take_from_pool(CoreState& state, Pool& pool, uint64_t offset, uint64_t bytes) {
    Core& core = state.core;
    if (pool.id == 0) core.stop(Rule::queue_misuse, "a TBufPool is used before InitBufPool has given it memory");
    if (pool.buffers == 0) forget_buffers(state, pool.id);
    state.reservations.push_back({pool.memory, pool.id, 1, bytes, core.site()});
    count_buffers(state, &pool, 1);
    if (offset < pool.begin || offset + bytes > pool.end) {
        core.flag(Rule::capacity, fmt::format("InitBufHandle: bytes {} to {} are not within the pool's, {} to {}",
                                              offset, offset + bytes, pool.begin, pool.end));
    }
}

void start_queue(CoreState& state, Queue& queue) {
    queue.generation = ++state.serial;
    queue.queued = queue.next_buffer = queue.oldest_queued = queue.newest_queued = 0;
}

// Puts a buffer last in the queue's ring.
void append_buffer(CoreState& state, const Pool* pool, Queue& queue, uint64_t offset, uint64_t bytes) {
    const std::span<QueueBuffer> used = buffers_of(state);
    const size_t index = std::ranges::find(used, QueueBuffer::State::unused, &QueueBuffer::state) - used.begin();
    if (index == state.buffers.size()) {
        state.core.stop(Rule::capacity, fmt::format("the queues have more than {} buffers", state.buffers.size()));
    }
    const auto number = static_cast<uint16_t>(index + 1);
    state.buffers_used = std::max(state.buffers_used, number);
    if (queue.next_buffer == 0) queue.next_buffer = number;
    for (QueueBuffer& other : used) {
        const bool is_last = other.generation == queue.generation && other.next_in_ring == queue.next_buffer;
        if (is_last) other.next_in_ring = number;
    }
    QueueBuffer& buffer = state.buffers[index];
    buffer = {};
    buffer.tensor = place_tensor(queue.memory, queue.position, offset, bytes);
    buffer.tensor.buffer = number;
    buffer.state = QueueBuffer::State::free;
    buffer.next_in_ring = queue.next_buffer;
    buffer.generation = queue.generation;
    buffer.pool = pool != nullptr ? pool->id : 0;
    buffer.site = state.reservations.empty() ? 0 : state.reservations.back().site;
}

// Every signal is taken, so that the buffer's slots are level for its next owner.
void drain_buffer(CoreState& state, QueueBuffer& buffer) {
    if (buffer.state == QueueBuffer::State::unused) return;
    await_free(state, buffer);
    if (std::exchange(buffer.filled.pending, false)) state.core.discard(machine::filled_slot(buffer.tensor.buffer - 1));
    buffer.state = QueueBuffer::State::free;
}

void clear_pipe(CoreState& state, bool with_barrier) {
    for (QueueBuffer& buffer : buffers_of(state)) drain_buffer(state, buffer);
    if (with_barrier) state.core.barrier(Pipe::all);
    state.cursors = {};
    state.matmul_l1 = {};
    state.reservations.clear();
    state.pipe_buffers = 0;
    state.buffers_used = 0;
    state.reserved_event_ids = {};
}

}  // namespace

void open_pipe(void* pipe) {
    Core& core = current_core();
    CoreState& state = state_of(core);
    if (state.pipe != nullptr && state.pipe != pipe && core.is_checked()) {
        core.add({Rule::queue_misuse,
                  "a second TPipe is made while the first is still in use",
                  "a core may have one at a time: pass it by pointer, or call Destroy on the first",
                  {{core.site(), "second"}, {state.pipe_site, "first"}}});
    }
    if (state.pipe != nullptr) clear_pipe(state, false);
    state.pipe = pipe;
    state.pipe_site = core.is_checked() ? core.site() : 0;
    reset_core_state();
}

void close_pipe(void* pipe, bool with_barrier) {
    CoreState& state = state_of(current_core());
    if (state.pipe != pipe) return;
    clear_pipe(state, with_barrier);
    state.pipe = nullptr;
}

void reset_pipe() {
    clear_pipe(state_of(current_core()), true);
    reset_core_state();
}

void* current_pipe() { return state_of(current_core()).pipe; }

void init_queue(Pool* pool, Queue& queue, uint32_t buffers, uint32_t bytes) {
    CoreState& state = state_of(current_core());
    require_range(state.core, "InitBuffer", "num", buffers, 1, kMostPipeBuffers);
    const uint64_t size = whole_blocks(bytes);
    const uint64_t offset = reserve(state, pool, queue.memory, buffers, size);
    count_buffers(state, pool, buffers);
    start_queue(state, queue);
    for (uint32_t index = 0; index < buffers; ++index) append_buffer(state, pool, queue, offset + index * size, size);
}

void add_queue_buffer_at(Queue& queue, bool first, uint32_t offset, uint32_t bytes) {
    CoreState& state = state_of(current_core());
    count_buffers(state, nullptr, 1);
    if (first) start_queue(state, queue);
    append_buffer(state, nullptr, queue, offset, whole_blocks(bytes));
}

void add_pooled_buffer(Pool& pool, Queue& queue, bool first, uint32_t offset, uint32_t bytes) {
    CoreState& state = state_of(current_core());
    require_memory(state.core, "InitBufHandle", "the buffer", {.memory = queue.memory}, pool.memory);
    take_from_pool(state, pool, offset, bytes);
    if (first) start_queue(state, queue);
    append_buffer(state, &pool, queue, offset, bytes);
}

TensorRef place_pooled_scratch(Pool& pool, uint8_t position, uint32_t offset, uint32_t bytes) {
    take_from_pool(state_of(current_core()), pool, offset, bytes);
    return place_tensor(pool.memory, position, offset, bytes);
}

TensorRef init_scratch(Pool* pool, Memory memory, uint8_t position, uint32_t bytes) {
    CoreState& state = state_of(current_core());
    // Only the quantisers' part of the fixpipe buffer is modelled, and CATLASS claims all of it in one TBuf.
    if (memory == Memory::fixpipe) bytes = std::min(bytes, state.core.architecture().bytes_of(memory));
    const uint64_t offset = reserve(state, pool, memory, 1, whole_blocks(bytes));
    count_buffers(state, pool, 1);
    return place_tensor(memory, position, offset, whole_blocks(bytes));
}

TensorRef part_of_scratch(const TensorRef& scratch, uint64_t offset, uint64_t bytes) {
    if (scratch.memory == Memory::none) return scratch;
    TensorRef part = scratch.advanced(offset);
    if (static_cast<int64_t>(bytes) > part.bytes) {
        // Only what is really accessed past the buffer is an error, so the tensor ends with it.
        current_core().flag(
            Rule::parameter_range, report::Severity::warning,
            fmt::format("bytes {} to {} are asked of a TBuf of {}", offset, offset + bytes, scratch.bytes), "");
        return part;
    }
    part.bytes = static_cast<int64_t>(bytes);
    return part;
}

void init_pool(Pool* parent, Pool& pool, uint32_t bytes, const Pool* shared) {
    CoreState& state = state_of(current_core());
    const uint64_t size = whole_blocks(bytes);
    if (shared != nullptr) {
        require_memory(state.core, "InitBufPool", "bufPool", {.memory = pool.memory}, shared->memory);
        require_range(state.core, "InitBufPool", "len", static_cast<int64_t>(size), 0, shared->end - shared->begin);
    }
    pool.begin = shared != nullptr ? shared->begin : reserve(state, parent, pool.memory, 1, size);
    pool.end = pool.begin + size;
    pool.cursor = pool.begin;
    pool.buffers = 0;
    if (pool.id == 0) pool.id = ++state.serial;
}

void reset_pool(Pool& pool) {
    CoreState& state = state_of(current_core());
    for (QueueBuffer& buffer : buffers_of(state)) {
        if (buffer.pool == pool.id) drain_buffer(state, buffer);
    }
    state.core.barrier(Pipe::all);
    pool.cursor = pool.begin;
    pool.buffers = 0;
}

TensorRef rest_of_memory(Memory memory, uint8_t position) {
    CoreState& state = state_of(current_core());
    if (memory >= Memory::gm)
        state.core.stop(Rule::wrong_memory, "PopStackBuffer: this position is in GM on this chip");
    const uint32_t offset = state.cursors[static_cast<unsigned>(memory)];
    return place_tensor(memory, position, offset, state.core.architecture().bytes_of(memory) - offset);
}

}  // namespace ascrig::api
