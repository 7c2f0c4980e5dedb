#include "check/access_set.h"

#include <span>

namespace ascrig::check {
namespace {

// Comparing a query with more strips than this, one by one, could make a loop quadratic.
constexpr int64_t kMostStripsSearched = 16;
constexpr int64_t kLeastBacklogBytes = 16 << 10;
constexpr int64_t kDataPerBacklogByte = 16;

bool is_same_place(const Pattern& first, const Pattern& second) {
    return first.strip.begin == second.strip.begin && first.strip.has_shape_of(second.strip) &&
           first.repeats == second.repeats && first.shift == second.shift;
}

// The repeats whose ticks are above `known`. There is at least one.
Pattern part_after(const AccessSet::Series& series, Tick known) {
    if (series.first_tick > known) return series.pattern;
    const auto skipped = static_cast<int64_t>((known - series.first_tick) / series.tick_step) + 1;
    return {series.pattern.at(skipped), series.pattern.repeats - skipped, series.pattern.shift};
}

}  // namespace

void AccessSet::start(const Series& series) {
    if (open_.pattern.repeats != 0) {
        unsigned leaving = 0;
        while (leaving < recent_count_ && !is_same_place(recent_[leaving].pattern, open_.pattern)) ++leaving;
        if (leaving == recent_.size()) retire(recent_[leaving = 0]);
        if (leaving == recent_count_) ++recent_count_;
        for (; leaving + 1 < recent_count_; ++leaving) recent_[leaving] = recent_[leaving + 1];
        recent_[leaving] = open_;
    }
    open_ = series;
}

void AccessSet::retire(const Series& series) {
    if (series.pattern.repeats == 0) return;
    backlog_.push_back(series);
    old_hull_.include(series.pattern.hull());
    old_last_tick_ = std::max(old_last_tick_, series.last_tick());
    const int64_t room = std::max(kLeastBacklogBytes, (old_hull_.end - old_hull_.begin) / kDataPerBacklogByte);
    if (std::ssize(backlog_) * static_cast<int64_t>(sizeof(Series)) > room) spell_out_backlog();
}

void AccessSet::add_periods(std::span<const Moving> strips, int64_t periods, Tick tick) {
    const Moving& first = strips.front();
    const auto count = static_cast<int64_t>(strips.size());
    const int64_t step = first.shift / count;
    bool is_one_series = step != 0 && step * count == first.shift && periods * count > 2;
    for (int64_t at = 0; at < count; ++at) {
        is_one_series &= strips[at].shift == first.shift && strips[at].strip.has_shape_of(first.strip) &&
                         strips[at].strip.begin == first.strip.begin + at * step;
    }
    if (is_one_series) {
        const int64_t before_last = periods * count - 1;
        hull_.include(first.strip.hull());
        last_tick_ = tick;
        start({{first.strip, before_last, step}, tick, 0});
        return add(first.strip.moved(before_last * step), tick);
    }
    for (int64_t period = 0; period < periods; ++period) {
        for (const Moving& one : strips) add(one.strip.moved(period * one.shift), tick);
    }
}

void AccessSet::absorb(AccessSet& later) {
    if (empty()) {
        *this = std::move(later);
    } else {
        later.for_each_series([&](const Series& series) {
            const bool extends = series.pattern.repeats == 1 && series.first_tick >= last_tick_;
            if (extends) return add(series.pattern.strip, series.first_tick);
            hull_.include(series.pattern.hull());
            tick_before_newest_ = last_tick_ = std::max(last_tick_, series.last_tick());
            start(series);
        });
    }
    later = {};
}

void AccessSet::spell_out(const Series& series) {
    old_hull_.include(series.pattern.hull());
    old_last_tick_ = std::max(old_last_tick_, series.last_tick());
    for (int64_t repeat = 0; repeat < series.pattern.repeats; ++repeat) {
        const Strip strip = series.pattern.at(repeat);
        for (int64_t index = 0; index < strip.count; ++index) {
            const Address begin = strip.begin + index * strip.stride;
            assign({begin, begin + strip.run}, series.first_tick + repeat * series.tick_step);
        }
    }
}

void AccessSet::spell_out_backlog() {
    for (const Series& series : backlog_) spell_out(series);
    backlog_.clear();
}

// Series are not always spelled out in order, so a byte keeps the later of its two ticks.
void AccessSet::assign(Range range, Tick tick) {
    auto next = intervals_.upper_bound(range.begin);
    while (range.begin < range.end) {
        const Address gap_end = next == intervals_.end() ? range.end : std::min(range.end, next->second.begin);
        if (range.begin < gap_end) {
            intervals_.emplace_hint(next, gap_end, Interval{range.begin, tick});
            range.begin = gap_end;
            continue;
        }
        Interval& old = next->second;
        const Address end = std::min(range.end, next->first);
        if (old.tick < tick) {
            if (old.begin < range.begin) intervals_.emplace_hint(next, range.begin, old);
            if (end < next->first) {
                intervals_.emplace_hint(next, end, Interval{range.begin, tick});
                old.begin = end;
            } else {
                old = {range.begin, tick};
            }
        }
        range.begin = end;
        ++next;
    }
}

Address AccessSet::search_intervals(Tick known, const Strip& query) const {
    for (Range run = query.next_run(query.begin); run.begin != kNowhere;) {
        auto next = intervals_.upper_bound(run.begin);
        for (; next != intervals_.end() && next->second.begin < run.end; ++next) {
            if (next->second.tick > known) return std::max(run.begin, next->second.begin);
        }
        if (next == intervals_.end() && (intervals_.empty() || intervals_.rbegin()->first <= run.end)) break;
        run = query.next_run(run.end);
    }
    return kNowhere;
}

// A series that is too long to search is spelled out, and so left to search_intervals.
Address AccessSet::search_series(Series& series, Tick known, const Strip& query) {
    if (series.pattern.repeats == 0 || series.last_tick() <= known) return kNowhere;
    // Mostly only the newest repeat is still under way.
    if (series.pattern.repeats == 1 || series.last_tick() - series.tick_step <= known) {
        const Strip newest = series.pattern.at(series.pattern.repeats - 1);
        return newest.hull().overlaps(query.hull()) ? first_common_byte(newest, query) : kNowhere;
    }
    if (!series.pattern.hull().overlaps(query.hull())) return kNowhere;
    const Pattern part = part_after(series, known).simplified();
    if (are_plainly_apart(part, {query})) return kNowhere;
    Address lowest = kNowhere;
    if (part.repeats > kMostStripsSearched) {
        spell_out(series);
        series.pattern.repeats = 0;
        return lowest;
    }
    for (int64_t index = 0; index < part.repeats; ++index)
        lowest = std::min(lowest, first_common_byte(part.at(index), query));
    return lowest;
}

Address AccessSet::first_after(Tick known, const Strip& query) {
    Address lowest = search_series(open_, known, query);
    for (Series& series : std::span(recent_.data(), recent_count_)) {
        lowest = std::min(lowest, search_series(series, known, query));
    }
    if (old_last_tick_ <= known || !old_hull_.overlaps(query.hull())) return lowest;
    spell_out_backlog();
    return std::min(lowest, search_intervals(known, query));
}

Address AccessSet::first_after(Tick known, const Pattern& query) {
    if (last_tick_ <= known || !hull_.overlaps(query.hull())) return kNowhere;
    const Pattern simple = query.simplified();
    const auto is_apart = [&](const Series& series) {
        return series.pattern.repeats == 0 || series.last_tick() <= known ||
               are_plainly_apart(series.pattern.simplified(), simple);
    };
    const bool old_is_apart = old_last_tick_ <= known || !old_hull_.overlaps(simple.hull()) ||
                              (intervals_.empty() && std::ssize(backlog_) <= 4 * kMostStripsSearched &&
                               std::ranges::all_of(backlog_, is_apart));
    if (old_is_apart && is_apart(open_) && std::all_of(recent_.begin(), recent_.begin() + recent_count_, is_apart)) {
        return kNowhere;
    }
    Address lowest = kNowhere;
    for (int64_t index = 0; index < simple.repeats && simple.at(index).begin < lowest; ++index) {
        lowest = std::min(lowest, first_after(known, simple.at(index)));
    }
    return lowest;
}

}  // namespace ascrig::check
