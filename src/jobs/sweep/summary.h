// What a sweep has to tell, as text and as JSON.
#pragma once

#include "jobs/sweep/history.h"

namespace ascrig::jobs::sweep {

struct Failure {
    Case first;
    Case smallest;
    bool is_shrunk = false;  // shrinking came to its end
    std::string command{};
    std::string kept_command{};
};

struct Summary {
    const History& history;
    uint64_t seed = 0;
    bool is_compared = false;
    double seconds = 0;
    std::optional<Failure> failure{};

    // The counts, how far the sizes went, and the failure.
    std::string text() const;
    // Why the sweep cannot pass though no case failed, or nothing.
    std::string lack() const;
    // Each warning of the cases that passed, once.
    std::vector<report::Finding> warnings() const;
};

// A run's report, with a member "sweep" if there is a summary.
std::string to_json(const report::Report& report, const Summary* summary);

}  // namespace ascrig::jobs::sweep
