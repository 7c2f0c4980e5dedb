#include "check/clock.h"

namespace ascrig::check {
namespace {

using SharedTasks = std::shared_ptr<const machine::EndedTasks>;

bool are_equal(const SharedTasks& one, const SharedTasks& other) {
    return one == other || (one != nullptr && other != nullptr && *one == *other);
}

SharedTasks union_of(const SharedTasks& one, const SharedTasks& other) {
    if (one == nullptr || one == other) return other;
    if (other == nullptr) return one;
    machine::EndedTasks both = *one;
    both.add(*other);
    if (both == *other) return other;
    return both == *one ? one : std::make_shared<const machine::EndedTasks>(std::move(both));
}

}  // namespace

Ticks Horizon::of(const CoreId& core) const {
    if (known_ == nullptr) return {};
    const auto found = std::ranges::lower_bound(known_->cores, core, {}, &Entry::core);
    return found != known_->cores.end() && found->core == core ? found->ticks : Ticks{};
}

Horizon Horizon::with(const CoreId& core, const Ticks& ticks) const { return joined_with({{{core, ticks}}, nullptr}); }

bool Horizon::has_ended(uint64_t stream, uint64_t serial) const {
    return known_ != nullptr && known_->tasks != nullptr && known_->tasks->includes(stream, serial);
}

Horizon Horizon::with_ended(machine::EndedTasks tasks) const {
    return joined_with({{}, std::make_shared<const machine::EndedTasks>(std::move(tasks))});
}

Horizon Horizon::joined_with(Known more) const {
    Horizon result;
    result.known_ = std::make_shared<const Known>(std::move(more));
    result.join(*this);
    return result;
}

void Horizon::join_slowly(const Horizon& other) {
    if (known_ == nullptr) {
        known_ = other.known_;
        return;
    }
    Known joined{{}, union_of(known_->tasks, other.known_->tasks)};
    std::vector<Entry>& cores = joined.cores;
    cores.reserve(known_->cores.size() + other.known_->cores.size());
    auto mine = known_->cores.begin();
    const auto end = known_->cores.end();
    for (const Entry& theirs : other.known_->cores) {
        while (mine != end && mine->core < theirs.core) cores.push_back(*mine++);
        cores.push_back(theirs);
        if (mine != end && mine->core == theirs.core) advance(cores.back().ticks, mine++->ticks);
    }
    cores.insert(cores.end(), mine, end);
    if (joined.tasks != nullptr) {
        std::erase_if(cores,
                      [&](const Entry& one) { return joined.tasks->includes(one.core.stream, one.core.launch); });
    }
    const auto is_all_in = [&](const Known& one) { return one.cores == cores && are_equal(one.tasks, joined.tasks); };
    if (is_all_in(*other.known_)) {
        known_ = other.known_;
    } else if (!is_all_in(*known_)) {
        known_ = std::make_shared<const Known>(std::move(joined));
    }
}

}  // namespace ascrig::check
