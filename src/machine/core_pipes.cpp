// A core's pipes. Work runs as it is issued, except on a pipe that a wait has stalled: there it queues, while the
// scalar program goes on.
#include <fmt/core.h>

#include <algorithm>

#include "machine/running_core.h"
#include "machine/scheduler.h"

namespace ascrig::machine {
namespace {

// The device's queues are shorter still; a full one holds the scalar program.
constexpr size_t kLongestQueue = 1024;

std::string describe_await(SignalSlot slot) {
    if (slot >= kFirstBufferSlot) return "a queue's buffer";
    if (slot >= kFirstMutexSlot) return fmt::format("Mutex::Unlock({})", slot - kFirstMutexSlot);
    return fmt::format("SetFlag<HardEvent::{}_{}>({})", name_of(event_source(slot)), name_of(event_target(slot)),
                       slot % kEventIds);
}

bool overlaps(const Instruction& queued, const Operand& scalar) {
    return std::any_of(queued.begin(), queued.end(), [&](const Operand& operand) {
        if (operand.late) return operand.tensor.memory == scalar.tensor.memory;
        const isa::Extent extent = isa::extent_of(operand.footprint, queued.lanes);
        const int64_t offset = scalar.footprint.base - operand.footprint.base;
        return (operand.writes() || scalar.writes()) && offset < extent.end &&
               offset + static_cast<int64_t>(scalar.footprint.run) > extent.begin;
    });
}

}  // namespace

template <class Condition>
void RunningCore::block_until(const Condition& condition) {
    if (unit_.deferred_from != 0) return;  // a queued register function runs in the midst of a drain
    for (drain(); !condition(); drain()) {
        if (take_cross_wait()) continue;
        if (first_cross_core_wait() == nullptr) stop(explain_stalled_pipes());
        suspend(State::parked);
    }
}

void RunningCore::defer(Pipe pipe, Step step) {
    const auto* instruction = std::get_if<std::unique_ptr<Instruction>>(&step.what);
    observe([&](CoreObserver& observer) { observer.deferred(pipe, instruction ? instruction->get() : nullptr); });
    std::deque<Step>& queue = queues_[static_cast<unsigned>(pipe)];
    queue.push_back(std::move(step));
    stalled_pipes_ |= 1U << static_cast<unsigned>(pipe);
    // The scalar pipe is the program itself.
    const size_t room = pipe == Pipe::s ? 0 : kLongestQueue;
    block_until([&] { return queue.size() <= room; });
}

bool RunningCore::has_turn(Pipe pipe, const ChannelChoice& choice) const {
    return std::ranges::find(cross_waits_, choice.channels[0].key, &std::pair<uint64_t, Pipe>::first)->second == pipe;
}

// Only a core that cannot go on otherwise looks at other cores' flags. So the order in which its own pipes run does
// not depend on how far those cores have come.
bool RunningCore::take_cross_wait() {
    for (auto wait = cross_waits_.begin(); wait != cross_waits_.end(); ++wait) {
        Step& step = queues_[static_cast<unsigned>(wait->second)].front();
        const auto* choice = std::get_if<ChannelChoice>(&step.what);
        if (choice == nullptr || choice->channels[0].key != wait->first || !has_turn(wait->second, *choice)) continue;
        if (const std::optional<Round> round = scheduler_.receive(*this, *choice)) {
            step.what = *round;
            cross_waits_.erase(wait);
            collect_parcels();
            return true;
        }
    }
    return false;
}

bool RunningCore::try_step(Pipe pipe, Step& step) {
    if (const auto* wait = std::get_if<AwaitStep>(&step.what); wait != nullptr && !has_arrived(wait->signal)) {
        return false;
    }
    const auto* unit_step = std::get_if<UnitStep>(&step.what);
    if (unit_step != nullptr && !is_ready(pipe, *unit_step)) return false;
    if (std::holds_alternative<ChannelChoice>(step.what)) return false;
    observe([&](CoreObserver& observer) { observer.resumed(pipe); });
    if (auto* instruction = std::get_if<std::unique_ptr<Instruction>>(&step.what)) {
        execute(**instruction);
    } else if (const auto* sent = std::get_if<SignalStep>(&step.what)) {
        ++slots_[sent->signal.slot].signals_done;
        observe([&](CoreObserver& observer) { observer.signalled(pipe, sent->signal, sent->caller); });
    } else if (const auto* wait = std::get_if<AwaitStep>(&step.what)) {
        observe([&](CoreObserver& observer) { observer.awaited(pipe, wait->signal); });
    } else if (const auto* channel = std::get_if<Channel>(&step.what)) {
        send(pipe, *channel, step.site);
    } else if (const auto* function = std::get_if<std::unique_ptr<FunctionStep>>(&step.what)) {
        run_deferred(**function, step.site);
    } else if (unit_step != nullptr) {
        take_unit_step(pipe, *unit_step);
    } else if (const auto* round = std::get_if<Round>(&step.what)) {
        spin_.note_progress();
        observe([&](CoreObserver& observer) { observer.received(pipe, *round, step.site); });
    } else {
        observe([&](CoreObserver& observer) { observer.passed_barrier(pipe); });
    }
    return true;
}

void RunningCore::drain() {
    if (unit_.deferred_from != 0) return;
    is_draining_ = true;
    for (bool moved = true; moved && stalled_pipes_ != 0;) {
        moved = false;
        for (unsigned index = 0; index < kPipeCount; ++index) {
            std::deque<Step>& queue = queues_[index];
            for (; !queue.empty() && try_step(static_cast<Pipe>(index), queue.front()); queue.pop_front()) moved = true;
            if (queue.empty()) stalled_pipes_ &= ~(1U << index);
        }
    }
    is_draining_ = false;
}

void RunningCore::signal(Pipe pipe, SignalSlot slot, const void* caller) {
    const Signal signal{slot, ++slots_[slot].signals_issued};
    if (stalled_pipes_ != 0) return signal_among_stalls(pipe, signal, caller);
    ++slots_[slot].signals_done;
    observe([=](CoreObserver& observer) { observer.signalled(pipe, signal, caller); });
}

[[gnu::noinline]] void RunningCore::signal_among_stalls(Pipe pipe, Signal signal, const void* caller) {
    defer(pipe, {SignalStep{signal, caller}, 0});
}

void RunningCore::await(Pipe pipe, SignalSlot slot) {
    const Signal signal{slot, ++slots_[slot].awaits_issued};
    if (pipe == Pipe::s || is_stalled(pipe) || !has_arrived(signal)) return await_slowly(pipe, signal);
    observe([=](CoreObserver& observer) { observer.awaited(pipe, signal); });
}

[[gnu::noinline]] void RunningCore::await_slowly(Pipe pipe, Signal signal) {
    if (pipe == Pipe::s) settle_gm();
    if (is_stalled(pipe) || !has_arrived(signal)) return defer(pipe, {AwaitStep{signal}, site()});
    observe([=](CoreObserver& observer) { observer.awaited(pipe, signal); });
}

void RunningCore::barrier(Pipe pipe) {
    if (pipe == Pipe::all) {
        finish_all();
        settle_gm();
    }
    if (is_stalled(pipe)) return defer(pipe, {BarrierStep{}, 0});
    observe([&](CoreObserver& observer) { observer.passed_barrier(pipe); });
}

void RunningCore::take_unit_step(Pipe pipe, const UnitStep& step) {
    if (step.waits) return observe([&](CoreObserver& observer) { observer.awaited_units(pipe, step.units); });
    full_units_ = pipe == Pipe::m ? full_units_ | step.units : full_units_ & ~step.units;
    observe([&](CoreObserver& observer) { observer.handed_over_units(pipe, step.units); });
}

void RunningCore::await_units(Pipe pipe, const Units& units) {
    const UnitStep step{units, true};
    if (is_stalled(pipe) || !is_ready(pipe, step)) return defer(pipe, {step, site()});
    take_unit_step(pipe, step);
}

void RunningCore::hand_over_units(Pipe pipe, const Units& units) {
    if (checked_ && pipe == Pipe::m) filled_units_at_ = site();
    const UnitStep step{units, false};
    if (is_stalled(pipe)) return defer(pipe, {step, 0});
    take_unit_step(pipe, step);
    if (stalled_pipes_ != 0) drain();
}

void RunningCore::flag_full_units() {
    Draft draft(
        report::Rule::unmatched_flag,
        fmt::format("the unit flags of {} bytes of L0C are still set when the kernel ends",
                    full_units_.count() * kUnitBytes),
        "they can hang the next kernel: take the whole result out with unitFlag 3, or clear them with SetFixPipeConfig",
        {{filled_units_at_, "the last Mmad with unitFlag 3"}});
    draft.severity = report::Severity::warning;
    add(std::move(draft));
}

void RunningCore::post(Pipe pipe, const Channel& channel) {
    if (pipe == Pipe::all) {
        barrier(Pipe::all);
        pipe = Pipe::s;
    }
    if (is_stalled(pipe)) return defer(pipe, {channel, site()});
    send(pipe, channel, site());
}

void RunningCore::send(Pipe pipe, const Channel& channel, SiteId at) {
    spin_.note_progress();
    settle_gm();
    if (is_observed_) {
        const Round round = scheduler_.next_round(*this, channel);
        observe([&](CoreObserver& observer) { observer.posted(pipe, round, at); });
    }
    scheduler_.post(*this, channel);
}

void RunningCore::receive(Pipe pipe, const ChannelChoice& channels) {
    if (pipe == Pipe::all) pipe = Pipe::s;
    cross_waits_.emplace_back(channels.channels[0].key, pipe);
    defer(pipe, {channels, site()});
}

void RunningCore::post_message(const Channel& mailbox, std::unique_ptr<Message> message) {
    scheduler_.leave_message(*this, mailbox, std::move(message));
    post(Pipe::s, mailbox);
}

std::unique_ptr<Message> RunningCore::receive_message(const ChannelChoice& mailboxes) {
    receive(Pipe::s, mailboxes);
    return scheduler_.collect_message(*this);
}

void RunningCore::finish(Pipe pipe) {
    spin_.note_scalar_use();
    if (pipe == Pipe::all) return finish_all();
    if (is_stalled(pipe)) block_until([&] { return !is_stalled(pipe); });
}

void RunningCore::finish_all() {
    if (stalled_pipes_ != 0) block_until([&] { return stalled_pipes_ == 0; });
}

// The compiler's auto-sync makes a scalar access wait for the instructions that it depends on.
void RunningCore::await_queued_uses(const Operand& operand) {
    if (!kernel().auto_sync || identity_.kind != CoreKind::vector) return drain();
    block_until([&] {
        return std::ranges::none_of(queues_, [&](const std::deque<Step>& queue) {
            return std::ranges::any_of(queue, [&](const Step& step) {
                if (std::holds_alternative<std::unique_ptr<FunctionStep>>(step.what))
                    return operand.tensor.memory == Memory::ub;
                const auto* instruction = std::get_if<std::unique_ptr<Instruction>>(&step.what);
                return instruction != nullptr && overlaps(**instruction, operand);
            });
        });
    });
}

const RunningCore::Step* RunningCore::first_cross_core_wait() const {
    for (const std::deque<Step>& queue : queues_) {
        if (!queue.empty() && std::holds_alternative<ChannelChoice>(queue.front().what)) return &queue.front();
    }
    return nullptr;
}

bool RunningCore::can_go_on() const {
    return std::ranges::any_of(cross_waits_, [&](const auto& wait) {
        const auto* choice = std::get_if<ChannelChoice>(&queues_[static_cast<unsigned>(wait.second)].front().what);
        return choice != nullptr && has_turn(wait.second, *choice) && launch_->channels.can_receive(*choice, name());
    });
}

Draft RunningCore::explain_stalled_pipes() const {
    Draft draft(report::Rule::deadlock, "the pipes of a core wait for one another",
                "each of these waits holds up the signal that another needs", {});
    bool found_cause = false;
    for (unsigned index = 0; index < kPipeCount; ++index) {
        if (queues_[index].empty()) continue;
        const Step& step = queues_[index].front();
        if (std::holds_alternative<UnitStep>(step.what)) {
            const bool is_mmad = static_cast<Pipe>(index) == Pipe::m;
            const char* waits = is_mmad ? "M waits for a Fixpipe to clear the unit flags of its L0C"
                                        : "FIX waits for an Mmad to set the unit flags of its L0C";
            draft.places.insert(found_cause ? draft.places.end() : draft.places.begin(), {step.site, waits});
            if (found_cause) continue;
            draft.message = fmt::format("{}, which never happens", waits);
            draft.hint =
                "give unitFlag 3 to the last Mmad into a tile and to the last Fixpipe of each of its parts, and 2 to "
                "the others";
            continue;
        }
        const Signal signal = std::get<AwaitStep>(step.what).signal;
        const std::string waits =
            fmt::format("{} waits for {}", name_of(static_cast<Pipe>(index)), describe_await(signal.slot));
        // A wait whose signal was never issued is the cause; the others only stand behind it.
        const bool is_cause =
            !found_cause && static_cast<int32_t>(slots_[signal.slot].signals_issued - signal.ticket) < 0;
        draft.places.insert(is_cause ? draft.places.begin() : draft.places.end(), {step.site, waits});
        if (!is_cause) continue;
        found_cause = true;
        draft.message = waits + ", which never comes";
        draft.hint =
            "every wait needs one set with the same event and id, on every path and in the first pass of a loop";
    }
    return draft;
}

Draft RunningCore::explain_wait() const {
    if (state_ == State::polling) {
        return {
            report::Rule::deadlock,
            fmt::format("the kernel polls GM {}, and no core is left to change it", describe_address(polled_address_)),
            launch_->started_cores < launch_->total_cores
                ? fmt::format("only {} of the launch's cores fit on the chip at once", launch_->most_resident)
                : "",
            {{polling_site_, "polls"}}};
    }
    const Step& step = *first_cross_core_wait();
    const auto& choice = std::get<ChannelChoice>(step.what);
    const Channel& channel = choice.channels[0];
    if (channel.kind == Channel::Kind::collective) {
        return {
            report::Rule::deadlock,
            fmt::format("{} waits for a round of handle {} that the poster never commits", channel.api_name,
                        channel.id),
            "only the core that the Hccl object's config names, by default block 0, talks to the server: it must make "
            "every prepare and Commit, and must not wait for a core that waits for them",
            {{step.site, "waits"}}};
    }
    const std::string call =
        channel.id < 0 ? channel.api_name : fmt::format("{} for id {}", channel.api_name, channel.id);
    const Channels::Arrivals arrivals = launch_->channels.arrivals(choice);
    std::string message = arrivals.posted.empty()
                              ? fmt::format("{} waits for a signal that no core sends", call)
                              : fmt::format("{} waits for {} cores, and only {} came: {}", call, arrivals.senders,
                                            arrivals.posted.size(), to_string(arrivals.posted));
    std::string hint =
        launch_->started_cores < launch_->total_cores
            ? fmt::format("the launch has {} cores, and only {} fit on the chip at once: use fewer blocks",
                          launch_->total_cores, launch_->most_resident)
            : "every core that takes part must signal as often as the others wait, also one that returns early";
    return {report::Rule::deadlock, std::move(message), std::move(hint), {{step.site, "waits"}}};
}

}  // namespace ascrig::machine
