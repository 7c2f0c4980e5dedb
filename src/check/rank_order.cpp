#include "check/rank_order.h"

namespace ascrig::check {
namespace {

// While the host waits for not all streams. Every task then inherits what the oldest left, in order with them or not.
constexpr size_t kMostLegacies = 256;

}  // namespace

Horizon RankOrder::inherited_by(const machine::TaskOrder& order) {
    const std::lock_guard lock(mutex_);
    Horizon known = common_legacy_;
    for (const auto& [stream, legacy] : legacies_) {
        if (order.follows(stream, legacy.launch)) known.join(legacy.known);
    }
    return known;
}

Horizon RankOrder::at_start_of(const machine::LaunchInfo& launch) {
    const machine::TaskOrder& order = launch.order;
    const std::lock_guard lock(mutex_);
    const auto [entry, is_new] = running_.try_emplace(order.serial);
    Horizon& known = entry->second.at_start;
    if (!is_new) return known;
    machine::EndedTasks before = order.after;
    before.add(machine::TaskOrder::kHost, order.serial - 1);
    before.add(order.stream, order.serial - 1);
    known = inherited_by(order).with_ended(std::move(before));
    return known;
}

void RankOrder::core_ended(const machine::LaunchInfo& launch, const Horizon& known) {
    const std::lock_guard lock(mutex_);
    running_[launch.order.serial].learnt.join(known);
}

void RankOrder::end_launch(const machine::LaunchInfo& launch) {
    const std::lock_guard lock(mutex_);
    const machine::TaskOrder& order = launch.order;
    const auto running = running_.extract(order.serial);
    if (!running) return;
    legacies_[order.stream] = {order.serial, running.mapped().learnt.with_ended({0, {{order.stream, order.serial}}})};
    if (legacies_.size() <= kMostLegacies) return;
    const auto oldest =
        std::ranges::find_if(legacies_, [&](const auto& one) { return order.follows(one.first, one.second.launch); });
    if (oldest == legacies_.end()) return;
    common_legacy_.join(oldest->second.known);
    legacies_.erase(oldest);
}

void RankOrder::settle() {
    const std::lock_guard lock(mutex_);
    legacies_.clear();
    common_legacy_ = {};
}

}  // namespace ascrig::check
