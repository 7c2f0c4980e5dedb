#include "check/pipe_races.h"

#include <fmt/core.h>

#include <bit>

#include "machine/sites.h"

namespace ascrig::check {
namespace {

using machine::Draft;
using report::Rule;
using report::Severity;

constexpr uint32_t bit_of(Pipe pipe) { return 1U << track_of(pipe); }

const char* name_of_signal(machine::SignalSlot slot) {
    if (slot >= machine::kFirstBufferSlot) return (slot - machine::kFirstBufferSlot) % 2 == 0 ? "EnQue" : "FreeTensor";
    return slot >= machine::kFirstMutexSlot ? "Unlock" : "SetFlag";
}

std::string missing_sync(Pipe from, Pipe to, bool is_queue_buffer) {
    if (from == to) return fmt::format("put PipeBarrier<PIPE_{}>() between the two", name_of(to));
    return fmt::format(
        "put SetFlag<HardEvent::{0}_{1}> after the first and WaitFlag<HardEvent::{0}_{1}> before the second{2}",
        name_of(from), name_of(to),
        is_queue_buffer ? "; a queue orders only its own two pipes, from EnQue to DeQue and from "
                          "FreeTensor to AllocTensor"
                        : "");
}

}  // namespace

PipeRaces::PipeRaces(machine::ObservedCore& core, PipeOrder& order, const Placements& placements)
    : core_(core),
      order_(order),
      placements_(placements),
      auto_sync_(core.kernel().auto_sync && core.identity().kind == CoreKind::vector),
      ordered_pipes_(bit_of(Pipe::s) | (auto_sync_ || core.architecture().orders_vector_pipe ? bit_of(Pipe::v) : 0)) {}

void PipeRaces::check(const Instruction& instruction, const Access& access) {
    const Ticks& known = order_.known(instruction.pipe).own;
    for (uint32_t pipes = used_pipes_ & ~(ordered_pipes_ & bit_of(instruction.pipe)); pipes != 0; pipes &= pipes - 1) {
        const unsigned track = std::countr_zero(pipes);
        const auto pipe = static_cast<Pipe>(track);
        if (known[track] >= order_.last_tick(pipe)) continue;
        check_trails(instruction, access, pipe, writers_[track]);
        if (access.kind != AccessKind::read) check_trails(instruction, access, pipe, readers_[track]);
    }
}

inline void PipeRaces::check_trails(const Instruction& instruction, const Access& access, Pipe earlier_pipe,
                                    std::span<Table::Entry* const> trails) {
    const Tick& known = order_.known(instruction.pipe).own[track_of(earlier_pipe)];
    for (Table::Entry* trail : trails) {
        AccessSet& earlier = trail->value;
        if (earlier.last_tick() <= known || !earlier.hull().overlaps(access.hull)) continue;
        if (access.kind == AccessKind::atomic && trail->key.kind == AccessKind::atomic) continue;
        for (const Strip& strip : access.strips) {
            const Address address = earlier.first_after(known, strip);
            if (address == kNowhere) continue;
            if (is_synced_by_compiler(instruction, trail->key)) {
                order_.insert_sync(earlier_pipe, instruction.pipe);
            } else {
                flag(instruction, access, trail->key, address);
            }
            break;
        }
    }
}

void PipeRaces::record(const Instruction& instruction, const Access& access, Tick tick) {
    const Source source{instruction.site,
                        instruction.op,
                        instruction.pipe,
                        access.kind,
                        static_cast<uint8_t>(access.operand - instruction.operands),
                        is_scalar_atomic(instruction)};
    AccessSet& accesses =
        table_
            .find(source,
                  [&](Table::Entry& entry) {
                      (access.kind == AccessKind::read ? readers_ : writers_)[track_of(source.pipe)].push_back(&entry);
                      used_pipes_ |= bit_of(source.pipe);
                  })
            .value;
    for (const Strip& strip : access.strips) accesses.add(strip, tick);
}

bool PipeRaces::has_stored(Range range) {
    return std::ranges::any_of(writers_, [&](const std::vector<Table::Entry*>& trails) {
        return std::ranges::any_of(trails, [&](Table::Entry* trail) {
            return trail->key.kind == AccessKind::write &&
                   trail->value.first_after(0, Pattern{Strip::of(range)}) != kNowhere;
        });
    });
}

bool PipeRaces::is_synced_by_compiler(const Instruction& instruction, const Source& earlier) const {
    return auto_sync_ && (earlier.pipe == Pipe::s || instruction.pipe == Pipe::s) && !earlier.is_scalar_atomic &&
           !is_scalar_atomic(instruction);
}

void PipeRaces::flag(const Instruction& instruction, const Access& access, const Source& earlier, Address address) {
    // The documents ask for an event here too, but the scalar pipe has its value before it issues what follows.
    const bool overwrites_scalar_read = earlier.pipe == Pipe::s && earlier.kind == AccessKind::read;
    const Severity severity = overwrites_scalar_read ? Severity::warning : Severity::error;
    if (core_.drafts().repeat(Rule::pipe_race, severity, earlier.site, instruction.site)) return;
    const Pipe from = earlier.pipe;
    const Pipe to = instruction.pipe;
    Draft draft(Rule::pipe_race,
                fmt::format("{} on {} {} {} while the {} of {} on {} may still be under way", api_name_of(instruction),
                            name_of(to), verb_of(access.kind), placements_.describe(access, address),
                            noun_of(earlier.kind), isa::describe(earlier.op).api_name, name_of(from)),
                missing_sync(from, to, access.operand->tensor.buffer != 0),
                {{earlier.site, noun_of(earlier.kind)}, {instruction.site, noun_of(access.kind)}});
    if (const PipeOrder::Edge& edge = order_.last_edge(from, to); edge.caller != nullptr) {
        draft.places.push_back({machine::site_of_return_address(edge.caller),
                                fmt::format("the last {} that {} waited for, which comes before the first access",
                                            name_of_signal(edge.slot), name_of(to))});
    }
    draft.places.push_back(placements_.place_of(access, address));
    if (!core_.kernel().auto_sync && (from == Pipe::s || to == Pipe::s || (from == to && to == Pipe::v))) {
        draft.hint += " (--cce-auto-sync is off)";
    }
    draft.severity = severity;
    draft.defining_places = 2;
    core_.add(std::move(draft));
}

}  // namespace ascrig::check
