#include "check/allocation_log.h"

#include <fmt/core.h>

#include <utility>

namespace ascrig::check {
namespace {

constexpr size_t kChunkRecords = 64;
// Of each stream, while the host waits for none: the oldest are then forgotten.
constexpr size_t kMostTasksKept = 64;
// Past this a launch has been shown to race often enough, and more pairs of cores would only cost time.
constexpr size_t kMostConflicts = 200000;

bool kinds_conflict(AccessKind first, AccessKind second) {
    if (first > second) std::swap(first, second);
    if (second == AccessKind::whole_line) return first != AccessKind::read && first != AccessKind::whole_line;
    return first != second || (first != AccessKind::read && first != AccessKind::atomic);
}

bool defines_bytes(AccessKind kind) { return kind == AccessKind::write || kind == AccessKind::atomic; }

}  // namespace

AllocationLog::AllocationLog(const machine::Allocation& allocation)
    : range_{address_of(allocation.base), address_of(allocation.base + allocation.bytes)},
      description_(allocation.description()),
      site_(allocation.label.empty() ? allocation.site : 0) {}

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

void AllocationLog::Shelf::add(const Accessor& accessor, AccessSet& accesses) {
    const auto [entry, is_new] =
        index.try_emplace({accessor.core, accessor.site, accessor.kind, accessor.track}, records.size());
    if (is_new) records.push_back(std::make_unique<Record>(Record{accessor, {}}));
    if (!is_new) records[entry->second]->accessor.fingerprint += accessor.fingerprint;
    chunk_hulls.resize((records.size() - 1) / kChunkRecords + 1);
    chunk_hulls[entry->second / kChunkRecords].include(accesses.hull());
    records[entry->second]->accesses.absorb(accesses);
}

void AllocationLog::compare(const Accessor& accessor, const Horizon& known, const AccessSet& accesses, Shelf& shelf) {
    shelf.for_each_near(accesses.hull(), [&](Record& record) {
        const Accessor& other = record.accessor;
        if (other.core == accessor.core || !kinds_conflict(accessor.kind, other.kind)) return;
        const Tick seen = known.of(other.core)[other.track];
        if (record.accesses.last_tick() <= seen) return;
        std::vector<Conflict>& found = conflicts_[other.core.launch == accessor.core.launch ? other.core.launch : 0];
        if (found.size() >= kMostConflicts) return;
        Address lowest = kNowhere;
        accesses.for_each_series([&](const AccessSet::Series& series) {
            lowest = std::min(lowest, record.accesses.first_after(seen, series.pattern));
        });
        if (lowest != kNowhere) found.push_back({other, accessor, lowest});
    });
}

void AllocationLog::publish(const Accessor& accessor, const machine::TaskOrder& order, const Horizon& known,
                            AccessSet& accesses) {
    const std::lock_guard lock(mutex_);
    for (auto& [stream, tasks] : streams_) {
        // A stream's tasks are in order, so once one is followed all before it are.
        for (auto task = tasks.rbegin(); task != tasks.rend() && !order.follows(stream, task->serial); ++task) {
            if (stream == machine::TaskOrder::kHost && order.stream == stream) break;
            compare(accessor, known, accesses, task->writers);
            if (accessor.kind != AccessKind::read) compare(accessor, known, accesses, task->readers);
        }
    }
    if (defines_bytes(accessor.kind) && !is_all_written()) {
        accesses.for_each_series([&](const AccessSet::Series& series) { add_written(series.pattern.simplified()); });
    }
    std::deque<TaskRecords>& tasks = streams_[order.stream];
    if (tasks.empty() || tasks.back().serial != order.serial) tasks.push_back({order.serial, {}, {}});
    if (tasks.size() > kMostTasksKept) tasks.pop_front();
    (accessor.kind == AccessKind::read ? tasks.back().readers : tasks.back().writers).add(accessor, accesses);
}

std::optional<Accessor> AllocationLog::find_write_between(const CoreId& reader, const Horizon& before,
                                                          const Horizon& now, Range range) {
    const std::lock_guard lock(mutex_);
    std::optional<Accessor> found;
    const Strip strip = Strip::of(range);
    for (auto& [stream, tasks] : streams_) {
        tasks.back().writers.for_each_near(range, [&](Record& record) {
            const Accessor& writer = record.accessor;
            if (writer.core == reader || !defines_bytes(writer.kind) || (found && found->core < writer.core)) return;
            if (record.accesses.first_after(before.of(writer.core)[writer.track], strip) != kNowhere &&
                record.accesses.first_after(now.of(writer.core)[writer.track], strip) == kNowhere) {
                found = writer;
            }
        });
    }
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

void AllocationLog::forget_accesses() {
    const std::lock_guard lock(mutex_);
    streams_.clear();
    flags.clear();
}

void AllocationLog::add_written(const Pattern& pattern) {
    for (int64_t repeat = 0; repeat < pattern.repeats; ++repeat) {
        const Strip strip = pattern.at(repeat).moved(-range_.begin);
        for (int64_t index = 0; index < strip.count; ++index) {
            written_.add({strip.begin + index * strip.stride, strip.begin + index * strip.stride + strip.run});
        }
    }
    if (written_.size() == range_.end - range_.begin) all_written_ = true;
}

void AllocationLog::mark_written(Range range) {
    const std::lock_guard lock(mutex_);
    add_written({Strip::of(range)});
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
