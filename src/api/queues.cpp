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

[[noreturn]] void stop_for_no_buffers(Core& core, const char* api_name) {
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

[[noreturn]] void stop_for_foreign_tensor(Core& core, const char* api_name) {
    core.stop(Rule::queue_misuse, fmt::format("{} is given a tensor that no queue's AllocTensor gave", api_name));
}

QueueBuffer& buffer_of(CoreState& state, const TensorRef& tensor, const char* api_name) {
    if (tensor.buffer == 0 || tensor.buffer > state.buffers_used) stop_for_foreign_tensor(state.core, api_name);
    return numbered(state, tensor.buffer);
}

[[gnu::cold]] void flag_misuse(Core& core, const QueueBuffer& buffer, const char* message, const char* hint,
                               report::Severity severity = report::Severity::error) {
    if (!core.is_checked()) return;
    machine::Draft draft(Rule::queue_misuse, message, hint, {{core.site(), "here"}, {buffer.site, "the buffer"}});
    draft.severity = severity;
    core.add(std::move(draft));
}

void hand_over(CoreState& state, QueueBuffer& buffer, QueueBuffer::Handover& handover, PipePair pipes,
               machine::SignalSlot slot, const void* caller) {
    handover = {true, -1, pipes};
    Core& core = state.core;
    const bool uses_locks = core.architecture().has_mutex && core.identity().kind == CoreKind::vector;
    if (!uses_locks) {
        uint8_t& reserved = state.reserved_ids(pipes);
        if (const int id = std::countr_one(reserved); id != machine::kEventIds) {
            reserved |= 1U << id;
            handover.event_id = static_cast<int8_t>(id);
        } else {
            flag_misuse(core, buffer, "the queues of one position have more than 8 buffers in use, and 8 event ids",
                        "use fewer buffers, or call FreeAllEvent on a queue that is done");
        }
    }
    core.signal(pipes.from, slot, caller);
}

void release_id(CoreState& state, QueueBuffer::Handover& handover) {
    handover.pending = false;
    if (handover.event_id >= 0) state.reserved_ids(handover.pipes) &= ~(1U << handover.event_id);
}

void take_over(CoreState& state, QueueBuffer::Handover& handover, machine::SignalSlot slot) {
    if (!handover.pending) return;
    release_id(state, handover);
    state.core.await(handover.pipes.to, slot);
}

// Takes a buffer out of the middle of its queue, after a misuse.
void unqueue(CoreState& state, Queue& queue, QueueBuffer& buffer) {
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
    if (buffer == nullptr) {
        state.core.stop({Rule::deadlock,
                         "AllocTensor waits for ever: every buffer of the queue is in use",
                         "call FreeTensor on each tensor once it has been used, or give the queue more buffers",
                         {{state.core.site(), "waits"}, {numbered(state, queue.next_buffer).site, "the buffers"}}});
    }
    queue.next_buffer = buffer->next_in_ring;
    buffer->state = State::held;
    buffer->tensor.lease = ++state.serial;
    state.core.leases[buffer->tensor.buffer - 1] = {buffer->tensor.lease, nullptr};
    await_free(state, *buffer);
    return buffer->tensor;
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
        state.core.stop(Rule::queue_misuse, "DeQue is called on an empty queue",
                        "every DeQue needs an EnQue before it");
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
