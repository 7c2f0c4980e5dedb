#include "jobs/sweep/line.h"

#include <algorithm>
#include <set>

namespace ascrig::jobs::sweep {
namespace {

constexpr int64_t kAlignment = 32;  // of elements: whole 32-byte blocks in any type
constexpr size_t kFollowedSteps = 3;
constexpr size_t kMostUnits = 12;

void add_once(Sizes& values, int64_t value) {
    if (std::ranges::count(values, value) == 0) values.push_back(value);
}

auto part_of_tiling(const std::string& name) {
    return [name](const Outcome& outcome) -> std::optional<int64_t> {
        if (outcome.tiling.empty()) return std::nullopt;
        const auto found = outcome.tiling.find(name);
        return found == outcome.tiling.end() ? -1 : found->second;
    };
}

}  // namespace

Line::Line(History& history, Case base, size_t size, int64_t cores)
    : history_(history),
      base_(std::move(base)),
      size_(size),
      cores_(cores),
      domain_(history.space().domain(size)),
      top_(history.space().top(base_, size)) {}

const Outcome* Line::run(int64_t value) {
    const std::optional<int64_t> taken = domain_.at_least(value);
    if (!taken || *taken > top_) return nullptr;
    const Outcome* outcome = history_.run(base_.with(size_, *taken));
    if (outcome != nullptr && outcome->status == Status::failed) top_ = *taken;
    return outcome;
}

void Line::run_each(const Sizes& values, size_t allowance) {
    const size_t before = history_.outcomes().size();
    for (const int64_t value : values) {
        if (history_.outcomes().size() - before < allowance) run(value);
    }
}

void Line::climb() {
    for (int64_t value = 1; value < top_; value *= 2) run(value);
    run(top_);
}

std::map<int64_t, const Outcome*> Line::known() const {
    std::map<int64_t, const Outcome*> known;
    Case on_line = base_;
    for (const auto& [point, outcome] : history_.outcomes()) {
        const int64_t value = on_line.sizes[size_] = point.sizes[size_];
        if (point == on_line && value <= top_) known[value] = &outcome;
    }
    return known;
}

// The pairs of neighbours among the known values between which the trait changes.
std::vector<Line::Step> Line::steps_of(const Trait& trait, int64_t from) const {
    std::vector<Step> steps;
    std::optional<int64_t> before;
    int64_t before_at = 0;
    for (const auto& [value, outcome] : known()) {
        const std::optional<int64_t> now = trait(*outcome);
        if (value < from || !now) continue;
        if (before && before != now) steps.emplace_back(before_at, value);
        before = now;
        before_at = value;
    }
    return steps;
}

// The last value before the step's first change, or before its last. Changes tend to lie at round numbers, so it
// halves among the multiples of coarse grains first, and after each grain tries the neighbours of what is left.
int64_t Line::bisect(const Trait& trait, Step step, bool seeks_first) {
    int64_t& low = step.first;
    int64_t& high = step.second;
    const std::optional<int64_t> kept = trait(*known().at(seeks_first ? low : high));
    const auto narrow = [&](std::optional<int64_t> value) {
        if (!value || *value <= low || *value >= high) return false;
        const Outcome* outcome = run(*value);
        const std::optional<int64_t> found = outcome == nullptr ? std::nullopt : trait(*outcome);
        if (found) ((found == kept) == seeks_first ? low : high) = *value;
        return found.has_value();
    };
    Sizes grains = units_;
    if (grains.empty()) grains = boundaries_;
    std::erase_if(grains, [&](int64_t unit) { return unit <= kAlignment || unit > high; });
    grains.resize(std::min<size_t>(grains.size(), 2));
    grains.insert(grains.end(), {kAlignment, 1});
    std::ranges::sort(grains, std::greater{});
    for (const int64_t grain : grains) {
        narrow(domain_.at_least(low + 1));
        narrow(domain_.at_most(high - 1));
        for (bool has_moved = true; has_moved;) {
            const int64_t middle = ((low + high) / 2 + grain / 2) / grain * grain;
            has_moved = narrow(domain_.at_least(middle)) || narrow(domain_.at_most(middle));
        }
    }
    return low;
}

void Line::note_boundary(int64_t value) {
    add_once(boundaries_, value);
    run_each({value - 1, value + 2});
}

// One that is met again moves to the front.
void Line::note_unit(int64_t unit) {
    if (unit <= 2 || unit >= top_) return;
    const auto known = std::ranges::find(units_, unit);
    if (known != units_.end()) {
        std::rotate(units_.begin(), known, known + 1);
    } else if (units_.size() < kMostUnits) {
        units_.push_back(unit);
    }
}

// The first few changes give the period, if there is one. The last is where a count reaches its cap.
void Line::follow(const Trait& trait, int64_t from) {
    Sizes found;
    while (found.size() < kFollowedSteps) {
        const std::vector<Step> steps = steps_of(trait, found.empty() ? from : found.back() + 1);
        if (steps.empty()) return;
        const int64_t boundary = bisect(trait, steps.front(), true);
        // A count of tiles changes after a multiple of their length, or just before one.
        const int64_t period = boundary - (found.empty() ? 0 : found.back());
        if (!found.empty() && period > 0 && (boundary + 1) % period <= 1) note_unit(period);
        found.push_back(boundary);
        note_boundary(boundary);
    }
    const std::vector<Step> steps = steps_of(trait, found.back() + 1);
    if (!steps.empty() && steps.back().second < top_) note_boundary(bisect(trait, steps.back(), false));
}

// A number of the tiling that stays as the size doubles may be a tile's length.
void Line::note_constants() {
    const Tiling* last = nullptr;
    int64_t last_at = 0;
    for (const auto& [value, outcome] : known()) {
        if (outcome->tiling.empty()) continue;
        last = &outcome->tiling;
        last_at = value;
    }
    if (last == nullptr) return;
    for (const auto& [name, number] : *last) {
        if (number >= 2 * kAlignment && steps_of(part_of_tiling(name), last_at / 4).empty()) note_unit(number);
    }
}

void Line::find_regimes(int64_t from, size_t allowance) {
    const size_t before = history_.outcomes().size();
    std::set<std::string> names;
    for (const auto& [value, outcome] : known()) {
        for (const auto& [name, number] : outcome->tiling) names.insert(name);
    }
    // What changes seldom, as a tiling key does, matters most.
    std::multimap<size_t, Trait> traits;
    for (const std::string& name : names) {
        const size_t steps = steps_of(part_of_tiling(name), from).size();
        if (steps != 0) traits.emplace(steps, part_of_tiling(name));
    }
    const Trait is_refused = [](const Outcome& outcome) { return outcome.status == Status::refused ? 1 : 0; };
    traits.emplace(steps_of(is_refused, from).size(), is_refused);
    note_constants();
    for (const auto& [steps, trait] : traits) {
        if (history_.outcomes().size() - before < allowance) follow(trait, from);
    }
}

void Line::close_in() {
    const Trait has_failed = [](const Outcome& outcome) -> std::optional<int64_t> {
        if (outcome.status == Status::refused || outcome.status == Status::skipped) return std::nullopt;
        return outcome.status == Status::failed ? 1 : 0;
    };
    const std::vector<Step> steps = steps_of(has_failed, 0);
    if (!steps.empty()) bisect(has_failed, steps.back(), true);
}

Sizes Line::multiples() const {
    Sizes counts{history_.most_blocks(), cores_, 1, 2, 3};
    for (const int64_t cores : {history_.most_blocks(), cores_})
        counts.insert(counts.end(), {cores + 1, cores - 1, 2 * cores});
    counts.insert(counts.end(), {15, 16, 255, 256, 3 * cores_, 16 * cores_, 256 * cores_});
    Sizes values;
    for (const int64_t count : counts) {
        for (const int64_t unit : units_) {
            for (const int64_t offset : {1, 0, -1}) {
                if (count * unit + offset <= top_) add_once(values, count * unit + offset);
            }
        }
    }
    return values;
}

Sizes Line::each_count() const {
    Sizes values;
    for (int64_t count = 1; !units_.empty() && count <= 2 * history_.most_blocks(); ++count)
        values.push_back(count * units_[0] - count % 2);
    return values;
}

Sizes Line::common_edges() const {
    std::set<int64_t> values{0, top_};
    const auto add_around = [&](int64_t value) { values.insert({value - 1, value, value + 1}); };
    // Blocks of 32 bytes and repeats of 256, and the counts that 4, 8, 12 and 16 bits hold.
    for (const int64_t power : {2, 4, 8, 16, 32, 64, 128, 256, 4096, 32768, 65536}) add_around(power);
    for (const int64_t lanes : {8, 16, 64, 128}) values.insert({255 * lanes, 255 * lanes + 1, 256 * lanes});
    for (const int64_t cores : {cores_ / 2, cores_, 2 * cores_}) add_around(cores);
    return {values.begin(), values.upper_bound(top_)};
}

}  // namespace ascrig::jobs::sweep
