#include "check/rank_order.h"

namespace ascrig::check {

Horizon RankOrder::inherited_by(const machine::TaskOrder& order) {
    const std::lock_guard lock(mutex_);
    Horizon known;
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
    known = inherited_by(order)
                .with_ended(machine::TaskOrder::kHost, order.serial - 1)
                .with_ended(order.stream, order.serial - 1);
    for (const auto& [stream, serial] : order.after.by_stream()) known = known.with_ended(stream, serial);
    return known;
}

void RankOrder::core_ended(const machine::LaunchInfo& launch, const Horizon& known) {
    const std::lock_guard lock(mutex_);
    running_[launch.order.serial].learnt.join(known);
}

void RankOrder::end_launch(const machine::LaunchInfo& launch) {
    const std::lock_guard lock(mutex_);
    const auto running = running_.extract(launch.order.serial);
    if (!running) return;
    legacies_[launch.order.stream] = {launch.order.serial,
                                      running.mapped().learnt.with_ended(launch.order.stream, launch.order.serial)};
}

void RankOrder::settle() {
    const std::lock_guard lock(mutex_);
    legacies_.clear();
}

}  // namespace ascrig::check
