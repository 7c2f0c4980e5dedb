#include "api/core_state.h"

namespace ascrig::api {

CoreState& attach_state(machine::Core& core) {
    core.attachment = std::make_unique<CoreState>(core);
    return static_cast<CoreState&>(*core.attachment);
}

void CoreState::reset() {
    pipe = nullptr;
    cursors = {};
    reservations.clear();
    arrays.clear();
    block_locals.clear();
    pipe_buffers = 0;
    serial = 0;
    buffers_used = 0;
    reserved_event_ids = {};
    if (uses_events) events = {};
    uses_events = false;
    mutexes = {};
    passed_software_barrier = false;
    turns_taken = 0;
    system_workspace = nullptr;
    matmul.reset();
    hccl.reset();
    matmul_l1 = {};
    matmul_flag_ids = 0;
    loose_tag = 0;
}

void CoreState::kernel_returned() {
    if (core.is_checked()) flag_leftover_syncs(*this);
    if (hccl) hccl->kernel_returned();
}

}  // namespace ascrig::api
