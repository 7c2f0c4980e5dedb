#include "check/cross_flags.h"

#include <fmt/core.h>

namespace ascrig::check {
namespace {

using machine::Channel;
using machine::Draft;
using report::Rule;

constexpr size_t kCounterLimit = 15;
constexpr const char* kOverflowHint =
    "let the sender wait for a flag of the receiver's at least once in 15 sets, or change the id as often";

}  // namespace

void OpenRounds::post(const CoreId& sender, const machine::Round& round, const Horizon& published, SiteId site) {
    const std::lock_guard lock(mutex_);
    Entry& entry =
        entries_
            .try_emplace({sender.launch, round.channel.key, round.number}, Entry{round.channel, {}, sender.name, site})
            .first->second;
    entry.published.join(published);
    ++entry.posts;
    if (sender.name < entry.first_sender) std::tie(entry.first_sender, entry.site) = std::tuple(sender.name, site);
}

OpenRounds::Taken OpenRounds::take(const CoreId& receiver, const machine::Round& round) {
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find({receiver.launch, round.channel.key, round.number});
    if (found == entries_.end()) return {};
    Entry& entry = found->second;
    Taken taken{entry.published, entry.site};
    if (++entry.takes == entry.channel.receivers) entries_.erase(found);
    return taken;
}

void OpenRounds::end_launch(const machine::LaunchInfo& launch, std::vector<machine::Occurrence>& found) {
    const std::lock_guard lock(mutex_);
    const auto begin = entries_.lower_bound({launch.order.serial, 0, 0});
    const auto end = entries_.lower_bound({launch.order.serial + 1, 0, 0});
    for (auto next = begin; next != end && !launch.faulted;) {
        const Entry& entry = next->second;
        size_t left = 0;
        for (; next != end && next->second.channel.key == entry.channel.key; ++next) ++left;
        if (entry.channel.kind != Channel::Kind::hardware_flag) continue;
        const bool overflows = left > kCounterLimit;
        Draft draft(overflows ? Rule::flag_overflow : Rule::unmatched_flag,
                    fmt::format("cross-core flag {} is set {} more time{} than it is waited for", entry.channel.id,
                                left, left == 1 ? "" : "s"),
                    overflows ? kOverflowHint : "every core that the flag reaches must wait for it once for each set",
                    {{entry.site, "set"}});
        if (!overflows) draft.severity = report::Severity::warning;
        found.push_back({std::move(draft), {entry.first_sender}});
    }
    entries_.erase(begin, end);
}

void CrossFlags::post(Pipe pipe, const machine::Round& round, SiteId site) {
    rounds_.post(order_.core(), round, order_.share(pipe, order_.last_tick(pipe)), site);
}

void CrossFlags::receive(Pipe pipe, const machine::Round& round, SiteId site) {
    const OpenRounds::Taken taken = rounds_.take(order_.core(), round);
    order_.accept(pipe, taken.published);
    if (round.channel.kind != Channel::Kind::hardware_flag) return;
    std::deque<Tick>& waits = recent_waits_[round.channel.key];
    waits.push_back(order_.step_progress(pipe));
    if (waits.size() <= kCounterLimit) return;
    // Unless this round had to follow the wait 15 before it, some schedule has all 16 in the counter at once.
    const bool is_held_back = taken.published.of(order_.core())[kProgressTrack] >= waits.front();
    waits.pop_front();
    if (is_held_back || core_.drafts().repeat(Rule::flag_overflow, report::Severity::error, taken.posted_at)) return;
    core_.add({Rule::flag_overflow,
               fmt::format("cross-core flag {} can be set 16 times before it is waited for, and its counter holds 15",
                           round.channel.id),
               kOverflowHint,
               {{taken.posted_at, "set"}, {site, "wait"}}});
}

}  // namespace ascrig::check
