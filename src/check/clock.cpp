#include "check/clock.h"

namespace ascrig::check {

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
    if (joined == *other.entries_) {
        entries_ = other.entries_;
    } else if (joined != *entries_) {
        entries_ = std::make_shared<const std::vector<Entry>>(std::move(joined));
    }
}

}  // namespace ascrig::check
