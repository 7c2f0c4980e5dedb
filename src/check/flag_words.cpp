#include "check/flag_words.h"

#include <cstring>

namespace ascrig::check {
namespace {

// Of one word. The oldest stays, since it tells what the word held before all of them.
constexpr size_t kMostWritesKept = 256;

// A store hides all writes before it. An atomic does not: a counter is made of them all.
const FlagWords::Write* oldest_unordered(const std::vector<FlagWords::Write>& writes, Party reader,
                                         const Horizon& known) {
    const FlagWords::Write* oldest = nullptr;
    for (auto write = writes.rbegin(); write != writes.rend(); ++write) {
        const Ticks ticks = known.of(write->core);
        const bool is_ordered = write->core == reader.core || ticks[write->track] >= write->tick ||
                                (write->is_block ? write->is_polled : ticks[kProgressTrack] >= write->progress) ||
                                known.has_ended(write->stream, write->core.launch) ||
                                reader.order.follows(write->stream, write->core.launch);
        if (!is_ordered) oldest = &*write;
        if (is_ordered && !write->is_atomic) break;
    }
    return oldest;
}

}  // namespace

void FlagWords::Published::add(Party writer, const Horizon& more) {
    if (is_before(writer)) horizon = {};
    stream = writer.order.stream;
    launch = writer.order.serial;
    horizon.join(more);
}

template <class Visit>
void FlagWords::for_each_word(Party reader, Range range, Visit&& visit) {
    for (auto word = words_.upper_bound(range.begin - longest_); word != words_.end() && word->first < range.end;
         ++word) {
        if (word->second.end > range.begin && !word->second.published.is_before(reader)) {
            visit(Range{word->first, word->second.end}, word->second);
        }
    }
}

void FlagWords::add_write(Party writer, Range range, Write write, const Horizon& published) {
    const std::lock_guard lock(mutex_);
    auto [word, last] = words_.equal_range(range.begin);
    while (word != last && word->second.end != range.end) ++word;
    if (word == last) word = words_.emplace(range.begin, Word{range.end, {}, {}});
    std::vector<Write>& writes = word->second.writes;
    if (word->second.published.is_before(writer)) writes.clear();
    if (writes.size() == kMostWritesKept) writes.erase(writes.begin() + 1);
    const auto* bytes = reinterpret_cast<const std::byte*>(range.begin);
    write.old_bytes.assign(bytes, bytes + (range.end - range.begin));
    writes.push_back(std::move(write));
    word->second.published.add(writer, published);
    longest_ = std::max(longest_, range.end - range.begin);
    has_writes_.store(true, std::memory_order_release);
}

void FlagWords::undo_unordered(Party reader, const Horizon& known, Range range, std::byte* copy,
                               const std::function<bool(Range)>& may_undo) {
    const std::lock_guard lock(mutex_);
    for_each_word(reader, range, [&](Range written, const Word& word) {
        const Write* write = oldest_unordered(word.writes, reader, known);
        const Range common{std::max(range.begin, written.begin), std::min(range.end, written.end)};
        if (write == nullptr || !may_undo(common)) return;
        std::memcpy(copy + (common.begin - range.begin), write->old_bytes.data() + (common.begin - written.begin),
                    common.end - common.begin);
    });
}

std::optional<SiteId> FlagWords::find_unordered(Party reader, const Horizon& known, Range range) {
    const std::lock_guard lock(mutex_);
    std::optional<SiteId> site;
    for_each_word(reader, range, [&](Range /*written*/, const Word& word) {
        if (const Write* write = oldest_unordered(word.writes, reader, known)) site = write->site;
    });
    return site;
}

Horizon FlagWords::acquire(Party reader, Range range) {
    const std::lock_guard lock(mutex_);
    Horizon all;
    for_each_word(reader, range, [&](Range written, Word& word) {
        for (Write& write : word.writes) write.is_polled = true;
        all.join(word.published.horizon);
        add_flag(written);
    });
    return all;
}

void FlagWords::add_flag(Range range) {
    auto next = flags_.lower_bound(range.begin);
    if (next != flags_.end() && next->second <= range.begin && range.end <= next->first) return;
    for (; next != flags_.end() && next->second <= range.end; next = flags_.erase(next)) {
        range.include({next->second, next->first});
    }
    flags_.emplace_hint(next, range.end, range.begin);
}

void FlagWords::mark_flag(Range range) {
    const std::lock_guard lock(mutex_);
    add_flag(range);
}

Address FlagWords::skip_flag(Address address) {
    const std::lock_guard lock(mutex_);
    const auto next = flags_.upper_bound(address);
    return next != flags_.end() && next->second <= address ? next->first : address;
}

std::optional<FlagWords::Write> FlagWords::last_write(Address address) {
    const std::lock_guard lock(mutex_);
    std::optional<Write> last;
    for (auto word = words_.upper_bound(address - longest_); word != words_.end() && word->first <= address; ++word) {
        if (word->second.end > address) last = word->second.writes.back();
    }
    return last;
}

void FlagWords::note_poll(Range range, uint64_t launch) {
    const std::lock_guard lock(mutex_);
    Polls& polls = polls_.try_emplace(range.begin, Polls{range.end, launch, {}}).first->second;
    polls.launches.insert(launch);
}

bool FlagWords::was_polled_only_before(Address address, uint64_t launch) {
    const std::lock_guard lock(mutex_);
    const auto next = polls_.upper_bound(address);
    if (next == polls_.begin()) return false;
    const Polls& polls = std::prev(next)->second;
    return address < polls.end && polls.first_launch < launch && !polls.launches.contains(launch);
}

void FlagWords::release_line(Party writer, Range line, const Horizon& published) {
    const std::lock_guard lock(mutex_);
    Line& entry = lines_[line.begin];
    const auto before = entry.bytes;
    std::memcpy(entry.bytes.data(), reinterpret_cast<const void*>(line.begin), kCacheLineBytes);
    // A line that has only ever held zeros has no flag up: its flush is a poller's first.
    if (before != entry.bytes || before != Line{}.bytes) entry.published.add(writer, published);
}

Horizon FlagWords::acquire_line(Party reader, Range line) {
    const std::lock_guard lock(mutex_);
    const auto entry = lines_.find(line.begin);
    return entry == lines_.end() || entry->second.published.is_before(reader) ? Horizon{}
                                                                              : entry->second.published.horizon;
}

bool FlagWords::has_changed_since_release(Range line) {
    const std::lock_guard lock(mutex_);
    const auto entry = lines_.find(line.begin);
    return entry != lines_.end() &&
           std::memcmp(entry->second.bytes.data(), reinterpret_cast<const void*>(line.begin), kCacheLineBytes) != 0;
}

void FlagWords::clear() {
    const std::lock_guard lock(mutex_);
    has_writes_ = false;
    longest_ = 0;
    words_.clear();
    lines_.clear();
    flags_.clear();
    for (auto& [begin, polls] : polls_) polls.launches.clear();
}

}  // namespace ascrig::check
