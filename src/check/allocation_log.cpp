#include "check/allocation_log.h"

#include <fmt/core.h>

#include <utility>

namespace ascrig::check {
namespace {

constexpr size_t kChunkRecords = 64;
// Of each stream, while the host waits for none: the oldest are then forgotten.
constexpr size_t kMostTasksKept = 64;
// Likewise of the streams that later work is known to follow.
constexpr size_t kMostStreamsKept = 256;
// Past this a launch has been shown to race often enough, and more pairs of cores would only cost time.
constexpr size_t kMostConflicts = 200000;
// Above this many pairs of series, one walk over the bytes is cheaper than comparing them all.
constexpr size_t kMostPairsCompared = 1024;

bool kinds_conflict(AccessKind first, AccessKind second) {
    if (first > second) std::swap(first, second);
    if (second == AccessKind::whole_line) return first != AccessKind::read && first != AccessKind::whole_line;
    return first != second || (first != AccessKind::read && first != AccessKind::atomic);
}

bool changes_bytes(AccessKind kind) { return kind == AccessKind::write || kind == AccessKind::atomic; }

// Calls visit(range) with offsets from `base`, until it returns true.
template <class Visit>
bool any_run(const Pattern& pattern, Address base, Visit&& visit) {
    const Pattern simple = pattern.simplified();
    for (int64_t repeat = 0; repeat < simple.repeats; ++repeat) {
        const Strip strip = simple.at(repeat).moved(-base);
        for (Address begin = strip.begin, left = strip.count; left > 0; --left, begin += strip.stride) {
            if (visit(Range{begin, begin + strip.run})) return true;
        }
    }
    return false;
}

void add_runs(ByteSet& set, const AccessSet& accesses, Address base) {
    accesses.for_each_series([&](const AccessSet::Series& series) {
        any_run(series.pattern, base, [&](Range run) {
            set.add(run);
            return false;
        });
    });
}

}  // namespace

AllocationLog::AllocationLog(const machine::Allocation& allocation)
    : range_{address_of(allocation.base), address_of(allocation.base + allocation.bytes)},
      description_(allocation.description()),
      site_(allocation.label.empty() ? allocation.site : 0),
      is_window_(allocation.window),
      has_unseen_users_(allocation.window && allocation.window->has_unseen_users) {}

std::string AllocationLog::describe(Address address) const {
    return fmt::format("byte {} of {}", address - range_.begin, description_);
}

template <class Visit>
void AllocationLog::Shelf::for_each_near(Range range, Visit&& visit) {
    for (size_t chunk = 0; chunk < chunk_hulls.size(); ++chunk) {
        if (!chunk_hulls[chunk].overlaps(range)) continue;
        for (size_t at = chunk * kChunkRecords; at < std::min(records.size(), (chunk + 1) * kChunkRecords); ++at) {
            if (records[at]->accesses.hull().overlaps(range)) visit(*records[at]);
        }
    }
}

void AllocationLog::Shelf::add(const Accessor& accessor, AccessSet& accesses, Address base) {
    if (covered) add_runs(*covered, accesses, base);
    const auto [entry, is_new] =
        index.try_emplace({accessor.core, accessor.site, accessor.kind, accessor.track}, records.size());
    if (is_new) records.push_back(std::make_unique<Record>(Record{accessor, {}}));
    if (!is_new) records[entry->second]->accessor.fingerprint += accessor.fingerprint;
    chunk_hulls.resize((records.size() - 1) / kChunkRecords + 1);
    chunk_hulls[entry->second / kChunkRecords].include(accesses.hull());
    records[entry->second]->accesses.absorb(accesses);
}

void AllocationLog::compare(const Accessor& accessor, const Horizon& known, const AccessSet& accesses, Shelf& shelf) {
    std::vector<std::pair<Record*, Tick>> rivals;
    size_t their_series = 0;
    shelf.for_each_near(accesses.hull(), [&](Record& record) {
        const Accessor& other = record.accessor;
        if (other.core == accessor.core || !kinds_conflict(accessor.kind, other.kind)) return;
        const Tick seen = known.of(other.core)[other.track];
        if (record.accesses.last_tick() <= seen) return;
        rivals.emplace_back(&record, seen);
        their_series += record.accesses.series_count();
    });
    if (rivals.empty()) return;
    const bool filters = their_series * accesses.series_count() > kMostPairsCompared;
    if (filters && !shelf.covered) {
        shelf.covered.emplace();
        for (const auto& record : shelf.records) add_runs(*shelf.covered, record->accesses, range_.begin);
    }
    std::vector<Pattern> suspects;
    accesses.for_each_series([&](const AccessSet::Series& series) {
        if (!filters ||
            any_run(series.pattern, range_.begin, [&](Range run) { return shelf.covered->overlaps(run); })) {
            suspects.push_back(series.pattern);
        }
    });
    for (const auto& [record, seen] : rivals) {
        const uint64_t launch = record->accessor.core.launch == accessor.core.launch ? accessor.core.launch : 0;
        if (suspects.empty() || conflicts_[launch].size() >= kMostConflicts) return;
        Address lowest = kNowhere;
        for (const Pattern& pattern : suspects) lowest = std::min(lowest, record->accesses.first_after(seen, pattern));
        if (lowest == kNowhere) continue;
        conflicts_[launch].push_back({record->accessor, accessor, lowest});
        // A message between ranks may hold its own flags, which excuse no other byte of it.
        if (!is_window_ || !flags.is_flag(lowest)) continue;
        lowest = first_outside_flags(record->accesses, seen, suspects);
        if (lowest != kNowhere) conflicts_[launch].push_back({record->accessor, accessor, lowest});
    }
}

Address AllocationLog::first_outside_flags(AccessSet& theirs, Tick seen, const std::vector<Pattern>& patterns) {
    Address lowest = kNowhere;
    for (const Pattern& pattern : patterns) {
        any_run(pattern, 0, [&](Range run) {
            while (run.begin < std::min(run.end, lowest)) {
                const Address shared = theirs.first_after(seen, Strip::of(run));
                run.begin = shared == kNowhere ? kNowhere : flags.skip_flag(shared);
                if (run.begin == shared) lowest = std::min(lowest, shared);
            }
            return false;
        });
    }
    return lowest;
}

void AllocationLog::publish(const Accessor& accessor, const machine::TaskOrder& order, const Horizon& known,
                            AccessSet& accesses) {
    if (has_unseen_users_) {
        accesses = {};
        return mark_written(range_);
    }
    const std::lock_guard lock(mutex_);
    for (auto& [stream, tasks] : streams_) {
        // A stream's tasks are in order, so once one is followed all before it are.
        for (auto task = tasks.rbegin(); task != tasks.rend() && !order.follows(stream, task->serial); ++task) {
            if (stream == machine::TaskOrder::kHost && order.stream == stream) break;
            if (known.has_ended(stream, task->serial)) break;
            compare(accessor, known, accesses, task->writers);
            if (accessor.kind != AccessKind::read) compare(accessor, known, accesses, task->readers);
        }
    }
    if (accessor.kind == AccessKind::write && !is_all_written()) {
        add_runs(written_, accesses, range_.begin);
        note_written();
    }
    if (streams_.size() >= kMostStreamsKept && !streams_.contains(order.stream)) forget_a_stream_before(order);
    std::deque<TaskRecords>& tasks = streams_[order.stream];
    if (tasks.empty() || tasks.back().serial != order.serial) tasks.push_back({order.serial, {}, {}});
    if (tasks.size() > kMostTasksKept) tasks.pop_front();
    (accessor.kind == AccessKind::read ? tasks.back().readers : tasks.back().writers)
        .add(accessor, accesses, range_.begin);
}

void AllocationLog::forget_a_stream_before(const machine::TaskOrder& order) {
    const auto oldest = std::ranges::find_if(streams_, [&](const auto& entry) {
        return entry.first != machine::TaskOrder::kHost && order.follows(entry.first, entry.second.back().serial);
    });
    if (oldest != streams_.end()) streams_.erase(oldest);
}

std::vector<Accessor> AllocationLog::find_writes_between(const CoreId& reader, const Horizon& before,
                                                         const Horizon& now, Range range) {
    const std::lock_guard lock(mutex_);
    std::vector<Accessor> found;
    const Strip strip = Strip::of(range);
    for (auto& [stream, tasks] : streams_) {
        tasks.back().writers.for_each_near(range, [&](Record& record) {
            const Accessor& writer = record.accessor;
            if (writer.core == reader || !changes_bytes(writer.kind)) return;
            if (record.accesses.first_after(before.of(writer.core)[writer.track], strip) != kNowhere &&
                record.accesses.first_after(now.of(writer.core)[writer.track], strip) == kNowhere) {
                found.push_back(writer);
            }
        });
    }
    std::ranges::stable_sort(found, {}, &Accessor::core);
    return found;
}

std::vector<Conflict> AllocationLog::take_conflicts(uint64_t launch) {
    const std::lock_guard lock(mutex_);
    auto node = conflicts_.extract(launch);
    if (!node) return {};
    // A fingerprint is whole only now that its core has ended.
    for (Conflict& conflict : node.mapped()) {
        for (Accessor* accessor : {&conflict.first, &conflict.second}) {
            if (launch == 0 || accessor->kind != AccessKind::write) continue;
            const Shelf& shelf = streams_.at(accessor->stream).back().writers;
            *accessor =
                shelf.records[shelf.index.at({accessor->core, accessor->site, accessor->kind, accessor->track})]
                    ->accessor;
        }
    }
    return std::move(node.mapped());
}

bool AllocationLog::has_conflicts() {
    const std::lock_guard lock(mutex_);
    return std::ranges::any_of(conflicts_, [](const auto& entry) { return !entry.second.empty(); });
}

void AllocationLog::forget_accesses() {
    const std::lock_guard lock(mutex_);
    streams_.clear();
    flags.clear();
}

void AllocationLog::note_written() {
    if (written_.size() == range_.end - range_.begin) all_written_ = true;
}

void AllocationLog::mark_written(Range range) {
    const std::lock_guard lock(mutex_);
    written_.add({range.begin - range_.begin, range.end - range_.begin});
    note_written();
}

void AllocationLog::mark_accumulated(Range range) {
    const std::lock_guard lock(mutex_);
    accumulated_.add({range.begin - range_.begin, range.end - range_.begin});
}

bool AllocationLog::is_accumulated(Address address) {
    const std::lock_guard lock(mutex_);
    return accumulated_.contains(address - range_.begin);
}

std::vector<Range> AllocationLog::unwritten_parts(Range range) {
    const std::lock_guard lock(mutex_);
    std::vector<Range> parts;
    const Address end = range.end - range_.begin;
    for (Range gap = written_.first_gap({range.begin - range_.begin, end}); gap.begin != kNowhere;
         gap = written_.first_gap({gap.end, end})) {
        parts.push_back({gap.begin + range_.begin, gap.end + range_.begin});
    }
    return parts;
}

}  // namespace ascrig::check
