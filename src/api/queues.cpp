// A queue's four steps. EnQue and FreeTensor signal; DeQue and the buffer's next AllocTensor wait.
#include <fmt/core.h>

#include <bit>

#include "api/contracts.h"
#include "api/core_state.h"

namespace ascrig::api {
namespace {

using State = QueueBuffer::State;

QueueBuffer& numbered(CoreState& state, uint16_t number) { return state.buffers[number - 1]; }

bool is_current(CoreState& state, const Queue& queue) {
    if (queue.next_buffer == 0 || queue.next_buffer > state.buffers_used) return false;
    const QueueBuffer& buffer = numbered(state, queue.next_buffer);
    return buffer.generation == queue.generation && buffer.state != State::unused;
}

[[noreturn, gnu::noinline]] void stop_for_no_buffers(Core& core, const char* api_name) {
    core.stop(Rule::queue_misuse, fmt::format("{} is called on a queue that has no buffers", api_name),
              "call InitBuffer first, and again after the TPipe's Reset or Destroy");
}

QueueBuffer* find_free(CoreState& state, const Queue& queue) {
    uint16_t number = queue.next_buffer;
    do {
        QueueBuffer& buffer = numbered(state, number);
        if (buffer.state == State::free) return &buffer;
        number = buffer.next_in_ring;
    } while (number != queue.next_buffer);
    return nullptr;
}

[[noreturn, gnu::noinline]] void stop_for_no_free_buffer(CoreState& state, const Queue& queue) {
    state.core.stop({Rule::deadlock,
                     "AllocTensor waits for ever: every buffer of the queue is in use",
                     "call FreeTensor on each tensor once it has been used, or give the queue more buffers",
                     {{state.core.site(), "waits"}, {numbered(state, queue.next_buffer).site, "the buffers"}}});
}

[[noreturn, gnu::noinline]] void stop_for_empty_queue(Core& core) {
    core.stop(Rule::queue_misuse, "DeQue is called on an empty queue", "every DeQue needs an EnQue before it");
}

[[noreturn, gnu::noinline]] void stop_for_foreign_tensor(Core& core, const char* api_name) {
    core.stop(Rule::queue_misuse, fmt::format("{} is given a tensor that no queue's AllocTensor gave", api_name));
}

QueueBuffer& buffer_of(CoreState& state, const TensorRef& tensor, const char* api_name) {
    if (tensor.buffer == 0 || tensor.buffer > state.buffers_used) stop_for_foreign_tensor(state.core, api_name);
    return numbered(state, tensor.buffer);
}

[[gnu::cold, gnu::noinline]] void flag_misuse(Core& core, const QueueBuffer& buffer, const char* message,
                                              const char* hint, report::Severity severity = report::Severity::error) {
    if (!core.is_checked()) return;
    machine::Draft draft(Rule::queue_misuse, message, hint, {{core.site(), "here"}, {buffer.site, "the buffer"}});
    draft.severity = severity;
    core.add(std::move(draft));
}

// Only a finding depends on the ids that queues take, since their signals have slots of their own.
[[gnu::always_inline]] inline int8_t take_event_id(CoreState& state, const QueueBuffer& buffer, PipePair pipes) {
    Core& core = state.core;
    if (!core.is_checked() || (core.architecture().has_mutex && core.identity().kind == CoreKind::vector)) return -1;
    uint8_t& reserved = state.reserved_ids(pipes);
    const int id = std::countr_one(reserved);
    if (id == machine::kEventIds) {
        flag_misuse(core, buffer, "the queues of one position have more than 8 buffers in use, and 8 event ids",
                    "use fewer buffers, or call FreeAllEvent on a queue that is done");
        return -1;
    }
    reserved |= 1U << id;
    return static_cast<int8_t>(id);
}

[[gnu::noinline]] void send(CoreState& state, QueueBuffer& buffer, QueueBuffer::Handover& handover, PipePair pipes,
                            machine::SignalSlot slot, const void* caller) {
    handover = {true, take_event_id(state, buffer, pipes), pipes};
    state.core.signal(pipes.from, slot, caller);
}

[[gnu::always_inline]] inline void hand_over(CoreState& state, QueueBuffer& buffer, QueueBuffer::Handover& handover,
                                             PipePair pipes, machine::SignalSlot slot, const void* caller) {
    if (state.core.is_checked() || state.core.needs_signals()) send(state, buffer, handover, pipes, slot, caller);
}

void release_id(CoreState& state, QueueBuffer::Handover& handover) {
    handover.pending = false;
    if (handover.event_id >= 0) state.reserved_ids(handover.pipes) &= ~(1U << handover.event_id);
}

[[gnu::always_inline]] inline void take_over(CoreState& state, QueueBuffer::Handover& handover,
                                             machine::SignalSlot slot) {
    if (!handover.pending) return;
    release_id(state, handover);
    state.core.await(handover.pipes.to, slot);
}

// Takes a buffer out of the middle of its queue, after a misuse.
[[gnu::cold]] void unqueue(CoreState& state, Queue& queue, QueueBuffer& buffer) {
    uint16_t previous = 0;
    for (uint16_t* link = &queue.oldest_queued; *link != 0; link = &numbered(state, *link).next_queued) {
        if (*link == buffer.tensor.buffer) {
            *link = buffer.next_queued;
            if (*link == 0) queue.newest_queued = previous;
            --queue.queued;
            break;
        }
        previous = *link;
    }
    if (!buffer.filled.pending) return;
    release_id(state, buffer.filled);
    state.core.discard(machine::filled_slot(buffer.tensor.buffer - 1));
}

}  // namespace

void await_free(CoreState& state, QueueBuffer& buffer) {
    take_over(state, buffer.freed, machine::freed_slot(buffer.tensor.buffer - 1));
}

TensorRef alloc_tensor(Queue& queue) {
    CoreState& state = state_of(current_core());
    if (!is_current(state, queue)) stop_for_no_buffers(state.core, "AllocTensor");
    QueueBuffer* buffer = find_free(state, queue);
    if (buffer == nullptr) stop_for_no_free_buffer(state, queue);
    TensorRef tensor = buffer->tensor;
    queue.next_buffer = buffer->next_in_ring;
    buffer->state = State::held;
    tensor.lease = buffer->tensor.lease = ++state.serial;
    state.core.leases[tensor.buffer - 1] = {tensor.lease, nullptr};
    take_over(state, buffer->freed, machine::freed_slot(tensor.buffer - 1));
    return tensor;
}

bool enqueue(Queue& queue, const TensorRef& tensor, PipePair pipes) {
    CoreState& state = state_of(current_core());
    QueueBuffer& buffer = buffer_of(state, tensor, "EnQue");
    if (buffer.state != State::held) {
        flag_misuse(state.core, buffer,
                    buffer.state == State::queued ? "EnQue is given a tensor that is already in the queue"
                                                  : "EnQue is given a tensor that has been freed",
                    "each tensor goes through AllocTensor, EnQue, DeQue and FreeTensor, in that order");
        if (buffer.state == State::queued) return false;
        await_free(state, buffer);
    }
    if (queue.depth != 0 && queue.queued >= queue.depth) {
        flag_misuse(state.core, buffer, "EnQue is called on a full queue",
                    "the queue's depth must be the number of EnQue calls that may come before a DeQue");
        return false;
    }
    buffer.state = State::queued;
    buffer.next_queued = 0;
    (queue.queued++ == 0 ? queue.oldest_queued : numbered(state, queue.newest_queued).next_queued) = tensor.buffer;
    queue.newest_queued = tensor.buffer;
    hand_over(state, buffer, buffer.filled, pipes, machine::filled_slot(tensor.buffer - 1),
              __builtin_return_address(0));
    return true;
}

TensorRef dequeue(Queue& queue) {
    CoreState& state = state_of(current_core());
    if (queue.queued == 0 || queue.oldest_queued == 0 || queue.oldest_queued > state.buffers_used) {
        stop_for_empty_queue(state.core);
    }
    QueueBuffer& buffer = numbered(state, queue.oldest_queued);
    queue.oldest_queued = buffer.next_queued;
    --queue.queued;
    buffer.state = State::held;
    take_over(state, buffer.filled, machine::filled_slot(buffer.tensor.buffer - 1));
    return buffer.tensor;
}

void free_tensor(Queue& queue, const TensorRef& tensor) {
    CoreState& state = state_of(current_core());
    QueueBuffer& buffer = buffer_of(state, tensor, "FreeTensor");
    if (buffer.state == State::free || buffer.state == State::unused) {
        return flag_misuse(state.core, buffer, "FreeTensor is given a tensor that has been freed already", "");
    }
    if (buffer.state == State::queued) {
        flag_misuse(state.core, buffer, "FreeTensor is given a tensor that is still in the queue", "DeQue it first");
        unqueue(state, queue, buffer);
    } else if (buffer.generation != queue.generation) {
        flag_misuse(state.core, buffer, "FreeTensor is given a tensor of another queue",
                    "free it on the queue that gave it", report::Severity::warning);
    }
    const void* caller = __builtin_return_address(0);
    buffer.state = State::free;
    state.core.leases[tensor.buffer - 1].freed_at = caller;
    hand_over(state, buffer, buffer.freed, {queue.pipes.to, queue.pipes.from}, machine::freed_slot(tensor.buffer - 1),
              caller);
}

bool has_idle_buffer(const Queue& queue) {
    CoreState& state = state_of(current_core());
    return is_current(state, queue) && find_free(state, queue) != nullptr;
}

void free_all_events(Queue& queue) {
    CoreState& state = state_of(current_core());
    for (uint16_t index = 0; index < state.buffers_used; ++index) {
        if (state.buffers[index].generation == queue.generation) await_free(state, state.buffers[index]);
    }
}

int32_t& buffer_tag(const TensorRef& tensor) {
    CoreState& state = state_of(current_core());
    return tensor.buffer == 0 ? state.loose_tag : numbered(state, tensor.buffer).tag;
}

}  // namespace ascrig::api
