#include "check/polling.h"

#include <fmt/core.h>

#include <chrono>
#include <thread>

#include "isa/footprints.h"

namespace ascrig::check {
namespace {

// Most small writes are data, and keeping one costs a microsecond. So a line of a kernel may offer only so many places
// as flags, on each core: more if it writes as flags are written, with a value that the kernel has set by hand.
struct Allowance {
    size_t short_writes;  // of up to a cache line
    size_t long_writes;
};
constexpr Allowance kForData{32, 2};
constexpr Allowance kForLikelyFlags{4096, 32};
constexpr int64_t kMostFlagRuns = 128;
constexpr size_t kMostFlaggedBlocks = 65536;

constexpr auto kLongestWaitForFlush = std::chrono::milliseconds(50);
constexpr unsigned kMostVainWaits = 2;

template <class Visit>
void for_each_range(const Access& access, Visit&& visit) {
    for (const Strip& strip : access.strips) {
        for (int64_t index = 0; index < strip.count; ++index) {
            visit(Range{strip.begin + index * strip.stride, strip.begin + index * strip.stride + strip.run});
        }
    }
}

}  // namespace

bool Polling::has_few_runs(const Access& access) {
    return access.strips.size() == 1 && access.strips[0].count <= kMostFlagRuns;
}

bool Polling::is_set_by_hand(const Instruction& instruction, std::span<const Access> accesses) {
    std::optional<bool>& known = spent_.find({instruction.site}).value.is_set_by_hand;
    if (!known)
        known = accesses.size() == 1 || instruction.op == Op::batch_write || races_.has_set_by_hand(accesses[1].hull);
    return *known;
}

bool Polling::may_be_flag(const Instruction& instruction, std::span<const Access> accesses) {
    const Access& access = accesses[0];
    const Strip& strip = access.strips[0];
    if (!has_few_runs(access) || strip.count * strip.run > FlagWords::kLargestFlagWrite) return false;
    Spent& spent = spent_.find({instruction.site}).value;
    const Allowance& allowance =
        is_set_by_hand(instruction, accesses) && (has_flushed_ || !is_cached(instruction)) ? kForLikelyFlags : kForData;
    const bool is_short = strip.count == 1 && strip.run <= kCacheLineBytes;
    if (is_short ? spent.words.size() < allowance.short_writes : spent.writes < allowance.long_writes) {
        ++spent.writes;
        spent.words.insert(strip.begin);
        spent.hull.include(access.hull);
        return true;
    }
    return spent.hull.overlaps(access.hull) && spent.words.contains(strip.begin) &&
           (is_short || access.allocation->flags.is_flag(strip.begin));
}

FlagWords::Write Polling::describe_write(const Instruction& instruction, const Access& access, Tick tick) {
    const Party writer = trails_.party();
    const Tick progress = order_.step_progress(instruction.pipe);
    trails_.publish();
    return {writer.core, writer.order.stream, track_of(instruction.pipe),        tick,
            progress,    instruction.site,    access.kind == AccessKind::atomic, {}};
}

void Polling::offer_as_flag(const Instruction& instruction, const Access& access, Tick tick) {
    const FlagWords::Write write = describe_write(instruction, access, tick);
    // The write may overtake its pipe's earlier ones. A cached store leaves the core with the flush that follows it.
    const Horizon published = order_.share(instruction.pipe, is_cached(instruction) ? tick + 1 : 0);
    for_each_range(access,
                   [&](Range range) { access.allocation->flags.add_write(trails_.party(), range, write, published); });
}

bool Polling::offer_inner_flags(const Instruction& instruction, std::span<const Access> accesses, Tick tick) {
    const Access& access = accesses[0];
    FlagWords& flags = access.allocation->flags;
    // A server delivers its batch in order, so an item's last block vouches for all before it.
    if (instruction.op == Op::batch_write) {
        const Range last{std::max<Address>(access.hull.begin, access.hull.end - kBlockBytes), access.hull.end};
        const FlagWords::Write write = describe_write(instruction, access, tick);
        flags.add_write(trails_.party(), last, write, order_.share(instruction.pipe, tick));
        return true;
    }
    const int64_t block = core_.chip().fabric.atomic_window_bytes;
    if (block == 0 || access.kind != AccessKind::write || accesses.size() == 1 ||
        access.hull.begin / block == (access.hull.end - 1) / block || !is_set_by_hand(instruction, accesses)) {
        return false;
    }
    size_t& blocks = spent_.find({instruction.site}).value.blocks;
    FlagWords::Write write = describe_write(instruction, access, tick);
    write.is_block = true;
    const Horizon published = order_.share(instruction.pipe, 0);
    for_each_range(access, [&](Range range) {
        for (Address begin = range.begin; begin < range.end && blocks < kMostFlaggedBlocks; ++blocks) {
            const Address end = std::min(range.end, (begin / block + 1) * block);
            flags.add_write(trails_.party(), {std::exchange(begin, end), end}, write, published);
        }
    });
    return true;
}

void Polling::read(const Instruction& instruction, const Access& access, std::byte* received, bool was_cached) {
    if (!has_few_runs(access)) return;
    FlagWords& flags = access.allocation->flags;
    RecentRead& recent = recent_read(access.hull.begin);
    const bool polls = is_scalar_atomic(instruction) || recent.scalar_uses != scalar_uses_;
    if (instruction.pipe == Pipe::s) ++scalar_uses_;
    // Reading a cached line again is what any loop over a parameter does.
    if (polls && !was_cached && !std::exchange(recent.is_poll, true)) {
        for_each_range(access, [&](Range range) {
            flags.mark_flag(range);
            if (access.allocation->is_window()) flags.note_poll(range, order_.core().launch);
        });
    }
    if (!flags.has_writes()) return;
    if (!polls) return give_old_bytes(instruction, access, received);

    const Party reader = trails_.party();
    if (was_cached) {
        const std::optional<SiteId> write = flags.find_unordered(reader, order_.known(Pipe::s).others, access.hull);
        if (!write) return;
        core_.add({report::Rule::stale_cache,
                   fmt::format("GetValue reads {} again from its data cache, and so may never see another core's write",
                               access.allocation->describe(access.hull.begin)),
                   "call DataCacheCleanAndInvalid before each read, or read with ReadGmByPassDCache",
                   {{instruction.site, "read"}, {*write, "write"}}});
    }
    for_each_range(access, [&](Range range) { order_.accept(instruction.pipe, flags.acquire(reader, range)); });
}

void Polling::give_old_bytes(const Instruction& instruction, const Access& access, std::byte* received) {
    FlagWords& flags = access.allocation->flags;
    const Party reader = trails_.party();
    const Horizon& known = order_.known(instruction.pipe).others;
    if (!flags.find_unordered(reader, known, access.hull)) return;
    core_.expose_memories();
    const Footprint& source = access.operand->footprint;
    std::vector<int64_t> targets;
    isa::for_each_run(instruction.operands[0].footprint, instruction.lanes, [&](int64_t offset, uint64_t bytes) {
        if (bytes == source.run) targets.push_back(offset);
    });
    std::vector<Address> runs;
    isa::for_each_run(source, instruction.lanes,
                      [&](int64_t offset, uint64_t /*bytes*/) { runs.push_back(address_of(source.base) + offset); });
    if (runs.size() != targets.size()) return;
    // Old bytes must not hide what the core itself has stored.
    const auto may_undo = [&](Range written) { return !races_.has_stored(written); };
    for (size_t index = 0; index < runs.size(); ++index) {
        flags.undo_unordered(reader, known, {runs[index], runs[index] + static_cast<int64_t>(source.run)},
                             received + targets[index], may_undo);
    }
}

void Polling::flush_raw_line(AllocationLog& allocation, Range line) {
    if (raw_poll_ && raw_poll_->line.begin == line.begin) {
        raw_poll_->has_spun = true;
        if (!allocation.flags.has_changed_since_release(line)) return;
    } else {
        settle_raw_poll(nullptr);
        raw_poll_ = {&allocation, line, false};
    }
    trails_.publish();
    allocation.flags.release_line(trails_.party(), line, order_.share(Pipe::s, order_.last_tick(Pipe::s)));
}

void Polling::finish_raw_poll(RawPoll poll, const Instruction* next) {
    raw_poll_.reset();
    FlagWords& flags = poll.allocation->flags;
    const Party reader = trails_.party();
    const bool reads_through_api = next != nullptr && next->pipe == Pipe::s &&
                                   line_of(address_of(next->operands[0].footprint.base)).begin == poll.line.begin;
    if (!reads_through_api) {
        // A raw store shows here before its core has flushed it, and so before that core has published anything.
        const auto deadline = std::chrono::steady_clock::now() + kLongestWaitForFlush;
        while (poll.has_spun && vain_waits_ < kMostVainWaits && !flags.has_writes() &&
               flags.has_changed_since_release(poll.line)) {
            std::this_thread::yield();
            if (std::chrono::steady_clock::now() < deadline) continue;
            ++vain_waits_;
            break;
        }
        if (flags.has_writes()) order_.accept(Pipe::s, flags.acquire(reader, poll.line));
    }
    order_.accept(Pipe::s, flags.acquire_line(reader, poll.line));
}

}  // namespace ascrig::check
