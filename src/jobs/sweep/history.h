// The cases that a sweep has run. None is run twice, and the smallest failure is remembered.
#pragma once

#include <chrono>
#include <functional>

#include "jobs/sweep/space.h"
#include "jobs/sweep/subject.h"

namespace ascrig::jobs::sweep {

struct Budget {
    std::optional<uint64_t> cases;
    std::optional<double> seconds;
};

class History {
public:
    using Runner = std::function<Outcome(const Case&)>;

    explicit History(const Space& space) : space_(space) {}

    // Calls `search` until it returns or the budget is spent, or until a case fails if that `ends_at_failure`.
    // True if it returned.
    bool spend(const Budget& budget, const Runner& runner, bool ends_at_failure, const std::function<void()>& search) {
        runner_ = runner;
        ends_at_failure_ = ends_at_failure;
        budget_ = budget;
        start_ = Clock::now();
        earlier_ = outcomes_.size();
        try {
            search();
            return true;
        } catch (const Ended&) {
            return false;
        }
    }

    // Only within `spend`. Null for a case that is too large.
    const Outcome* run(const Case& point) {
        if (const auto known = outcomes_.find(point); known != outcomes_.end()) return &known->second;
        if (!space_.fits(point)) return nullptr;
        const size_t spent = outcomes_.size() - earlier_;
        const std::chrono::duration<double> elapsed = Clock::now() - start_;
        if (spent >= budget_.cases.value_or(SIZE_MAX) ||
            (spent > 0 && budget_.seconds && elapsed.count() >= *budget_.seconds))
            throw Ended{};
        Outcome& outcome = outcomes_.emplace(point, runner_(point)).first->second;
        for (const report::LaunchRecord& launch : outcome.report.launches)
            most_blocks_ = std::max<int64_t>(most_blocks_, launch.blocks);
        if (outcome.status != Status::failed) {
            outcome.log = {};
            return &outcome;
        }
        if (!failure_ || point.is_smaller_than(*failure_)) failure_ = point;
        if (ends_at_failure_) throw Ended{};
        return &outcome;
    }

    const Space& space() const { return space_; }
    const std::map<Case, Outcome>& outcomes() const { return outcomes_; }
    const std::optional<Case>& failure() const { return failure_; }
    int64_t most_blocks() const { return most_blocks_; }

private:
    using Clock = std::chrono::steady_clock;
    struct Ended {};

    const Space& space_;
    std::map<Case, Outcome> outcomes_;
    std::optional<Case> failure_;
    int64_t most_blocks_ = 1;

    Runner runner_;
    bool ends_at_failure_ = false;
    Budget budget_;
    Clock::time_point start_;
    size_t earlier_ = 0;
};

}  // namespace ascrig::jobs::sweep
