#include "timing/launch_trace.h"

namespace ascrig::timing {

uint32_t LaunchTrace::line_of(const LineKey& key) {
    const std::lock_guard lock(mutex_);
    const auto [place, is_new] = line_places_.try_emplace(key, lines.size());
    if (is_new) {
        lines.push_back(key);
        tallies.emplace_back();
    }
    return place->second;
}

uint32_t LaunchTrace::region_of(uint64_t allocation_serial, uint64_t bytes) {
    const std::lock_guard lock(mutex_);
    const auto [place, is_new] = region_places_.try_emplace(allocation_serial, region_bytes.size());
    if (is_new) region_bytes.push_back(bytes);
    return place->second;
}

void LaunchTrace::add(machine::CoreName core, Trace trace, const std::vector<Tally>& core_tallies) {
    const std::lock_guard lock(mutex_);
    traces.emplace(core, std::move(trace));
    for (size_t line = 0; line < core_tallies.size(); ++line) tallies[line] += core_tallies[line];
}

uint32_t LaunchTrace::write_flag(const std::byte* begin, const std::byte* end, machine::CoreName writer) {
    const std::lock_guard lock(mutex_);
    const auto id = static_cast<uint32_t>(words_.size());
    const auto [place, is_new] = words_.try_emplace(begin, FlagWord{end, id, 0, writer, false});
    if (is_new) is_polled.push_back(false);
    has_words_ = true;
    FlagWord& word = place->second;
    ++word.writes;
    word.has_many_writers |= word.first_writer != writer;
    return word.id;
}

std::vector<Meeting> LaunchTrace::read_flags(const std::byte* begin, const std::byte* end, machine::CoreName reader) {
    std::vector<Meeting> found;
    if (!has_words_) return found;
    const std::lock_guard lock(mutex_);
    auto place = words_.lower_bound(begin);
    if (place != words_.begin() && std::prev(place)->second.end > begin) --place;
    for (; place != words_.end() && place->first < end; ++place) {
        const FlagWord& word = place->second;
        if (word.first_writer == reader && !word.has_many_writers) continue;
        is_polled[word.id] = true;
        found.push_back({word.id, word.writes, 1, 1});
    }
    return found;
}

}  // namespace ascrig::timing
