#include "fuse/tiling.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

#include "support/error.h"

namespace ascrig::fuse {
namespace {

using fusion::ceil_div;
using fusion::Plan;

constexpr double kReplayedWithin = 1.25;
constexpr double kReplayedTurns = 120000;
constexpr int64_t kLongestTile = 1 << 16;
constexpr int64_t kUnbounded = 1 << 20;  // stands for every size above the last bound; no tile is as long

// A tile has 1 along the outer axes, a run of one axis, and the inner ones whole, of which one may be cut too.
class Search {
public:
    Search(const Estimator& estimator, const Schedule& schedule, const Target& target, CopyPath path, bool is_thorough,
           std::vector<Candidate>& found)
        : estimator_(estimator),
          schedule_(schedule),
          target_(target),
          path_(path),
          is_thorough_(is_thorough),
          sizes_(estimator.sizes()),
          found_(found) {}

    void run(uint32_t number) {
        const int64_t length = estimator_.longest_gather();
        int64_t earlier = -1;
        for (const int64_t most : {kLongestTile / 2, int64_t{8192}, int64_t{1024}, int64_t{16}}) {
            const int64_t piece = length == 0 ? 0 : ceil_div(length, ceil_div(length, most));
            if (piece != std::exchange(earlier, piece)) try_axes({number, 0, 1, static_cast<uint32_t>(piece), {}});
        }
    }

private:
    void try_axes(Plan plan) {
        const int rank = static_cast<int>(sizes_.size());
        const Axes fixed = schedule_.folding == Folding::whole ? schedule_.nest.reduced : 0;
        for (int axis = 0; axis < rank; ++axis) {
            if (fusion::has_axis(fixed, axis) && sizes_[axis] > kLongestTile) return;
            plan.tile[axis] = std::min(sizes_[axis], kLongestTile);
        }
        if (fixed == schedule_.nest.all_axes() && fits(plan)) price(plan);
        for (int outer = 0; outer < rank;
             plan.tile[outer] = fusion::has_axis(fixed, outer) ? plan.tile[outer] : 1, ++outer) {
            if (fusion::has_axis(fixed, outer)) continue;
            try_runs(plan, outer);
            for (int inner = rank > 4 ? rank - 2 : outer + 1; inner < rank && sizes_[outer] > 1; ++inner) {
                if (inner <= outer || fusion::has_axis(fixed, inner)) continue;
                for (int64_t run = inner == rank - 1 ? 16 : 2; run < std::min<int64_t>(sizes_[inner], 8192);
                     run *= is_thorough_ ? 2 : 8) {
                    Plan cut = plan;
                    cut.tile[inner] = even_run(inner, ceil_div(sizes_[inner], run));
                    try_runs(cut, outer);
                }
            }
        }
    }

    // The run that cuts an axis into at most so many tiles. Along the last, it starts rows on lines where it can.
    uint32_t even_run(int axis, int64_t tiles) const {
        const int64_t run = ceil_div(sizes_[axis], tiles);
        if (axis + 1 < std::ssize(sizes_)) return run;
        const auto unit =
            std::clamp<int64_t>(static_cast<int64_t>(std::bit_floor<uint64_t>(run)) / 4, schedule_.alignment, 256);
        return std::min(fusion::round_up(run, unit), sizes_[axis]);
    }

    // A transposed tensor's rows lie along an outer axis. Cut at sectors, no two tiles fetch the same one.
    uint32_t in_sectors(int axis, uint32_t run) const {
        const int64_t unit = estimator_.sector_run(axis);
        return run > unit && run < sizes_[axis] ? run - run % unit : run;
    }

    bool fits(Plan& plan) const {
        int64_t outer = 1;
        int64_t inner = 1;
        for (size_t axis = 0; axis < sizes_.size(); ++axis) {
            int64_t& tiles = (schedule_.accumulated() >> axis & 1) != 0 ? inner : outer;
            tiles = std::min(tiles * std::min(ceil_div(sizes_[axis], plan.tile[axis]), kUnbounded), kUnbounded);
        }
        const int64_t cores = plan.cores == 0 ? target_.chip->vector_cores : plan.cores;
        plan.parts = schedule_.folding == Folding::across_cores ? std::clamp<int64_t>(cores / outer, 1, inner) : 1;
        plan.cores = std::min(cores, outer * plan.parts);
        return estimator_.ub_bytes(plan) <= target_.ub_bytes();
    }

    // From the longest run that fits downwards, each evened out over the cores, until they only get slower.
    void try_runs(Plan plan, int axis) {
        const auto with_run = [&](int64_t run) {
            Plan trial = plan;
            trial.tile[axis] = run;
            return trial;
        };
        int64_t longest = 0;
        for (auto step = static_cast<int64_t>(std::bit_floor<uint64_t>(plan.tile[axis])); step > longest / 16;
             step /= 2) {
            Plan trial = with_run(longest + step);
            if (longest + step <= plan.tile[axis] && fits(trial)) longest += step;
        }
        int64_t others = 1;
        for (int other = 0; other < std::ssize(sizes_); ++other) {
            const bool is_shared =
                schedule_.folding == Folding::across_cores || !fusion::has_axis(schedule_.accumulated(), other);
            if (other != axis && is_shared)
                others = std::min(others * std::min(ceil_div(sizes_[other], plan.tile[other]), kUnbounded), kUnbounded);
        }
        const int64_t cores = target_.chip->vector_cores;
        double best = HUGE_VAL;
        int64_t earlier = 0;
        for (int64_t run = longest; run > 0; run = run * (is_thorough_ ? 7 : 4) / 10) {
            int64_t tiles = ceil_div(sizes_[axis], run);
            if (tiles * others > cores) tiles = fusion::round_up(tiles * others, cores) / others;
            Plan trial = with_run(even_run(axis, tiles));
            if (trial.tile[axis] > longest)
                trial.tile[axis] = run > schedule_.alignment ? run / schedule_.alignment * schedule_.alignment : run;
            trial.tile[axis] = in_sectors(axis, trial.tile[axis]);
            if (trial.tile[axis] == std::exchange(earlier, trial.tile[axis]) || !fits(trial)) continue;
            run = std::min<int64_t>(run, trial.tile[axis]);
            const double time = price(trial);
            if (time > best * 1.1 && time < HUGE_VAL) break;
            best = std::min(best, time);
        }
    }

    // Cores start one after another, so fewer can be faster.
    double price(Plan plan) {
        if (!estimator_.allows(plan)) return HUGE_VAL;
        if (path_ != CopyPath::any) {
            const CopyPath path = schedule_.has(Action::load_nddma)   ? CopyPath::nddma
                                  : sizes_.size() == 1                ? CopyPath::onedim
                                  : estimator_.broadcasts_in_ub(plan) ? CopyPath::ub
                                                                      : CopyPath::datacopypad;
            if (path != path_) return HUGE_VAL;
        }
        double best = HUGE_VAL;
        for (uint32_t cores = plan.cores; cores > 0; cores = cores * 2 / 3) {
            plan.cores = cores;
            if (!fits(plan) || (schedule_.folding == Folding::across_cores && plan.parts == 1)) break;
            const double time = estimator_.microseconds(plan) + target_.rates.launch.fixed_us;
            found_.push_back({plan, time});
            if (time > best * 0.999) break;
            best = time;
        }
        return best;
    }

    const Estimator& estimator_;
    const Schedule& schedule_;
    const Target& target_;
    const CopyPath path_;
    const bool is_thorough_;
    const Numbers& sizes_;
    std::vector<Candidate>& found_;
};

bool is_same_plan(const Plan& one, const Plan& other) { return std::memcmp(&one, &other, sizeof(Plan)) == 0; }

// The estimate cannot tell close candidates apart, so the best are played through, as far as `turns` go.
void rank(std::vector<Candidate>& found, const std::vector<Estimator>& estimators, const Target& target, double turns) {
    std::ranges::stable_sort(found, {}, &Candidate::microseconds);
    const auto repeats = [](const Candidate& one, const Candidate& next) { return is_same_plan(one.plan, next.plan); };
    found.erase(std::unique(found.begin(), found.end(), repeats), found.end());
    const double limit = found[0].microseconds * kReplayedWithin;
    auto end = found.begin();
    for (; end != found.end() && end->microseconds <= limit; ++end) {
        const Estimator& estimator = estimators[end->plan.schedule];
        turns -= estimator.turns(end->plan);
        if (turns < 0) break;
        end->microseconds = estimator.replayed_microseconds(end->plan) + target.rates.launch.fixed_us;
    }
    std::ranges::stable_sort(found.begin(), end, {}, &Candidate::microseconds);
}

std::vector<Candidate> search(const Program& program, const std::vector<Schedule>& schedules, const Numbers& symbols,
                              const Target& target, CopyPath path, bool is_thorough) {
    std::vector<Candidate> found;
    std::vector<Estimator> estimators;
    for (size_t number = 0; number < schedules.size(); ++number) {
        const Schedule& schedule = schedules[number];
        const Estimator& estimator = estimators.emplace_back(program, schedule, symbols, target);
        // A reduction of nothing has no tile, and so needs a total that starts as its result.
        bool reduces_nothing = false;
        for (size_t axis = 0; axis < schedule.nest.sizes.size(); ++axis)
            reduces_nothing |=
                (schedule.nest.reduced >> axis & 1) != 0 && schedule.nest.sizes[axis].evaluate(symbols) == 0;
        if (reduces_nothing && schedule.folding == Folding::whole) continue;
        Search(estimator, schedule, target, path, is_thorough, found).run(number);
    }
    if (found.empty() && path != CopyPath::any)
        throw Error("--path: that path cannot serve this expression on this chip");
    if (found.empty())
        throw Error("a nest with more live values than UB can hold is not supported", Verdict::unsupported);
    rank(found, estimators, target, kReplayedTurns / (is_thorough ? 1 : 12));
    return found;
}

bool uses(const Nest& nest, unsigned symbol) {
    const auto in_size = [&](const Size& size) { return size.uses(symbol); };
    return std::ranges::any_of(nest.sizes, in_size) || std::ranges::any_of(nest.steps, [&](const Step& step) {
               return step.length.uses(symbol) || step.gathered_stride.uses(symbol) ||
                      std::ranges::any_of(step.strides, in_size);
           });
}

// The more symbols, the fewer bounds for each.
Numbers bounds_for(size_t symbols) {
    if (symbols == 2) return {0, 16, 128, 1024, 8192, -1};
    if (symbols > 2) return {0, 256, -1};
    Numbers bounds{0};
    for (int64_t bound = 1; bound <= 1 << 18; bound *= bound < 1 << 14 ? 2 : 4) bounds.push_back(bound);
    bounds.push_back(-1);
    return bounds;
}

}  // namespace

std::vector<Candidate> list_candidates(const Program& program, const std::vector<Schedule>& schedules,
                                       const Numbers& symbols, const Target& target, CopyPath path) {
    return search(program, schedules, symbols, target, path, true);
}

TiledNest tile_nest(const Program& program, const Nest& nest, const Target& target, CopyPath path) {
    TiledNest tiled{make_schedules(nest, field_names(program.graph), target.chip->architecture), {}};
    std::vector<unsigned> used;
    for (unsigned symbol = 0; symbol < program.graph.symbols.size(); ++symbol) {
        if (uses(nest, symbol)) used.push_back(symbol);
    }
    const Numbers bounds = bounds_for(used.size());
    const bool is_thorough = used.empty() && program.graph.nodes.size() < 100 && program.nests.size() < 8;
    size_t count = 1;
    for (size_t power = 0; power < used.size(); ++power) count *= bounds.size();
    for (size_t number = 0; number < count; ++number) {
        Choice choice{Numbers(program.graph.symbols.size(), -1), {}};
        for (size_t place = used.size(), rest = number; place-- > 0; rest /= bounds.size())
            choice.bounds[used[place]] = bounds[rest % bounds.size()];
        Numbers symbols = choice.bounds;
        std::ranges::replace(symbols, -1, kUnbounded);
        choice.plan = search(program, tiled.schedules, symbols, target, path, is_thorough)[0].plan;
        // One that only the last bound tells from the next is not needed.
        if (number % bounds.size() != 0 && is_same_plan(tiled.choices.back().plan, choice.plan))
            tiled.choices.pop_back();
        tiled.choices.push_back(choice);
    }
    return tiled;
}

const Choice& choice_for(const TiledNest& nest, const Numbers& symbols) {
    return *std::ranges::find_if(nest.choices, [&](const Choice& choice) {
        return std::ranges::equal(symbols, choice.bounds,
                                  [](int64_t size, int64_t bound) { return bound < 0 || size <= bound; });
    });
}

}  // namespace ascrig::fuse
