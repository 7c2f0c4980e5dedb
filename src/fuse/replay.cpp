// Plays a plan's tiles through the pipeline of ops/fusion/pipeline.h, with the prices of estimate.cpp. As in the timing
// model, L2 and HBM serve copies in the order in which they start.
#include <queue>
#include <utility>

#include "fuse/estimate.h"

namespace ascrig::fuse {
namespace {

using fusion::has_axis;

constexpr Axes kReshaped = 1U << fusion::kMaxRank;

struct Turn {
    const Section* section;
    const std::vector<Work>* prices;
    Axes moved;
    Axes stale;
};

// A core's tiles, as ops/fusion/tiles.h walks them.
class Walk {
public:
    Walk(const Schedule& schedule, const Numbers& sizes, const fusion::Plan& plan, const Estimator::Prices& prices)
        : schedule_(schedule), sizes_(sizes), plan_(plan), prices_(prices) {
        for (size_t axis = 0; axis < sizes.size(); ++axis) {
            counts_[axis] = fusion::ceil_div(sizes[axis], plan.tile[axis]);
            ((schedule.accumulated() >> axis & 1) != 0 ? inner_ : outer_) *= counts_[axis];
        }
    }

    std::vector<Turn> turns_of(int64_t core) {
        std::vector<Turn> turns;
        const bool is_shared = plan_.parts > 1;
        const int64_t part = is_shared ? core / outer_ : 0;
        const int64_t first = is_shared ? core % outer_ : fusion::share(outer_, core, plan_.cores);
        const int64_t end = is_shared ? first + 1 : fusion::share(outer_, core + 1, plan_.cores);
        for (int64_t tile = first; tile < end; ++tile) {
            move_to(tile, ~schedule_.accumulated(), tile == first);
            for (const Section& section : schedule_.sections) {
                const auto add = [&](Axes tails) {
                    turns.push_back({&section, &prices_.at({&section, tails}), moved_, stale_});
                };
                if (!section.is_inner && part == 0) add(tails_ & ~schedule_.accumulated());
                const int64_t start = fusion::share(inner_, part, plan_.parts);
                for (int64_t at = start; section.is_inner && at < fusion::share(inner_, part + 1, plan_.parts); ++at) {
                    move_to(at, schedule_.accumulated(), at == start);
                    add(tails_);
                }
            }
        }
        return turns;
    }

private:
    void move_to(int64_t number, Axes axes, bool is_fresh) {
        const Axes tails = tails_;
        stale_ = std::exchange(moved_, 0);
        for (int axis = static_cast<int>(sizes_.size()); axis-- > 0;) {
            if (!has_axis(axes, axis)) continue;
            const int64_t place = number % counts_[axis];
            number /= counts_[axis];
            if (std::exchange(places_[axis], place) != place) moved_ |= 1U << axis;
            tails_ = (tails_ & ~(1U << axis)) | ((place + 1) * plan_.tile[axis] > sizes_[axis] ? 1U << axis : 0);
        }
        if (is_fresh || tails != tails_) moved_ |= kReshaped;
        stale_ |= moved_;
    }

    const Schedule& schedule_;
    const Numbers& sizes_;
    const fusion::Plan& plan_;
    const Estimator::Prices& prices_;
    int64_t counts_[fusion::kMaxRank] = {};
    int64_t places_[fusion::kMaxRank] = {};
    int64_t outer_ = 1;
    int64_t inner_ = 1;
    Axes tails_ = 0;
    Axes moved_ = 0;
    Axes stale_ = 0;
};

// MTE2 or MTE3.
struct Mover {
    size_t turn = 0;
    size_t instruction = 0;
    bool is_waiting = false;  // on the agenda
    double free = 0;
    double done[2] = {};  // for each slot
};

struct CoreState {
    std::vector<Turn> turns;
    double issued = 0;
    Mover movers[2];
    size_t computed = 0;  // turns
    double computed_at[2] = {};
};

class Replay {
public:
    Replay(const chip::Rates& rates, Axes all_axes) : rates_(rates), all_axes_(all_axes) {}

    void add_core(std::vector<Turn> turns) {
        const double start = static_cast<double>(cores_.size()) * rates_.launch.us_per_block * rates_.cycles_per_us;
        cores_.emplace_back().turns = std::move(turns);
        cores_.back().issued = start;
        advance(cores_.size() - 1);
    }

    double run() {
        while (!agenda_.empty()) {
            const auto [time, who] = agenda_.top();
            agenda_.pop();
            serve(cores_[who / 2], who % 2 != 0, time);
            advance(who / 2);
        }
        return end_;
    }

private:
    bool runs(const Instruction& one, Axes changes) const {
        return one.depends == all_axes_ || (changes & (one.depends | kReshaped)) != 0;
    }

    // Puts the pipe's next copy on the agenda. True if a turn ended instead.
    bool queue_copy(size_t number, bool stores) {
        CoreState& core = cores_[number];
        Mover& mover = core.movers[stores ? 1 : 0];
        if (mover.is_waiting || mover.turn == core.turns.size()) return false;
        const Turn& turn = core.turns[mover.turn];
        if (mover.turn >= core.computed + (stores ? 0 : turn.section->is_serial ? 1 : 2)) return false;
        const std::vector<Instruction>& list = turn.section->instructions;
        for (; mover.instruction < list.size(); ++mover.instruction) {
            const Instruction& one = list[mover.instruction];
            if (stores ? one.action != Action::store : !one.loads() || !runs(one, turn.stale)) continue;
            const double ready = core.computed_at[mover.turn % 2] + rates_.sync.between_pipes;
            agenda_.emplace(std::max({mover.free, ready, stores ? 0 : core.issued}), 2 * number + (stores ? 1 : 0));
            mover.is_waiting = true;
            return false;
        }
        for (size_t index = 0; index < list.size() && !stores; ++index)
            core.issued += runs(list[index], turn.moved) ? (*turn.prices)[index].scalar : 0;
        if (!stores) core.issued += 8 * rates_.scalar.sync;
        ++mover.turn;
        mover.instruction = 0;
        return true;
    }

    bool compute(CoreState& core) {
        if (core.computed == core.movers[0].turn || core.computed == core.movers[1].turn + 2) return false;
        const size_t slot = core.computed % 2;
        const Turn& turn = core.turns[core.computed++];
        double time = std::max(core.movers[0].done[slot], core.movers[1].done[slot]) + rates_.sync.between_pipes;
        time = std::max(time, core.computed_at[1 - slot]);
        for (size_t index = 0; index < turn.prices->size(); ++index) {
            if (!runs(turn.section->instructions[index], turn.moved)) continue;
            const Work& work = (*turn.prices)[index];
            time += work.vector;
            if (work.vector > 0) gathered_ += work.hbm;
        }
        core.computed_at[slot] = time;
        if (turn.section->is_serial) core.issued = std::max(core.issued, time);
        end_ = std::max({end_, time, gathered_});
        return true;
    }

    void advance(size_t number) {
        while (compute(cores_[number]) || queue_copy(number, false) || queue_copy(number, true)) continue;
    }

    void serve(CoreState& core, bool stores, double start) {
        constexpr double kSpanUs = 2;
        if (start - span_start_ >= kSpanUs * rates_.cycles_per_us) {
            hbm_load_ = (hbm_load_ + std::min(1.0, std::exchange(recent_hbm_, 0) / (start - span_start_))) / 2;
            span_start_ = start;
        }
        Mover& mover = core.movers[stores ? 1 : 0];
        const Work& work = (*core.turns[mover.turn].prices)[mover.instruction++];
        l2_free_ = std::max(l2_free_, start) + work.l2;
        if (work.hbm > 0) hbm_free_ = std::max(hbm_free_, start) + work.hbm;
        if (work.loaded_latency > 0) recent_hbm_ += work.hbm;
        mover.free = std::max({start + work.load + work.store, l2_free_, work.hbm > 0 ? hbm_free_ : 0});
        double& done = mover.done[mover.turn % 2];
        done = std::max(done, mover.free + work.latency + hbm_load_ * work.loaded_latency);
        end_ = std::max(end_, done);
        mover.is_waiting = false;
    }

    using Appointment = std::pair<double, size_t>;

    const chip::Rates& rates_;
    const Axes all_axes_;
    std::vector<CoreState> cores_;
    std::priority_queue<Appointment, std::vector<Appointment>, std::greater<>> agenda_;
    double l2_free_ = 0;
    double hbm_free_ = 0;
    double gathered_ = 0;  // of HBM's time, by the loads within computations
    double hbm_load_ = 0;
    double recent_hbm_ = 0;
    double span_start_ = 0;
    double end_ = 0;
};

}  // namespace

double Estimator::turns(const fusion::Plan& plan) const {
    double count = static_cast<double>(schedule_.sections.size());
    for (size_t axis = 0; axis < sizes_.size(); ++axis)
        count *= static_cast<double>(fusion::ceil_div(sizes_[axis], plan.tile[axis]));
    return count + plan.cores;
}

double Estimator::replayed_microseconds(const fusion::Plan& plan) const {
    Prices prices;
    microseconds(plan, nullptr, &prices);
    Walk walk(schedule_, sizes_, plan, prices);
    Replay replay(target_.rates, schedule_.nest.all_axes());
    for (uint32_t core = 0; core < plan.cores; ++core) replay.add_core(walk.turns_of(core));
    return (replay.run() + exchange_cycles(plan)) / target_.rates.cycles_per_us;
}

}  // namespace ascrig::fuse
