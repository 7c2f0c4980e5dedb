// The cases that differ in one size alone. Along them a tiling has regimes, and tiles have a length: its "units".
#pragma once

#include "jobs/sweep/history.h"

namespace ascrig::jobs::sweep {

class Line {
public:
    // `cores` is the chip's number of vector cores.
    Line(History& history, Case base, size_t size, int64_t cores);

    // No value above it is run. It falls to each value that fails.
    int64_t top() const { return top_; }
    void lower_top(int64_t top) { top_ = std::min(top_, top); }

    // Runs the value, or the next one that the size may take. Null if there is none.
    const Outcome* run(int64_t value);
    // Stops after so many cases that are new.
    void run_each(const Sizes& values, size_t allowance = SIZE_MAX);

    // The powers of two, between which the regimes are then sought.
    void climb();
    // Bisects for where the tiling changes above `from`, and runs both sides.
    void find_regimes(int64_t from, size_t allowance);
    // Bisects between the top, which has failed, and the nearest value below it that was run.
    void close_in();

    const Sizes& units() const { return units_; }
    const Sizes& boundaries() const { return boundaries_; }  // the last value of each regime

    // Values at which the number of tiles meets a limit, the likeliest to fail first.
    Sizes multiples() const;
    // One for each number of tiles, up to twice the cores.
    Sizes each_count() const;
    // Values that are edges for any operator, in rising order.
    Sizes common_edges() const;

private:
    // Something about a case that may change along the line; none if the case does not tell.
    using Trait = std::function<std::optional<int64_t>(const Outcome&)>;
    using Step = std::pair<int64_t, int64_t>;

    std::map<int64_t, const Outcome*> known() const;
    std::vector<Step> steps_of(const Trait& trait, int64_t from) const;
    int64_t bisect(const Trait& trait, Step step, bool seeks_first);
    void follow(const Trait& trait, int64_t from);
    void note_boundary(int64_t value);
    void note_unit(int64_t unit);
    void note_constants();

    History& history_;
    Case base_;
    size_t size_;
    int64_t cores_;
    const Domain& domain_;
    int64_t top_;
    Sizes units_;
    Sizes boundaries_;
};

}  // namespace ascrig::jobs::sweep
