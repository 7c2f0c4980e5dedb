// The bytes that one line of a kernel has touched, each with the tick of its latest access.
#pragma once

#include <array>
#include <map>
#include <span>
#include <vector>

#include "check/clock.h"
#include "check/strips.h"

namespace ascrig::check {

// A loop's accesses form a few series, which take no more room as it goes on and are compared without being spelled
// out. What has no such shape ends up in a sorted map of intervals, whose size follows the data.
class AccessSet {
public:
    struct Series {
        Pattern pattern;
        Tick first_tick;
        Tick tick_step;

        Tick last_tick() const { return first_tick + (pattern.repeats - 1) * tick_step; }
    };

    // Ticks never fall.
    [[gnu::always_inline]] void add(const Strip& strip, Tick tick) {
        newest_ = strip.hull();
        hull_.include(newest_);
        tick_before_newest_ = last_tick_;
        last_tick_ = tick;
        Pattern& open = open_.pattern;
        if (open.repeats != 0 && strip.has_shape_of(open.strip)) {
            const int64_t offset = strip.begin - open.strip.begin;
            if (open.repeats == 1 && offset == 0) {
                open_.first_tick = tick;
                return;
            }
            if (open.repeats == 1) {
                open.shift = offset;
                open_.tick_step = tick - open_.first_tick;
            }
            if (offset == open.repeats * open.shift && tick == open_.last_tick() + open_.tick_step) {
                ++open.repeats;
                return;
            }
        }
        start({{strip}, tick, 0});
    }

    // As `add` of each strip, `periods` times over, each time further on by its shift.
    struct Moving {
        Strip strip;
        int64_t shift;
    };
    void add_periods(std::span<const Moving> strips, int64_t periods, Tick tick);

    // Takes over a set whose ticks are all later.
    void absorb(AccessSet& later);

    // False only if first_after would find nothing in `range`. Mostly only the newest access is still under way.
    bool may_have_after(Tick known, Range range) const {
        return last_tick_ > known && (tick_before_newest_ > known ? hull_ : newest_).overlaps(range);
    }
    // The lowest byte of the query whose latest access has a tick above `known`, or kNowhere.
    Address first_after(Tick known, const Strip& query);
    Address first_after(Tick known, const Pattern& query);

    // In the order of their ticks, as far as they overlap.
    template <class Visit>
    void for_each_series(Visit&& visit) const {
        for (const auto& [end, interval] : intervals_)
            visit(Series{{Strip::of({interval.begin, end})}, interval.tick, 0});
        for (const Series& series : backlog_) visit(series);
        for (unsigned index = 0; index < recent_count_; ++index) visit(recent_[index]);
        if (open_.pattern.repeats != 0) visit(open_);
    }

    size_t series_count() const { return intervals_.size() + backlog_.size() + recent_count_ + 1; }
    Range hull() const { return hull_; }
    Tick last_tick() const { return last_tick_; }
    bool empty() const { return last_tick_ == 0; }

private:
    struct Interval {
        Address begin;
        Tick tick;
    };

    void start(const Series& series);
    void retire(const Series& series);
    void spell_out(const Series& series);
    void spell_out_backlog();
    void assign(Range range, Tick tick);
    Address search_series(Series& series, Tick known, const Strip& query);
    Address search_intervals(Tick known, const Strip& query) const;

    Range hull_;
    Tick last_tick_ = 0;
    Range newest_;
    Tick tick_before_newest_ = 0;
    Series open_{{{}, 0}, 0, 0};  // it has no repeats while there is none
    unsigned recent_count_ = 0;
    std::array<Series, 4> recent_;  // oldest first; a series that comes again replaces itself here

    Range old_hull_;  // of the two below
    Tick old_last_tick_ = 0;
    std::vector<Series> backlog_;            // spelled out only when a query could meet it
    std::map<Address, Interval> intervals_;  // by their ends
};

}  // namespace ascrig::check
