#include "fuse/estimate.h"

#include <cmath>
#include <numeric>

#include "cost/instruction.h"

namespace ascrig::fuse {

using fusion::Box;
using fusion::has_axis;
using fusion::Plan;
using enum ElementType;

struct Estimator::Setting {
    Box box;
    const Plan& plan;
    double cores;
    double runs;  // of the instruction, on all cores
    std::vector<PricedNddma>* notes;
};

namespace {

constexpr int64_t kSectorBytes = 128;

}  // namespace

Estimator::Estimator(const Program& program, const Schedule& schedule, const Numbers& symbols, const Target& target)
    : schedule_(schedule), target_(target), sizes_(evaluate(schedule.nest.sizes, symbols)) {
    for (int64_t& size : sizes_) size = std::max<int64_t>(size, 1);
    // The timing model starts each launch with an empty L2.
    std::vector<double> unread(program.tensors.size());
    for (size_t index = 0; index < (program.is_one_launch ? program.graph.inputs.size() : unread.size()); ++index) {
        const Tensor& tensor = program.tensors[index];
        unread[index] = static_cast<double>(product_of(tensor.shape).evaluate(symbols)) * bytes_in(tensor.type);
    }
    for (const Step& store : schedule.nest.stores) unread[store.tensor] = 0;
    for (const Step& step : schedule.accesses) {
        Access& access = accesses_.emplace_back();
        access.view.offset = step.offset.evaluate(symbols);
        access.along = {std::max<int64_t>(step.length.evaluate(symbols), 1), step.gathered_stride.evaluate(symbols)};
        double bytes = bytes_in(step.type) * static_cast<double>(access.along.length);
        int64_t nearest = INT64_MAX;
        Size next = 1;
        for (size_t axis = sizes_.size(); axis-- > 0;) {
            if (step.strides[axis] == 0) continue;
            access.view.stride[axis] = step.strides[axis].evaluate(symbols);
            if (step.strides[axis] == next) access.follows_inner |= 1U << axis;
            next = step.strides[axis] * schedule.nest.sizes[axis];
            bytes *= static_cast<double>(sizes_[axis]);
            if (sizes_[axis] > 1) nearest = std::min(nearest, std::abs(access.view.stride[axis]));
        }
        // A stride's gaps come along with the elements.
        access.cold_bytes = std::min(unread[step.tensor], bytes * static_cast<double>(std::min<int64_t>(nearest, 32)));
        unread[step.tensor] -= access.cold_bytes;
    }
}

int64_t Estimator::sector_run(int axis) const {
    int64_t run = 1;
    for (size_t index = 0; index < accesses_.size(); ++index) {
        const fusion::View& view = accesses_[index].view;
        if (view.stride[axis] == 1 && view.stride[sizes_.size() - 1] > 1)
            run = std::max<int64_t>(run, kSectorBytes / bytes_in(schedule_.accesses[index].type));
    }
    return run;
}

int64_t Estimator::longest_gather() const {
    int64_t longest = 0;
    for (const Access& access : accesses_) longest = std::max(longest, access.along.length);
    return schedule_.has(Action::gather_staged) ? longest : 0;
}

Box Estimator::full_box(const Plan& plan) const {
    Box box{static_cast<int32_t>(sizes_.size()), {}, 0};
    std::copy_n(plan.tile, box.rank, box.extent);
    box.pitch = fusion::round_up(box.extent[box.rank - 1], schedule_.alignment);
    return box;
}

double Estimator::vector_cycles(Op op, ElementType type, double count, unsigned sources) const {
    return cost::vector_cost(op, type, count, sources, target_.rates).cycles;
}

// Its repeats are those of its elements, and their rate is that of the widest operand, which may be the offsets.
double Estimator::gather_cycles(ElementType type, double count) const {
    return vector_cycles(Op::gather, type, count, 1);
}

double Estimator::offsets_cycles(const Box& box, Axes axes) const {
    int passes = 2;
    for (int axis = 0; axis < box.rank; ++axis) passes += has_axis(axes, axis) && box.width(axis) > 1 ? 6 : 0;
    return passes * vector_cycles(Op::mul_scalar, int32, box.count(axes), 1);
}

double Estimator::spread_cycles(const Box& box, const Instruction& one, Axes from) const {
    const fusion::Spread shapes(box, from, one.axes);
    if (target_.chip->architecture.has_register_api || shapes.new_axes == 0)
        return vector_cycles(Op::broadcast, one.type, box.count(one.axes), 1);
    double cycles = 0;
    double outer = box.count(from);
    double inner = 1;
    for (int axis = shapes.rank; axis-- > 0; inner *= shapes.to[axis]) {
        outer /= shapes.from[axis];
        if (shapes.from[axis] != 1) continue;
        const double times = shapes.to[axis];
        const double calls = inner == 1 ? 1 : std::min(outer, times);
        const double row = inner > 1 && outer > times ? std::max<double>(inner, fusion::kLanes) : inner;
        cycles += calls * vector_cycles(Op::broadcast, one.type, outer * times * row / calls, 1);
    }
    return cycles;
}

Work Estimator::copy_work(const fusion::Loops& loops, const Instruction& one, const Setting& setting) const {
    const uint32_t size = bytes_in(one.type);
    const fusion::Bursts bursts(loops, size);
    const Access& access = accesses_[one.access];
    const auto calls =
        static_cast<double>(bursts.calls.points() * fusion::ceil_div(bursts.rows.size, fusion::Bursts::kMostRows));
    const int64_t joined = bursts.rows.gm == bursts.length ? std::min(bursts.rows.size, fusion::Bursts::kMostRows) : 1;
    const auto all_rows = static_cast<double>(bursts.calls.points() * bursts.rows.size) / static_cast<double>(joined);
    const int64_t row_bytes = bursts.length * joined * size;

    // Rows start at the multiples of `step` within a line, and some of those reach into one line more.
    const int64_t line = target_.rates.path.line_bytes;
    int64_t step = std::gcd(line, access.along.stride * size);
    for (int index = 0; index < bursts.calls.rank; ++index) step = std::gcd(step, bursts.calls.at[index].gm * size);
    step = std::gcd(step, joined > 1 ? 0 : bursts.rows.gm * size);
    for (int axis = 0; axis < setting.box.rank; ++axis) {
        if (setting.plan.tile[axis] < sizes_[axis])
            step = std::gcd(step, access.view.stride[axis] * setting.plan.tile[axis] * size);
    }
    const int64_t slack = (-row_bytes & (line - 1)) - (access.view.offset * size & (step - 1));
    const double straddling =
        1 - static_cast<double>(slack < 0 ? 0 : (slack / step + 1) * step) / static_cast<double>(line);

    const bool stores = one.action == Action::store;
    const double loaded = all_rows * static_cast<double>(row_bytes) * setting.runs;
    const double missed =
        std::min(access.cold_bytes / loaded, std::max(1.0, 1.0 * kSectorBytes / static_cast<double>(row_bytes)));
    cost::Traffic traffic{stores ? cost::Path::ub_store : cost::Path::ub_load, all_rows / calls,
                          static_cast<double>(row_bytes), straddling * all_rows / calls, missed};
    const cost::Demand demand = cost::demand_of(traffic, target_.rates);
    Work work{.scalar = calls * target_.rates.scalar.call, .l2 = calls * demand.l2, .hbm = calls * demand.hbm};
    (stores ? work.store : work.load) = calls * demand.core;
    // Where tiles share a sector, the first to come fetches all of it, and the others then take their parts from L2.
    if (const auto row = static_cast<double>(row_bytes);
        missed > 0.9 && missed < 1.1 && std::gcd(step, row_bytes) < kSectorBytes) {
        const double hits = std::max(1 - row / kSectorBytes, std::min(kSectorBytes / 4.0 / row, 0.25));
        const auto hbm_at = [&](double share) {
            cost::Traffic part = traffic;
            part.missed_share = share;
            return calls * cost::demand_of(part, target_.rates).hbm;
        };
        work.hbm = hits * hbm_at(0) + (1 - hits) * hbm_at(missed / (1 - hits));
    }
    // Of copies that take the same bytes again and again, most find them in L2.
    if (missed < 0.2) traffic.missed_share = 0;
    work.latency = cost::demand_of(traffic, target_.rates).latency;
    traffic.hbm_load = 1;
    work.loaded_latency = cost::demand_of(traffic, target_.rates).latency - work.latency;
    return work;
}

Work Estimator::nddma_work(const Instruction& one, const Setting& setting) const {
    const fusion::View& view = accesses_[one.access].view;
    const fusion::Descriptor descriptor(fusion::loops_of(setting.box, one.axes, one.axes, view));
    isa::ViewAxis<double> axes[fusion::kNddmaRank];
    for (int index = 0; index < descriptor.loops.rank; ++index) {
        const fusion::Loop& loop = descriptor.loops.at[index];
        const auto size = static_cast<double>(loop.size);
        axes[index] = {size, size, static_cast<double>(loop.gm), static_cast<double>(loop.ub), index};
    }
    const std::span effective(axes, isa::make_effective_view(std::span(axes, descriptor.loops.rank)));
    const cost::NddmaCall<double> call{bytes_in(one.type), effective, setting.cores};
    const cost::NddmaCost<double> price = target_.model == cost::NddmaModel::mechanism
                                              ? cost::mechanism_cost(call, target_.nddma)
                                              : cost::vendor_cost(call, target_.model);
    if (setting.notes != nullptr)
        setting.notes->push_back({schedule_.accesses[one.access].tensor, {effective.begin(), effective.end()}, price});
    // The shared memories serve the bytes that it touches. The model's cycles hold the rest, latency included.
    Work work = copy_work(fusion::Staging(setting.box, view, bytes_in(one.type)).loops, one, setting);
    const auto calls = static_cast<double>(descriptor.calls.points());
    work.load = calls * price.cycles.value_or(1e12);
    work.scalar = calls * target_.rates.scalar.call;
    work.latency = work.loaded_latency = 0;
    return work;
}

// Its loads come in the middle of the computation, which waits for them.
Work Estimator::gather_work(const Section& section, const Instruction& one, const Setting& setting) const {
    const Box& box = setting.box;
    const Access& access = accesses_[one.access];
    Setting each = setting;
    Work work;
    if (one.action == Action::gather_rows) {
        const Axes picking = section.instructions[one.operands[0]].axes & ~schedule_.last_axis();
        const double picks = box.count(picking);
        each.runs *= picks;
        work.add(copy_work(fusion::loops_of(box, one.axes, one.axes & ~picking, access.view), one, each), picks);
        work.vector = std::max(work.load, work.scalar + picks * target_.rates.fitted.scalar_access) + work.latency;
    } else {
        const int64_t piece = std::min<int64_t>(setting.plan.piece, access.along.length);
        const auto pieces = static_cast<double>(fusion::ceil_div(access.along.length, piece));
        const fusion::Staging staging(box, access.view, bytes_in(one.type), {piece, access.along.stride});
        each.runs *= pieces;
        work.add(copy_work(staging.loops, one, each), pieces);
        const double count = box.count(one.axes);
        const double pass = vector_cycles(Op::add_scalar, int32, count, 1);
        work.vector = 10 * pass + vector_cycles(Op::max_all, float32, count, 1) + offsets_cycles(box, one.axes) +
                      std::max(work.load + pieces * work.latency, pieces * 6 * pass) +
                      pieces * (gather_cycles(one.type, count) + 2 * pass);
    }
    work.load = work.latency = work.loaded_latency = 0;
    return work;
}

Work Estimator::work_of(const Section& section, const Instruction& one, const Setting& setting) const {
    const Box& box = setting.box;
    const chip::Rates& rates = target_.rates;
    const Instruction& first = one.operands.empty() ? one : section.instructions[one.operands.back()];
    const double count = box.count(one.axes);
    const auto computing = [&](double cycles) {
        return Work{.vector = cycles, .scalar = rates.scalar.call + rates.scalar.sync};
    };
    const auto by_scalars = [&](double accesses) { return computing(accesses * rates.fitted.scalar_access); };
    switch (one.action) {
        case Action::load:
        case Action::store:
            return copy_work(fusion::loops_of(box, one.axes, one.axes, accesses_[one.access].view), one, setting);
        case Action::load_staged:
            return copy_work(fusion::Staging(box, accesses_[one.access].view, bytes_in(one.type)).loops, one, setting);
        case Action::load_nddma: return nddma_work(one, setting);
        case Action::vector: {
            if (!one.library.empty()) return computing(cost::library_cost(one.library, one.type, count, rates).cycles);
            const ElementType widest = bits_of(first.type) > bits_of(one.type) ? first.type : one.type;
            const size_t sources = one.operands.size() - (one.op == Op::select ? 1 : 0);
            return computing(vector_cycles(one.op, widest, count, sources));
        }
        case Action::scalar: return by_scalars(count * static_cast<double>(one.operands.size() + 1));
        case Action::spread: return computing(spread_cycles(box, one, first.axes));
        case Action::offsets: return computing(offsets_cycles(box, one.axes));
        case Action::rearrange: return computing(gather_cycles(one.type, count));
        case Action::gather_rows:
        case Action::gather_staged: return gather_work(section, one, setting);
        case Action::reduce: {
            if (one.library.empty()) return by_scalars(3.0 * box.count(first.axes));
            const bool fills = !box.has_last(one.axes) && box.pitch != box.extent[box.rank - 1];
            const double rows = static_cast<double>(box.count(first.axes)) / box.pitch;
            return computing(cost::library_cost(one.library, one.type, box.count(first.axes), rates).cycles +
                             (fills ? vector_cycles(Op::duplicate, float32, rows * fusion::kLanes, 0) : 0));
        }
        case Action::accumulate: return computing(vector_cycles(Op::add, one.type, count, 2));
        case Action::total: break;
    }
    return {};
}

double Estimator::exchange_cycles(const Plan& plan) const {
    const chip::Rates& rates = target_.rates;
    double cycles = 0;
    for (const Buffer& buffer : schedule_.buffers) {
        if (buffer.role != Buffer::Role::total || plan.parts == 1) continue;
        const double elements = static_cast<double>(full_box(plan).count(buffer.axes)) * plan.parts;
        const cost::Demand demand = cost::demand_of({cost::Path::ub_load, 1, elements * bytes_in(buffer.type)}, rates);
        cycles += rates.sync.between_cores + 2 * demand.latency + rates.fitted.copy_issue +
                  cost::steady_cycles(demand, plan.cores) +
                  cost::library_cost("ReduceSum", buffer.type, elements, rates).cycles;
    }
    return cycles;
}

double Estimator::microseconds(const Plan& plan, std::vector<PricedNddma>* notes, Prices* prices) const {
    const chip::Rates& rates = target_.rates;
    const Box full = full_box(plan);
    double counts[fusion::kMaxRank];
    double outer_tiles = 1;
    double inner_tiles = 1;
    Axes tails = 0;
    for (int axis = 0; axis < full.rank; ++axis) {
        counts[axis] = static_cast<double>(fusion::ceil_div(sizes_[axis], plan.tile[axis]));
        (has_axis(schedule_.accumulated(), axis) ? inner_tiles : outer_tiles) *= counts[axis];
        if (sizes_[axis] % plan.tile[axis] != 0) tails |= 1U << axis;
    }
    const double cores = plan.cores;
    const double rounds = plan.parts > 1 ? 1 : std::ceil(outer_tiles / cores);

    // How many turns lie between two that move along one of `axes`, or change the shape.
    const auto period = [&](Axes axes, Axes walked) {
        double turns = 1;
        for (int axis = full.rank; axis-- > 0;) {
            if (!has_axis(walked, axis) || counts[axis] == 1) continue;
            if (has_axis(axes, axis)) return turns;
            turns *= counts[axis];
            if (has_axis(tails, axis)) return turns / 2;
        }
        return HUGE_VAL;
    };

    Work shared;
    double busy = 0;   // the longest that a core takes, if the memories keep up
    double start = 0;  // until the last core has its first tile
    double finish = exchange_cycles(plan);
    double first_load = 0;
    for (const Section& section : schedule_.sections) {
        const Axes walked = section.is_inner ? schedule_.accumulated() : ~schedule_.accumulated();
        const double turns = section.is_inner ? std::ceil(inner_tiles / plan.parts) : rounds;
        const double tiles = outer_tiles * (section.is_inner ? inner_tiles : 1);
        const Axes ragged = section.is_inner ? tails : tails & walked;
        Work mean;
        Work largest;
        double waiting = 0;
        Work opening;  // the first tile, for which everything is computed
        for (Axes cut = ragged;; cut = (cut - 1) & ragged) {
            Setting setting{full, plan, cores, 0, notes};
            double share = 1;
            for (int axis = 0; axis < full.rank; ++axis) {
                if (has_axis(cut, axis)) setting.box.extent[axis] = sizes_[axis] % plan.tile[axis];
                if (has_axis(ragged, axis)) share *= (has_axis(cut, axis) ? 1 : counts[axis] - 1) / counts[axis];
            }
            setting.box.pitch = fusion::round_up(setting.box.extent[full.rank - 1], schedule_.alignment);
            for (const Instruction& one : section.instructions) {
                double often = 1;
                if (one.depends != schedule_.nest.all_axes())
                    often = std::min(
                        1.0, (one.loads() ? 2 : 1) * (1 / turns + (1 - 1 / turns) / period(one.depends, walked)));
                setting.runs = tiles * often;
                const Work work = work_of(section, one, setting);
                mean.add(work, share * often);
                if (prices != nullptr) (*prices)[{&section, cut}].push_back(work);
                if (one.loads()) waiting = std::max(waiting, (work.latency + work.loaded_latency / 2) * often);
                if (cut != 0) continue;
                largest.add(work, often);
                opening.add(work, 1);
            }
            if (cut == 0) break;
        }
        shared.add(mean, tiles);

        // Two slots let the pipes overlap, unless the scalar unit has to wait for the vector unit.
        const double hop = rates.sync.between_pipes;
        const double store_latency = largest.store > 0 ? rates.fitted.l2_latency : 0;
        const auto pace = [&](const Work& work) {
            const double fetching = (work.load + waiting + work.vector + 2 * hop) / (section.is_serial ? 1 : 2);
            return std::max({work.load, work.vector, work.store, work.scalar + 8 * rates.scalar.sync, fetching,
                             (work.vector + work.store + store_latency + 2 * hop) / 2});
        };
        const double all_turns = turns * (section.is_inner ? rounds : 1);
        const double steady = all_turns * pace(mean) + std::min(all_turns, 2.0) * (pace(largest) - pace(mean));
        if (&section == schedule_.sections.data()) {
            start = std::max({(cores - 1) * rates.launch.us_per_block * rates.cycles_per_us + opening.load,
                              cores * mean.hbm, cores * mean.l2 / 2});
            first_load = opening.latency;
            busy = steady - pace(largest) + largest.vector + (opening.vector - largest.vector) * (1 - 1 / turns);
        } else {
            busy += steady;
        }
        finish += section.is_inner && largest.store == 0 ? 0 : largest.store + store_latency + 2 * hop;
        shared.vector = largest.vector + first_load;
    }
    // Whichever bound is the higher decides, and one that is close behind it still gets in the way.
    const double by_core = start + first_load + busy;
    const double by_memory = std::max(shared.hbm, shared.l2) + shared.vector;
    const double slower = std::max(by_core, by_memory);
    return (slower * (1 + 0.05 * std::pow(std::min(by_core, by_memory) / slower, 4)) + finish) / rates.cycles_per_us;
}

}  // namespace ascrig::fuse
