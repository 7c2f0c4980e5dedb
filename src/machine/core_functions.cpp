// A register function is one instruction of the vector pipe, whose body is the kernel's own code.
#include "machine/running_core.h"

namespace ascrig::machine {
namespace {

// For host code that uses registers.
constinit RegisterUnit idle_unit;

}  // namespace

constinit thread_local RegisterUnit* running_unit = &idle_unit;

void RunningCore::use_own_unit(bool uses) { running_unit = uses ? &unit_ : &idle_unit; }

SiteId site_in_function(const void* caller) {
    const SiteId issued_at = running_unit->deferred_from;
    return issued_at != 0 ? site_called_from(caller, issued_at) : current_core().site();
}

bool RunningCore::is_vector_pipe_stalled() {
    if (stalled_pipes_ != 0) drain();
    return is_stalled(Pipe::v);
}

void RunningCore::defer_function(std::function<void()> body) {
    defer(Pipe::v,
          {std::make_unique<FunctionStep>(FunctionStep{std::move(body), {registers.conversion, registers.mask}}),
           site()});
}

bool RunningCore::begin_function() {
    Instruction function(isa::register_function_op(), Pipe::v);
    if (!has_pipe(Pipe::v)) {
        skip_instruction(function);
        return false;
    }
    while (is_vector_pipe_stalled()) {
        if (take_cross_wait()) continue;
        if (first_cross_core_wait() == nullptr) {
            // Only the rest of the scalar program can end the wait. If it does not, that is an ordinary deadlock.
            defer_function([this, at = site()] {
                stop({report::Rule::not_modelled,
                      "a __VEC_SCOPE__ or a direct call behind a wait whose signal the kernel issues later is not "
                      "modelled",
                      "call the function with asc_vf_call, or issue the signal first",
                      {{at, "here"}}});
            });
            return false;
        }
        suspend(State::parked);
    }
    enter_function({registers.conversion, registers.mask}, is_observed_ ? site() : 0);
    return true;
}

void RunningCore::enter_function(const RegisterModes& modes, SiteId at) {
    expose_memories();
    memories_.reach(Memory::ub, 0, memories_.size(Memory::ub));
    unit_.ub = memories_.base(Memory::ub);
    unit_.ub_bytes = memories_.size(Memory::ub);
    unit_.modes = modes;
    unit_.unfinished_stores = 0;
    if (!is_observed_) return;
    unit_.steps = 0;
    Instruction function(isa::register_function_op(), Pipe::v);
    function.site = at;
    observe([&](CoreObserver& observer) {
        observer.executing(function);
        if (RegisterWatcher* watcher = observer.watch_registers(at)) unit_.watcher = watcher;
        if (const std::span<isa::RegisterStep> room = observer.log_registers(); !room.empty()) {
            unit_.log = room.data();
            unit_.log_end = room.data() + room.size();
        }
    });
}

void RunningCore::end_function() {
    if (unit_.unfinished_stores != 0 && checked_) {
        add({report::Rule::unwritten,
             "the last bytes of a StoreUnAlign are still in its UnalignReg when the register function ends",
             "call StoreUnAlignPost after the last StoreUnAlign",
             {{site_called_from(unit_.last_unfinished.caller, unit_.deferred_from), "write"}}});
    }
    observe([&](CoreObserver& observer) { observer.ended_function(unit_); });
    unit_.ub_bytes = 0;
    unit_.watcher = nullptr;
    unit_.log = unit_.log_end = nullptr;
}

void RunningCore::run_deferred(FunctionStep& function, SiteId at) {
    unit_.deferred_from = at;
    enter_function(function.modes, at);
    function.body();
    end_function();
    unit_.deferred_from = 0;
}

}  // namespace ascrig::machine
