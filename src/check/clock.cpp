#include "check/clock.h"

namespace ascrig::check {
namespace {

// A stream has an entry after those of all cores, whose first tick is its last task that has ended.
constexpr uint64_t kNoLaunch = UINT64_MAX;

CoreId id_of_stream(uint64_t stream) { return {kNoLaunch, {}, stream}; }

}  // namespace

Ticks Horizon::of(const CoreId& core) const {
    if (entries_ == nullptr) return {};
    const auto found = std::ranges::lower_bound(*entries_, core, {}, &Entry::core);
    return found != entries_->end() && found->core == core ? found->ticks : Ticks{};
}

Horizon Horizon::with(const CoreId& core, const Ticks& ticks) const {
    Horizon result;
    result.entries_ = std::make_shared<const std::vector<Entry>>(1, Entry{core, ticks});
    result.join(*this);
    return result;
}

bool Horizon::has_ended(uint64_t stream, uint64_t serial) const {
    return entries_ != nullptr && entries_->back().core.launch == kNoLaunch && serial <= of(id_of_stream(stream))[0];
}

Horizon Horizon::with_ended(uint64_t stream, uint64_t serial) const { return with(id_of_stream(stream), {serial}); }

void Horizon::drop_ended(std::vector<Entry>& entries) {
    const auto streams =
        std::ranges::partition_point(entries, [](const Entry& entry) { return entry.core.launch != kNoLaunch; });
    const auto has_ended = [&](const Entry& entry) {
        const auto stream = std::ranges::lower_bound(streams, entries.end(), entry.core.stream, {},
                                                     [](const Entry& one) { return one.core.stream; });
        return stream != entries.end() && stream->core.stream == entry.core.stream &&
               entry.core.launch <= stream->ticks[0];
    };
    if (streams != entries.end()) entries.erase(std::remove_if(entries.begin(), streams, has_ended), streams);
}

void Horizon::join_slowly(const Horizon& other) {
    if (entries_ == nullptr) {
        entries_ = other.entries_;
        return;
    }
    std::vector<Entry> joined;
    joined.reserve(entries_->size() + other.entries_->size());
    auto mine = entries_->begin();
    for (const Entry& theirs : *other.entries_) {
        while (mine != entries_->end() && mine->core < theirs.core) joined.push_back(*mine++);
        joined.push_back(theirs);
        if (mine != entries_->end() && mine->core == theirs.core) advance(joined.back().ticks, mine++->ticks);
    }
    joined.insert(joined.end(), mine, entries_->end());
    drop_ended(joined);
    if (joined == *other.entries_) {
        entries_ = other.entries_;
    } else if (joined != *entries_) {
        entries_ = std::make_shared<const std::vector<Entry>>(std::move(joined));
    }
}

}  // namespace ascrig::check
