// Events, barriers and mutexes. Their protocol is checked here, in program order; their effect is the machine's.
#include <fmt/core.h>

#include <bit>
#include <utility>

#include "api/contracts.h"
#include "api/core_state.h"
#include "machine/sites.h"

namespace ascrig::api {
namespace {

using machine::kEventIds;
using machine::kMutexIds;
using machine::site_of_return_address;

// The rest are the vendor library's own.
constexpr unsigned kUserMutexIds = 28;

std::string event_name(PipePair event) { return fmt::format("{}_{}", name_of(event.from), name_of(event.to)); }

machine::SignalSlot checked_slot(Core& core, const char* api_name, PipePair event, int32_t id) {
    if (event.from == Pipe::all || event.to == Pipe::all) {
        core.stop(Rule::parameter_range, fmt::format("{}: an event cannot name PIPE_ALL", api_name));
    }
    require_range(core, api_name, "eventID", id, 0, kEventIds - 1);
    return machine::event_slot(event.from, event.to, id);
}

void expect_on_cube(Core& core, PipePair event) {
    const auto names = [&](Pipe pipe) { return event.from == pipe || event.to == pipe; };
    if (core.architecture().cube.has_scalar_events || !(names(Pipe::s) || (names(Pipe::m) && names(Pipe::mte3))))
        return;
    // The cores of a mixed kernel may run through the same code.
    if (shape_of(core.kernel().kind).vector_cores != 0) return;
    core.flag(Rule::chip_lacks_api, report::Severity::warning,
              fmt::format("the documents give this chip's cube core no event {}", event_name(event)),
              "PipeBarrier<PIPE_ALL>() orders any two pipes");
}

MutexState& checked_mutex(Core& core, const char* api_name, Pipe pipe, uint8_t id) {
    require_feature(core, core.architecture().has_mutex, api_name);
    require_range(core, api_name, "id", id, 0, kMutexIds - 1);
    if (pipe == Pipe::all) core.stop(Rule::parameter_range, fmt::format("{} cannot name PIPE_ALL", api_name));
    return state_of(core).mutexes[id];
}

}  // namespace

void set_flag(PipePair event, int32_t id) {
    Core& core = current_core();
    const machine::SignalSlot slot = checked_slot(core, "SetFlag", event, id);
    if (!core.has_pipe(event.from) || !core.has_pipe(event.to)) return core.skip_event(event.from, event.to);
    const void* caller = __builtin_return_address(0);
    if (core.is_checked()) {
        if (core.identity().kind == CoreKind::cube) expect_on_cube(core, event);
        CoreState& state = state_of(core);
        EventState& flag = state.events[slot];
        if (++flag.unmatched_sets > 1) {
            core.add(
                {Rule::flag_misuse,
                 fmt::format("SetFlag<HardEvent::{}>({}) sets a flag that is still up", event_name(event), id),
                 "a flag is one bit, so the device can hang: wait for it first, or take another id with AllocEventID",
                 {{core.site(), "set again"}, {site_of_return_address(flag.last_set), "set, and not waited for"}}});
        }
        flag.last_set = caller;
        state.uses_events = true;
    }
    core.signal(event.from, slot, caller);
}

void wait_flag(PipePair event, int32_t id) {
    Core& core = current_core();
    const machine::SignalSlot slot = checked_slot(core, "WaitFlag", event, id);
    if (!core.has_pipe(event.from) || !core.has_pipe(event.to)) return core.skip_event(event.from, event.to);
    if (core.is_checked()) {
        CoreState& state = state_of(core);
        --state.events[slot].unmatched_sets;
        state.uses_events = true;
    }
    core.await(event.to, slot);
}

void pipe_barrier(Pipe pipe) {
    Core& core = current_core();
    if (pipe == Pipe::s) {
        return core.flag(Rule::parameter_range, "PipeBarrier does not take PIPE_S",
                         "the scalar pipe orders itself; use DataSyncBarrier for its memory accesses");
    }
    core.barrier(pipe);
}

int8_t find_event_id(PipePair event, bool reserve) {
    Core& core = current_core();
    uint8_t& reserved = state_of(core).reserved_ids(event);
    const int id = std::countr_one(reserved);
    if (id == kEventIds) {
        core.stop(Rule::flag_misuse, fmt::format("all {} ids of the event {} are taken", kEventIds, event_name(event)),
                  "call ReleaseEventID for each AllocEventID, and FreeAllEvent on queues that are done");
    }
    if (reserve) reserved |= 1U << id;
    return static_cast<int8_t>(id);
}

void release_event_id(PipePair event, int32_t id) {
    Core& core = current_core();
    require_range(core, "ReleaseEventID", "id", id, 0, kEventIds - 1);
    uint8_t& reserved = state_of(core).reserved_ids(event);
    if ((reserved >> id & 1) == 0) {
        core.flag(
            Rule::flag_misuse, report::Severity::warning,
            fmt::format("ReleaseEventID releases id {} of {}, which AllocEventID did not give", id, event_name(event)),
            "an id from FetchEventID needs no release");
    }
    reserved &= ~(1U << id);
}

void lock_mutex(Pipe pipe, uint8_t id) {
    Core& core = current_core();
    MutexState& mutex = checked_mutex(core, "Mutex::Lock", pipe, id);
    if (mutex.holder != Pipe::all) {
        core.stop({Rule::flag_misuse,
                   fmt::format("Mutex::Lock({}) on {} comes while {} holds that mutex", id, name_of(pipe),
                               name_of(mutex.holder)),
                   "Lock and Unlock of one id must come in pairs, each pair on one pipe",
                   {{core.site(), "locked again"}, {site_of_return_address(mutex.locked_at), "locked"}}});
    }
    mutex.holder = pipe;
    mutex.locked_at = __builtin_return_address(0);
    // A mutex does not order a pipe against itself.
    if (mutex.last_holder == pipe) {
        core.discard(machine::mutex_slot(id));
    } else if (mutex.last_holder != Pipe::all) {
        core.await(pipe, machine::mutex_slot(id));
    }
}

void unlock_mutex(Pipe pipe, uint8_t id) {
    Core& core = current_core();
    MutexState& mutex = checked_mutex(core, "Mutex::Unlock", pipe, id);
    if (mutex.holder != pipe) {
        core.stop(Rule::flag_misuse,
                  fmt::format("Mutex::Unlock({}) on {}, which does not hold that mutex", id, name_of(pipe)),
                  "Lock and Unlock of one id must come in pairs, each pair on one pipe");
    }
    mutex.holder = Pipe::all;
    mutex.last_holder = pipe;
    core.signal(pipe, machine::mutex_slot(id), __builtin_return_address(0));
}

uint8_t reserve_mutex_id() {
    Core& core = current_core();
    require_feature(core, core.architecture().has_mutex, "AllocMutexID");
    auto& mutexes = state_of(core).mutexes;
    for (uint8_t id = 0; id < kUserMutexIds; ++id) {
        if (!std::exchange(mutexes[id].reserved, true)) return id;
    }
    core.stop(Rule::flag_misuse, fmt::format("all {} mutex ids are taken", kUserMutexIds),
              "call ReleaseMutexID for each AllocMutexID");
}

void release_mutex_id(uint8_t id) {
    Core& core = current_core();
    if (!std::exchange(checked_mutex(core, "ReleaseMutexID", Pipe::s, id).reserved, false)) {
        core.flag(Rule::flag_misuse, fmt::format("ReleaseMutexID releases id {}, which AllocMutexID did not give", id));
    }
}

void flag_leftover_syncs(CoreState& state) {
    for (machine::SignalSlot slot = 0; state.uses_events && slot < machine::kFirstMutexSlot; ++slot) {
        if (state.events[slot].unmatched_sets <= 0) continue;
        const PipePair event{machine::event_source(slot), machine::event_target(slot)};
        state.core.add(
            {Rule::unmatched_flag,
             fmt::format("SetFlag<HardEvent::{}>({}) is never waited for", event_name(event), slot % kEventIds),
             "the flag stays up for the next kernel on this core: add its WaitFlag before the kernel ends",
             {{site_of_return_address(state.events[slot].last_set), "set"}}});
    }
    for (unsigned id = 0; id < kMutexIds; ++id) {
        if (state.mutexes[id].holder == Pipe::all) continue;
        state.core.add({Rule::unmatched_flag,
                        fmt::format("Mutex::Lock({}) is never unlocked", id),
                        "",
                        {{site_of_return_address(state.mutexes[id].locked_at), "locked"}}});
    }
}

}  // namespace ascrig::api
