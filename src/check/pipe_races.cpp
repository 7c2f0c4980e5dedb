#include "check/pipe_races.h"

#include <fmt/core.h>

#include "check/allocation_log.h"
#include "machine/sites.h"

namespace ascrig::check {
namespace {

using machine::Draft;
using report::Rule;
using report::Severity;

constexpr size_t kMostRivals = 128;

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

// Reductions write the result registers whether or not the kernel wants them, and a peer checks its own memories.
bool is_exempt(const Instruction& instruction, const Access& access) {
    return access.operand->tensor.memory == Memory::results ||
           (instruction.peer != Peer::none && access.kind != AccessKind::read);
}

}  // namespace

PipeRaces::PipeRaces(machine::ObservedCore& core, PipeOrder& order, const Placements& placements)
    : core_(core),
      order_(order),
      placements_(placements),
      auto_sync_(core.kernel().auto_sync && core.identity().kind == CoreKind::vector) {}

bool PipeRaces::orders_itself(Pipe pipe) const {
    return pipe == Pipe::s || (pipe == Pipe::v && (auto_sync_ || core_.architecture().orders_vector_pipe));
}

bool PipeRaces::can_race(const Trail& first, const Trail& second) const {
    if (first.kind == second.kind && first.kind != AccessKind::write) return false;
    return first.pipe != second.pipe || !orders_itself(first.pipe);
}

[[gnu::noinline]] PipeRaces::Trail& PipeRaces::extend(Trail* trail, const Instruction& instruction,
                                                      const Access& access) {
    if (trail == nullptr || trail->kind != access.kind) {
        trail = &trails_.emplace_back(Trail{instruction.site,
                                            instruction.op,
                                            instruction.pipe,
                                            access.kind,
                                            is_scalar_atomic(instruction),
                                            {},
                                            {},
                                            {},
                                            trails_.size()});
        if (std::list<Trail*>& used = by_use_[track_of(trail->pipe)]; is_crowded_)
            trail->place = used.insert(used.end(), trail);
    }
    const Range before = trail->reach;
    const TensorRef& tensor = access.operand->tensor;
    trail->reach.include(access.hull);
    if (access.allocation != nullptr) trail->reach.include(access.allocation->range());
    if (tensor.memory < Memory::gm && tensor.bytes > 0)
        trail->reach.include({address_of(tensor.origin), address_of(tensor.address) + tensor.bytes});
    if (is_crowded_) return *trail;
    for (Trail& other : trails_) {
        const bool were_rivals = before.overlaps(&other == trail ? before : other.reach);
        if (were_rivals || !trail->reach.overlaps(other.reach) || !can_race(*trail, other)) continue;
        trail->rivals.push_back(&other);
        if (&other != trail) other.rivals.push_back(trail);
    }
    if (trail->rivals.size() > kMostRivals) become_crowded();
    return *trail;
}

void PipeRaces::become_crowded() {
    is_crowded_ = true;
    for (Trail& trail : trails_) {
        std::list<Trail*>& used = by_use_[track_of(trail.pipe)];
        trail.place = used.insert(used.end(), &trail);
        trail.rivals = {};
    }
    for (std::list<Trail*>& used : by_use_)
        used.sort([](const Trail* one, const Trail* other) {
            return one->accesses.last_tick() > other->accesses.last_tick();
        });
}

[[gnu::noinline]] std::span<PipeRaces::Trail* const> PipeRaces::unknown_rivals(const Trail& trail, const Ticks& known) {
    unknown_.clear();
    for (unsigned track = 0; track < kPipeCount; ++track) {
        if (track == track_of(trail.pipe) && orders_itself(trail.pipe)) continue;
        for (Trail* other : by_use_[track]) {
            if (other->accesses.last_tick() <= known[track]) break;
            if (trail.reach.overlaps(other->reach) && can_race(trail, *other)) unknown_.push_back(other);
        }
    }
    std::ranges::sort(unknown_, {}, &Trail::number);
    return unknown_;
}

template <class Test>
bool PipeRaces::all_rivals(const Trail& trail, Test test) const {
    if (!is_crowded_) return std::ranges::all_of(trail.rivals, test);
    return std::ranges::all_of(trails_, [&](const Trail& other) {
        return !trail.reach.overlaps(other.reach) || !can_race(trail, other) || test(&other);
    });
}

Tick PipeRaces::check_and_record(const Instruction& instruction, std::span<const Access> accesses) {
    Trails& trails = trails_of(instruction);
    const Ticks& known = order_.known(instruction.pipe).own;
    for (const Access& access : accesses) {
        if (is_exempt(instruction, access)) continue;
        Trail*& trail = trails[access.index];
        if (trail == nullptr || trail->kind != access.kind || access.hull.begin < trail->reach.begin ||
            access.hull.end > trail->reach.end) {
            trail = &extend(trail, instruction, access);
        }
        for (Trail* rival : is_crowded_ ? unknown_rivals(*trail, known) : std::span<Trail* const>(trail->rivals)) {
            if (rival->accesses.may_have_after(known[track_of(rival->pipe)], access.hull))
                compare(instruction, access, *rival);
        }
    }
    const Tick tick = order_.next_tick(instruction.pipe);
    for (const Access& access : accesses) {
        if (is_exempt(instruction, access)) continue;
        Trail& trail = *trails[access.index];
        for (const Strip& strip : access.strips) trail.accesses.add(strip, tick);
        if (std::list<Trail*>& used = by_use_[track_of(trail.pipe)]; is_crowded_)
            used.splice(used.begin(), used, trail.place);
    }
    return tick;
}

[[gnu::noinline]] void PipeRaces::compare(const Instruction& instruction, const Access& access, Trail& earlier) {
    const Tick known = order_.known(instruction.pipe).own[track_of(earlier.pipe)];
    for (const Strip& strip : access.strips) {
        const Address address = earlier.accesses.first_after(known, strip);
        if (address == kNowhere) continue;
        const bool is_synced_by_compiler = auto_sync_ && (earlier.pipe == Pipe::s || instruction.pipe == Pipe::s) &&
                                           !earlier.is_scalar_atomic && !is_scalar_atomic(instruction);
        if (is_synced_by_compiler) return order_.insert_sync(earlier.pipe, instruction.pipe);
        return flag(instruction, access, earlier, address);
    }
}

bool PipeRaces::follows_rivals(const Instruction& instruction, unsigned operand, const Ticks& ticks) {
    const Ticks& known = order_.known(instruction.pipe).own;
    return all_rivals(trail_of(instruction, operand), [&](const Trail* rival) {
        const unsigned track = track_of(rival->pipe);
        return known[track] >= std::min(ticks[track], rival->accesses.last_tick());
    });
}

bool PipeRaces::has_stored(Range range) {
    return std::ranges::any_of(trails_, [&](Trail& trail) {
        return trail.kind == AccessKind::write && trail.accesses.first_after(0, Pattern{Strip::of(range)}) != kNowhere;
    });
}

void PipeRaces::for_each_unknown(std::span<const Strip> strips, const Ticks& known,
                                 const std::function<void(const Trail&, Address)>& visit) {
    for (Trail& trail : trails_) {
        const Tick tick = known[track_of(trail.pipe)];
        for (const Strip& strip : strips) {
            if (trail.pipe == Pipe::s || !trail.accesses.may_have_after(tick, strip.hull())) continue;
            if (const Address address = trail.accesses.first_after(tick, strip); address != kNowhere) {
                visit(trail, address);
                break;
            }
        }
    }
}

bool PipeRaces::has_set_by_hand(Range range) const {
    return std::ranges::any_of(trails_, [&](const Trail& trail) {
        return (trail.op == Op::scalar_store || trail.op == Op::duplicate) && trail.accesses.hull().overlaps(range);
    });
}

// The documents ask for a sync in these cases, and the vendor's examples have none. One LoadData overwrites fractals of
// the one before it; quantisers are used straight after their copy; a short Mmad follows another, outside any loop; and
// where Fill serves only L1, they order it as if it ran on MTE1, or pad with it just before a copy.
bool PipeRaces::is_vendor_idiom(const Instruction& instruction, const Access& access, const Trail& earlier) const {
    // A test of bandwidth loads one static tensor again and again, and never reads it.
    if (earlier.site == instruction.site && earlier.pipe == Pipe::mte2 && access.operand->tensor.buffer == 0 &&
        all_rivals(earlier, [](const Trail* rival) { return rival->kind == AccessKind::write; })) {
        return true;
    }
    if (access.operand->tensor.memory == Memory::fixpipe) return access.kind == AccessKind::read;
    if (earlier.pipe == instruction.pipe && earlier.site != instruction.site &&
        (instruction.pipe == Pipe::m || access.operand->tensor.memory == Memory::l0a)) {
        return true;
    }
    if (earlier.op == Op::fill_matrix && !core_.architecture().writes_l0_directly) {
        return instruction.pipe == Pipe::mte1 || instruction.pipe == earlier.pipe;
    }
    return earlier.op == Op::load_transposed && instruction.op == Op::load_transposed &&
           access.kind == AccessKind::write && earlier.site == instruction.site;
}

// As in a load, a calculation in place and a store: the sync that the calculation lacks would order the load as well.
const PipeRaces::Trail* PipeRaces::write_between(Trail& earlier, Pipe to, Address address) {
    const Strip byte = Strip::of({address, address + 1});
    const auto is_unknown = [&](Trail& trail, Pipe pipe) {
        return trail.accesses.first_after(order_.known(pipe).own[track_of(trail.pipe)], byte) != kNowhere;
    };
    for (Trail& trail : trails_) {
        const bool is_third_pipe = trail.pipe != earlier.pipe && trail.pipe != to && trail.pipe != Pipe::s;
        if (is_third_pipe && trail.kind == AccessKind::write && is_unknown(trail, to) &&
            !is_unknown(earlier, trail.pipe)) {
            return &trail;
        }
    }
    return nullptr;
}

void PipeRaces::flag(const Instruction& instruction, const Access& access, Trail& earlier, Address address) {
    // The documents ask for an event here too, but the scalar pipe has its value before it issues what follows.
    const bool overwrites_scalar_read = earlier.pipe == Pipe::s && earlier.kind == AccessKind::read;
    const Severity severity =
        overwrites_scalar_read || is_vendor_idiom(instruction, access, earlier) ? Severity::warning : Severity::error;
    if (core_.drafts().repeat(Rule::pipe_race, severity, earlier.site, instruction.site)) return;
    const Pipe from = earlier.pipe;
    const Pipe to = instruction.pipe;
    Draft draft(Rule::pipe_race,
                fmt::format("{} on {} {} {} while the {} of {} on {} may still be under way", api_name_of(instruction),
                            name_of(to), verb_of(access.kind), placements_.describe(access, address),
                            noun_of(earlier.kind), isa::describe(earlier.op).api_name, name_of(from)),
                missing_sync(from, to, access.operand->tensor.buffer != 0),
                {{earlier.site, noun_of(earlier.kind)}, {instruction.site, noun_of(access.kind)}});
    if (const Trail* between = write_between(earlier, to, address)) {
        draft.hint = fmt::format(
            "{2}{3} writes it in between: put SetFlag<HardEvent::{0}_{1}> after that and WaitFlag<HardEvent::{0}_{1}> "
            "before the second",
            name_of(between->pipe), name_of(to), isa::describe(between->op).api_name,
            machine::describe_site(between->site));
    }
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
