#include "check/shared_state.h"

#include <utility>

#include "check/gm_races.h"

namespace ascrig::check {

std::shared_ptr<AllocationLog> SharedState::log_of(const machine::Allocation& allocation, uint64_t launch) {
    const std::lock_guard lock(mutex_);
    std::shared_ptr<AllocationLog>& log = logs_[allocation.serial];
    if (!log) log = std::make_shared<AllocationLog>(allocation);
    used_since_settled_.insert(allocation.serial);
    if (launch != 0) launches_[launch].allocations.insert(allocation.serial);
    return log;
}

void SharedState::note_freed(const machine::Allocation& allocation) {
    const std::lock_guard lock(mutex_);
    freed_[allocation.serial] = allocation.weak_from_this();
    if (freed_.size() > freed_at_next_look_) forget_unreachable();
}

// A host that always has work under way never settles. Every task keeps alive the allocations that it could reach.
void SharedState::forget_unreachable() {
    std::erase_if(freed_, [&](const auto& entry) {
        const auto& [serial, allocation] = entry;
        if (!allocation.expired() || logs_.at(serial)->has_conflicts()) return false;
        logs_.erase(serial);
        used_since_settled_.erase(serial);
        return true;
    });
    freed_at_next_look_ = freed_.size() + freed_.size() / 8;
}

void SharedState::add_unless_racy(uint64_t launch, std::vector<machine::Occurrence> occurrences) {
    if (occurrences.empty()) return;
    const std::lock_guard lock(mutex_);
    std::ranges::move(occurrences, std::back_inserter(launches_[launch].unless_racy));
}

void SharedState::end_launch(const machine::LaunchInfo& launch, std::vector<machine::Occurrence>& found) {
    rounds.end_launch(launch, found);
    rank_order.end_launch(launch);
    const std::lock_guard lock(mutex_);
    auto state = launches_.extract(launch.order.serial);
    if (!state) return;
    const size_t before = found.size();
    for (const uint64_t serial : state.mapped().allocations) {
        AllocationLog& log = *logs_.at(serial);
        report_conflicts(log, log.take_conflicts(launch.order.serial), found);
    }
    if (found.size() == before) std::ranges::move(state.mapped().unless_racy, std::back_inserter(found));
}

// Races between tasks wait until here: before that, which of the two would find them depends on the schedule.
void SharedState::settle(std::vector<machine::Occurrence>& found) {
    rank_order.settle();
    const std::lock_guard lock(mutex_);
    for (const uint64_t serial : std::exchange(used_since_settled_, {})) {
        AllocationLog& log = *logs_.at(serial);
        report_conflicts(log, log.take_conflicts(0), found);
        log.forget_accesses();
    }
    for (const auto& [serial, allocation] : std::exchange(freed_, {})) logs_.erase(serial);
    freed_at_next_look_ = 0;
}

}  // namespace ascrig::check
