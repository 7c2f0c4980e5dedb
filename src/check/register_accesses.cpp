// A load takes a whole register, however little of it the kernel wants. So only its first byte counts as read, with
// all that lies between that and the next load; and its other faults count only if their bytes reach a result.
#include "check/register_accesses.h"

#include <fmt/core.h>

#include <utility>

#include "isa/footprints.h"
#include "isa/register_bits.h"

namespace ascrig::check {
namespace {

using machine::Draft;
using machine::RegisterAccess;
using reg::Trace;
using report::Rule;
using report::Severity;

// Registers are told apart by a few bits of their addresses: a collision only hides a finding.
uint16_t number_of(const void* variable) { return static_cast<uint16_t>(reinterpret_cast<uintptr_t>(variable) / 8); }

uint64_t block_of(Address address) { return static_cast<uint64_t>(local_offset(address)) / kBlockBytes; }

// The bytes of `range` in the block that starts at `block`.
uint32_t bytes_in(Range range, Address block) {
    const int64_t begin = std::max<int64_t>(range.begin - block, 0);
    const int64_t end = std::min<int64_t>(range.end - block, kBlockBytes);
    return static_cast<uint32_t>((uint64_t{1} << end) - (uint64_t{1} << begin));
}

Address block_start(Address address) { return address & ~Address{kBlockBytes - 1}; }

bool is_store(reg::Operation operation) { return isa::describe(operation).kind == isa::RegisterKind::store; }

void add_doubt(Trace& trace, const reg::Bits& bytes, OriginId origin) {
    trace = {trace.stamp | Trace::kDoubtful, trace.stamp < Trace::kDoubtful ? origin : trace.origin,
             trace.stamp < Trace::kDoubtful ? bytes : trace.unwritten | bytes};
}

}  // namespace

RegisterAccesses::RegisterAccesses(machine::ObservedCore& core, const Placements& placements, Rules rules)
    : core_(core),
      placements_(placements),
      rules_(rules),
      ub_(core.memory(Memory::ub)),
      loads_(ub_.bytes / kBlockBytes),
      stores_(ub_.bytes / kBlockBytes) {}

void RegisterAccesses::begin_function(SiteId site) {
    function_ = site;
    if (now_ > Trace::kDoubtful / 2) {
        now_ = last_load_ = 0;
        std::ranges::fill(loads_, Use{});
        std::ranges::fill(stores_, Use{});
    }
    fenced({true, true, true});
}

void RegisterAccesses::end_function() {
    for (Call* call : open_calls_) {
        report(*call);
        call->strip.run = 0;
        call->plain_end = 0;
    }
    open_calls_.clear();
}

void RegisterAccesses::fenced(reg::Fence orders) {
    before_any_fence_ = now_;
    if (orders.store_to_load) {
        stores_before_loads_ = now_;
        unfenced_stores_ = {};
    }
    if (orders.load_to_store) loads_before_stores_ = now_;
    if (orders.store_to_store || orders.store_to_load) stores_before_stores_ = now_;
}

inline RegisterAccesses::Call*& RegisterAccesses::recent_call(const RegisterAccess& access) {
    return recent_calls_[reinterpret_cast<uintptr_t>(access.caller) / 4 % recent_calls_.size()];
}

inline RegisterAccesses::Call& RegisterAccesses::call_of(const RegisterAccess& access) {
    Call*& recent = recent_call(access);
    if (recent == nullptr || recent->caller != access.caller || recent->function != function_)
        recent = &find_call(access);
    return *recent;
}

[[gnu::noinline]] RegisterAccesses::Call& RegisterAccesses::find_call(const RegisterAccess& access) {
    const auto [entry, is_new] = numbers_.try_emplace({access.caller, function_}, calls_.size());
    if (is_new) {
        calls_.push_back({access.caller, function_, machine::site_in_function(access.caller), access.operation,
                          static_cast<uint16_t>(calls_.size())});
    }
    return calls_[entry->second];
}

inline bool RegisterAccesses::extend(Strip& strip, Range range) {
    const int64_t run = range.end - range.begin;
    const int64_t distance = range.begin - strip.begin;
    if (strip.run == 0 || distance < 0) return false;
    if (strip.count == 1 && distance <= strip.run) {
        strip.run = std::max(strip.run, distance + run);
        return true;
    }
    if (run != strip.run) return false;
    if (strip.count == 1) strip.stride = distance;
    if (distance != strip.count * strip.stride) return false;
    ++strip.count;
    return true;
}

[[gnu::noinline]] void RegisterAccesses::restart(Call& call, Range range) {
    const bool is_open = call.strip.run != 0;
    if (is_open) {
        report(call);
    } else {
        open_calls_.push_back(&call);
    }
    call.strip = Strip::of(range);
    if (is_open && call.buffer.overlaps({range.begin, range.begin + 1})) return;
    const Address ub = address_of(ub_.address);
    const Placements::Placement* placement = placements_.furthest_holding(range.begin);
    call.buffer = placement != nullptr ? placement->range : Range{ub, ub + ub_.bytes};
}

void RegisterAccesses::report(Call& call) {
    const bool writes = is_store(call.operation);
    Strip strip = call.strip;
    if (!writes && strip.count == 1) strip.run = std::min(strip.run, call.buffer.end - strip.begin);
    if (!writes && strip.count > 1)
        strip.count = std::min(strip.count, (call.buffer.end - strip.begin - 1) / strip.stride + 1);
    if (strip.count == 1) strip.stride = 0;

    TensorRef buffer = ub_.advanced(call.buffer.begin - address_of(ub_.address));
    buffer.origin = buffer.address;
    buffer.bytes = block_start(call.buffer.end + kBlockBytes - 1) - call.buffer.begin;
    Instruction instruction(isa::op_of(call.operation), Pipe::v);
    instruction.site = call.site;
    Operand& operand = instruction.add(writes ? "dstAddr" : "srcAddr", buffer.advanced(strip.begin - call.buffer.begin),
                                       ElementType::opaque, writes ? Role::write : Role::read, strip.run);
    operand.alignment = 1;
    if (strip.count > 1) isa::add_axes(operand.footprint, {{static_cast<uint64_t>(strip.count), strip.stride}});
    const Access access{&operand, {&strip, 1}, strip.hull(), writes ? AccessKind::write : AccessKind::read, 0, nullptr};
    rules_.tensors.check_extent(instruction, access);
    rules_.peers.check(instruction, access);
    rules_.pipes.check_and_record(instruction, {&access, 1});
}

Draft RegisterAccesses::explain(const Call& earlier, const Call& later, Address address) const {
    const auto pipe = [](const Call& call) { return is_store(call.operation) ? "VEC_STORE" : "VEC_LOAD"; };
    const auto noun = [](const Call& call) { return is_store(call.operation) ? "write" : "read"; };
    Draft draft(
        Rule::pipe_race,
        fmt::format("{} {}s UB offset {} while the {} of {} in the same register function may still be under way",
                    isa::describe(later.operation).api_name, noun(later), local_offset(address), noun(earlier),
                    isa::describe(earlier.operation).api_name),
        fmt::format("put LocalMemBar<MemType::{}, MemType::{}>() between the two", pipe(earlier), pipe(later)),
        {{earlier.site, noun(earlier)}, {later.site, noun(later)}});
    draft.defining_places = 2;
    return draft;
}

// The call, if this is a whole register straight after its last one, in bytes that are known to be written.
inline RegisterAccesses::Call* RegisterAccesses::plain_sequel(const RegisterAccess& access) {
    Call* const call = recent_call(access);
    const Address begin = address_of(access.address);
    const bool is_sequel = call != nullptr && call->caller == access.caller && call->reach == begin &&
                           access.bytes == reg::kBytes && begin + reg::kBytes <= call->plain_end;
    return is_sequel ? call : nullptr;
}

void RegisterAccesses::look_ahead(Call& call, Range range) {
    constexpr int64_t kDistance = 16 * reg::kBytes;
    const bool goes_on = std::exchange(call.reach, range.end) == range.begin;
    const Range ahead{range.end, std::min(range.end + kDistance, call.buffer.end)};
    const bool is_plain = goes_on && call.strip.count == 1 && range.end % kBlockBytes == 0 &&
                          call.strip.hull().end == (is_store(call.operation) ? range.end : range.begin + 1) &&
                          ahead.begin < ahead.end && !rules_.unwritten.may_be_unwritten_in_ub(ahead);
    call.plain_end = is_plain ? ahead.end : 0;
}

void RegisterAccesses::loaded(const RegisterAccess& access, Trace& trace) {
    Call* const call = plain_sequel(access);
    const Address begin = address_of(access.address);
    if (call == nullptr || unfenced_stores_.overlaps({begin, begin + reg::kBytes})) return note_load(access, trace);
    call->strip.run = begin + 1 - call->strip.begin;
    call->reach += reg::kBytes;
    trace.stamp = last_load_ = tick();
    loads_[block_of(begin)] = {now_, UINT32_MAX, call->number, number_of(access.variable)};
}

[[gnu::noinline]] void RegisterAccesses::note_load(const RegisterAccess& access, Trace& trace) {
    Call& call = call_of(access);
    const Address begin = address_of(access.address);
    const Range range{begin, begin + access.bytes};
    Strip& strip = call.strip;
    const bool is_gather = access.operation == reg::Operation::gather;
    if (strip.run != 0 && strip.count == 1 && begin >= strip.begin && begin <= call.reach) {
        strip.run = std::max(strip.run, begin + 1 - strip.begin);
    } else if (is_gather ? strip.run == 0 : !extend(strip, {begin, begin + 1})) {
        restart(call, {begin, begin + 1});
    }
    look_ahead(call, range);

    trace.stamp = last_load_ = tick();
    loads_[block_of(begin)] = {now_, bytes_in(range, block_start(begin)), call.number, number_of(access.variable)};
    if (range.overlaps(unfenced_stores_)) {
        uint32_t latest = 0;
        for (uint64_t block = block_of(begin); block <= block_of(range.end - 1); ++block) {
            latest = std::max(latest, stores_[block].time);
        }
        if (latest > stores_before_loads_) find_early_bytes(access, call, trace);
    }
    if (rules_.unwritten.may_be_unwritten_in_ub(range)) find_unwritten_bytes(range, call, trace);
    if (range.end > call.buffer.end && !is_gather) find_bytes_beyond(access, call, trace);
}

[[gnu::noinline]] void RegisterAccesses::find_unwritten_bytes(Range range, const Call& load, Trace& trace) {
    reg::Bits bytes{};
    const OriginId origin = rules_.unwritten.find_in_ub(range, load.site, bytes);
    if (any(bytes)) add_doubt(trace, bytes, origin);
}

// Those that a store from another register may not have written yet.
[[gnu::noinline]] void RegisterAccesses::find_early_bytes(const RegisterAccess& access, const Call& load,
                                                          Trace& trace) {
    const Address begin = address_of(access.address);
    reg::Bits bytes{};
    for (unsigned byte = 0; byte < access.bytes; ++byte) {
        const Use& store = stores_[block_of(begin + byte)];
        if (store.time > stores_before_loads_ && store.variable != number_of(access.variable) &&
            (store.bytes >> (begin + byte) % kBlockBytes & 1) != 0) {
            add(bytes, byte);
        }
    }
    if (!any(bytes)) return;
    const Address first = begin + next_in(bytes, 0);
    const Use& store = stores_[block_of(first)];
    // The vendor's examples get by with a barrier whose two pipes are the wrong way round.
    const bool has_other_fence = store.time <= before_any_fence_;
    const auto make = [&] {
        Draft draft = explain(calls_[store.call], load, first);
        if (has_other_fence) {
            draft.severity = Severity::warning;
            draft.hint += "; the one that is there names other pipes";
        }
        return draft;
    };
    add_doubt(trace, bytes, rules_.unwritten.origin_of_fault(load.site, has_other_fence ? "misfenced" : "early", make));
}

[[gnu::noinline]] void RegisterAccesses::find_bytes_beyond(const RegisterAccess& access, const Call& load,
                                                           Trace& trace) {
    const int64_t inside =
        std::max<int64_t>(block_start(load.buffer.end + kBlockBytes - 1) - address_of(access.address), 0);
    if (inside >= access.bytes) return;
    const auto make = [&] {
        const Placements::Placement* placement = placements_.furthest_holding(load.buffer.begin);
        return Draft(Rule::tensor_overrun,
                     fmt::format("{} reads past the end of a buffer of {} bytes, and those elements are used",
                                 isa::describe(load.operation).api_name, load.buffer.end - load.buffer.begin),
                     "leave them out with a mask from UpdateMask",
                     {{load.site, "read"}, {placement->site, "the buffer"}});
    };
    add_doubt(trace, reg::first_bytes(access.bytes) & ~reg::first_bytes(inside),
              rules_.unwritten.origin_of_fault(load.site, "beyond", make));
}

// A store follows the loads that its value depends on, and all that came before those.
inline void RegisterAccesses::note_store(Range range, const Call& store, uint16_t variable, uint32_t depends_on) {
    const uint32_t ordered_loads = std::max(loads_before_stores_, depends_on);
    const uint32_t ordered_stores = std::max(stores_before_stores_, depends_on);
    const auto check = [&](const Use& earlier, uint32_t bytes, Address block) {
        const Call& call = calls_[earlier.call];
        if ((earlier.bytes & bytes) == 0 || earlier.variable == variable ||
            core_.drafts().repeat(Rule::pipe_race, Severity::warning, call.site, store.site)) {
            return;
        }
        Draft draft = explain(call, store, block + std::countr_zero(earlier.bytes & bytes));
        draft.severity = Severity::warning;
        core_.add(std::move(draft));
    };
    uint64_t index = block_of(range.begin);
    for (Address block = block_start(range.begin); block < range.end; block += kBlockBytes, ++index) {
        const uint32_t bytes = bytes_in(range, block);
        Use& stores = stores_[index];
        if (loads_[index].time > ordered_loads) check(loads_[index], bytes, block);
        if (stores.time > ordered_stores) check(stores, bytes, block);
        stores = {now_, stores.time > stores_before_loads_ ? stores.bytes | bytes : bytes, store.number, variable};
    }
}

void RegisterAccesses::stored(const RegisterAccess& access, const reg::Bits* written, const Trace& trace) {
    Call* const call = plain_sequel(access);
    if (call == nullptr || written != nullptr || trace.stamp >= Trace::kDoubtful ||
        last_load_ > std::max(loads_before_stores_, trace.stamp) ||
        unfenced_stores_.overlaps({call->reach, call->reach + reg::kBytes})) {
        return note_stretches(access, written, trace);
    }
    const Address begin = call->reach;
    call->strip.run += reg::kBytes;
    call->reach += reg::kBytes;
    unfenced_stores_.include({begin, call->reach});
    tick();
    const Use use{now_, UINT32_MAX, call->number, number_of(access.variable)};
    Use* const stores = &stores_[block_of(begin)];
#pragma GCC unroll 8
    for (unsigned block = 0; block < kBlocksPerRepeat; ++block) stores[block] = use;
}

[[gnu::noinline]] void RegisterAccesses::note_stretches(const RegisterAccess& access, const reg::Bits* written,
                                                        const Trace& trace) {
    Call& call = call_of(access);
    const Address base = address_of(access.address);
    tick();
    unfenced_stores_.include({base, base + access.bytes});
    const auto note = [&](unsigned begin, unsigned end) {
        const Range range{base + begin, base + end};
        if (!extend(call.strip, range)) restart(call, range);
        note_store(range, call, number_of(access.variable), trace.stamp & (Trace::kDoubtful - 1));
        rules_.unwritten.set_written_in_ub(range);
    };
    if (written == nullptr) {
        note(0, access.bytes);
    } else {
        for_each_stretch(*written, note);
    }
    look_ahead(call, {base, base + access.bytes});
    if (trace.stamp < Trace::kDoubtful) return;
    rules_.unwritten.set_unwritten_in_ub(base, trace.unwritten, trace.origin);
    for (Call* open : open_calls_) open->plain_end = 0;
}

void RegisterAccesses::steered_by_unwritten(const RegisterAccess& access, uint16_t origin) {
    rules_.unwritten.flag_steering(isa::describe(access.operation).api_name, call_of(access).site, origin);
}

uint16_t RegisterAccesses::origin_of_unset() {
    const SiteId issued_at = machine::running_unit->deferred_from;
    return rules_.unwritten.origin_of_unset_register(issued_at != 0 ? issued_at : core_.site());
}

}  // namespace ascrig::check
