#include "jobs/sweep/search.h"

#include <algorithm>
#include <bit>
#include <set>

#include "jobs/sweep/line.h"

namespace ascrig::jobs::sweep {
namespace {

constexpr size_t kDrawsAfterLine = 40;
constexpr size_t kGlance = 10;
constexpr size_t kMostWithoutRun = 400;
constexpr int64_t kCheapValue = 32768;
constexpr size_t kMostListed = 100000;
constexpr size_t kShrinkingAllowance = 40;

class Explorer {
public:
    Explorer(History& history, int64_t cores, uint64_t seed)
        : history_(history), space_(history.space()), cores_(cores), state_(seed) {}

    void explore() {
        for (size_t types = 0; types < space_.combinations(); ++types) history_.run(space_.first(types));
        if (size_count() == 0) return;
        for (size_t size = 0; size < size_count(); ++size) line_through(space_.first(0), size).run(0);
        draw_cases(kDrawsAfterLine);
        // A glance at each size first, since slow cases may leave no time to finish even one line.
        for (size_t size = 0; size_count() > 1 && size < size_count(); ++size) {
            walk(size % space_.combinations(), size, true, kGlance);
            draw_cases(kGlance);
        }
        const size_t lines = size_count() * space_.combinations();
        const size_t allowance = std::clamp<size_t>(400 / lines, 40, 150);
        for (size_t line = 0, idle = 0; idle < lines; ++line) {
            const size_t before = history_.outcomes().size();
            if (before >= kMostWithoutRun && accepted(std::nullopt).empty()) return;
            // One line after another differs in both its size and its types.
            const size_t size = line % size_count();
            walk((size + line / size_count()) % space_.combinations(), size, line < lines, allowance);
            draw_cases(kDrawsAfterLine);
            idle = history_.outcomes().size() == before ? idle + 1 : 0;
        }
        for (size_t types = 0; types < space_.combinations(); ++types) list_rest(space_.first(types), 0);
    }

private:
    struct Learned {
        Sizes units;
        Sizes boundaries;
    };

    size_t size_count() const { return space_.names().size(); }
    Line line_through(const Case& point, size_t size) const { return {history_, point, size, cores_}; }

    // A linear congruence, whose draws are the same on every host.
    int64_t below(size_t count) {
        state_ = state_ * 6364136223846793005 + 1442695040888963407;
        return static_cast<int64_t>((state_ >> 23) % count);
    }
    int64_t one_of(const Sizes& values) { return values[below(values.size())]; }

    // From 1 to `most`, with each number of bits as likely.
    int64_t of_any_scale(int64_t most) {
        const int64_t least = int64_t{1} << below(std::bit_width<uint64_t>(std::max<int64_t>(most, 1)));
        return least + below(std::clamp<int64_t>(most - least + 1, 1, least));
    }

    std::vector<const Case*> accepted(std::optional<size_t> types) const {
        std::vector<const Case*> cases;
        for (const auto& [point, outcome] : history_.outcomes()) {
            if (outcome.status == Status::passed && !outcome.report.launches.empty() &&
                point.types == types.value_or(point.types))
                cases.push_back(&point);
        }
        return cases;
    }

    // At first through the smallest case that has run; then through others, and from anywhere along the line.
    void walk(size_t types, size_t size, bool is_first, size_t allowance) {
        const std::vector<const Case*> cases = accepted(types);
        Case base = space_.first(types);
        if (!cases.empty()) {
            base = is_first ? **std::ranges::min_element(cases, {}, [](const Case* one) { return one->weight(); })
                            : *cases[below(cases.size())];
        }
        Line line = line_through(base, size);
        line.climb();
        line.find_regimes(is_first ? 1 : of_any_scale(line.top()), allowance);
        line.run_each(line.multiples(), allowance);
        line.run_each(is_first ? line.common_edges() : line.each_count(), allowance);
        Learned& learned = learned_[{types, size}];
        learned.units.insert(learned.units.end(), line.units().begin(), line.units().end());
        learned.boundaries.insert(learned.boundaries.end(), line.boundaries().begin(), line.boundaries().end());
    }

    int64_t draw_value(const Case& point, size_t size) {
        const Line line = line_through(point, size);
        const Learned& learned = learned_[{point.types, size}];
        const int64_t kind = below(8);
        // The largest cases take most of the time, and the lines have some already.
        const int64_t most = below(4) == 0 || line.top() < kCheapValue ? line.top() : line.top() / 8;
        int64_t value = of_any_scale(most);
        if (kind < 2) {
            value = one_of(line.common_edges());
        } else if (kind == 2 && !learned.boundaries.empty()) {
            value = one_of(learned.boundaries) + below(2);
        } else if (kind < 6) {
            const int64_t unit = learned.units.empty() ? int64_t{8} << below(6) : one_of(learned.units);
            const int64_t tiles = of_any_scale(most / unit);
            value = tiles * unit + one_of({0, 0, 1, -1, int64_t{8} << below(3), below(unit)});
        }
        const Domain& domain = space_.domain(size);
        return std::min(domain.at_least(value).value_or(line.top()), line.top());
    }

    // Half of them change one size of a case that ran, since an operator may refuse nearly all that is drawn afresh.
    void draw_cases(size_t count) {
        for (size_t draw = 0; draw < count; ++draw) {
            Case point = space_.first(below(space_.combinations()));
            const std::vector<const Case*> cases = accepted(point.types);
            const bool is_afresh = cases.empty() || below(2) == 0;
            if (!is_afresh) point = *cases[below(cases.size())];
            const size_t start = below(size_count());
            for (size_t step = 0; step < (is_afresh ? size_count() : 1); ++step) {
                const size_t size = (start + step) % size_count();
                point.sizes[size] = draw_value(point, size);
            }
            history_.run(point);
        }
    }

    // Draws that find nothing new mean that few cases are left.
    void list_rest(Case point, size_t size) {
        if (size == size_count()) return static_cast<void>(history_.run(point));
        const Domain& domain = space_.domain(size);
        const int64_t top = space_.top(point, size);
        for (std::optional<int64_t> value = domain.lowest(); value && *value <= top && listed_++ < kMostListed;
             value = domain.at_least(*value + 1)) {
            point.sizes[size] = *value;
            list_rest(point, size + 1);
        }
    }

    History& history_;
    const Space& space_;
    int64_t cores_;
    uint64_t state_;
    std::map<std::pair<size_t, size_t>, Learned> learned_;  // by types and size
    size_t listed_ = 0;
};

// Failures come and go along a line, so bisection alone would stop at the nearest edge. The likely values below the
// failure are run first, in rising order, which also keeps those that fail few: a hang is costly.
void shrink_size(History& history, const Case& failure, size_t size, int64_t cores) {
    Line line(history, failure, size, cores);
    line.lower_top(failure.sizes[size]);
    for (int64_t power = 1; power < line.top(); power *= 2) line.run_each({power, power + 1});
    line.find_regimes(1, kShrinkingAllowance);
    Sizes likely = line.multiples();
    likely.resize(std::min(likely.size(), kShrinkingAllowance));
    // A fault of the tail alone needs only the same remainder.
    for (const int64_t unit : line.units()) {
        for (const int64_t tiles : {0, 1, 2}) likely.push_back(tiles * unit + line.top() % unit);
    }
    likely.insert(likely.end(), {0, line.top() % 32, line.top() % 256});
    std::ranges::sort(likely);
    line.run_each(likely);
    line.close_in();
}

// Where only the number of elements counts, no size can fall alone: one has to take over another's share.
void move_shares(History& history, const Case& failure) {
    const Space& space = history.space();
    for (size_t from = 0; from < failure.sizes.size(); ++from) {
        for (size_t to = from + 1; to < failure.sizes.size(); ++to) {
            if (failure.sizes[from] <= 1 || space.domain(from).at_least(1) != 1 ||
                failure.sizes[to] > kLargestSize / failure.sizes[from])
                continue;
            const int64_t product = failure.sizes[from] * failure.sizes[to];
            if (space.domain(to).at_least(product) == product) history.run(failure.with(from, 1).with(to, product));
        }
    }
}

}  // namespace

void explore(History& history, int64_t cores, uint64_t seed) { Explorer(history, cores, seed).explore(); }

void shrink(History& history, int64_t cores) {
    const auto smallest = [&] { return history.failure().value_or(Case{}); };
    std::set<std::pair<size_t, Case>> searched;  // lines, each by its size and its case with that at 0
    for (Case before; before != smallest();) {
        before = smallest();
        // Most sizes do not matter to a fault, and the cases after this are cheaper without them.
        for (size_t size = 0; size < before.sizes.size(); ++size) {
            const int64_t least = history.space().first(0).sizes[size];
            if (least < before.sizes[size]) history.run(smallest().with(size, least));
        }
        move_shares(history, smallest());
        for (size_t size = 0; size < before.sizes.size(); ++size) {
            if (searched.emplace(size, smallest().with(size, 0)).second) shrink_size(history, smallest(), size, cores);
        }
    }
}

}  // namespace ascrig::jobs::sweep
