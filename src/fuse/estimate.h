// What a schedule needs and takes with a plan. Every instruction is priced by src/cost, and every copy as
// ops/fusion/layout.h makes it.
#pragma once

#include <map>

#include "chip/rates.h"
#include "cost/copies.h"
#include "cost/nddma.h"
#include "fuse/schedule.h"

#define __aicore__
#include "fusion/layout.h"
#undef __aicore__

namespace ascrig::fuse {

struct Target {
    explicit Target(const chip::Chip& of, cost::NddmaModel nddma_model = cost::NddmaModel::mechanism)
        : chip(&of), rates(chip::rates_of(of)), model(nddma_model) {}

    const chip::Chip* chip;
    chip::Rates rates;
    chip::NddmaRates nddma{};
    cost::NddmaModel model;

    // The 910B's Select keeps the last 8 KB for itself.
    uint32_t ub_bytes() const {
        return chip->architecture.bytes_of(Memory::ub) - (chip->architecture.has_register_api ? 0 : 8 * 1024);
    }
};

inline uint32_t bytes_in(ElementType type) { return bits_of(type) / 8; }

struct PricedNddma {
    int tensor;
    std::vector<isa::ViewAxis<double>> view;  // the effective one, innermost first
    cost::NddmaCost<double> cost;
};

// In cycles: how long each pipe of a core is held, and the memories that all cores share.
struct Work {
    double load = 0;
    double vector = 0;
    double store = 0;
    double scalar = 0;
    double l2 = 0;
    double hbm = 0;
    double latency = 0;         // after a copy
    double loaded_latency = 0;  // more, while HBM is at work all the time

    void add(const Work& other, double times) {
        load += other.load * times;
        vector += other.vector * times;
        store += other.store * times;
        scalar += other.scalar * times;
        l2 += other.l2 * times;
        hbm += other.hbm * times;
        latency = std::max(latency, other.latency * std::min(times, 1.0));
        loaded_latency = std::max(loaded_latency, other.loaded_latency * std::min(times, 1.0));
    }
};

class Estimator {
public:
    // Each instruction's, by the section and the axes along which a tile is a tail.
    using Prices = std::map<std::pair<const Section*, Axes>, std::vector<Work>>;

    Estimator(const Program& program, const Schedule& schedule, const Numbers& symbols, const Target& target);

    const Numbers& sizes() const { return sizes_; }
    int64_t longest_gather() const;  // 0 if none is staged
    // How many elements along the axis fill a sector of GM; 1 if no transposed tensor's rows lie along it.
    int64_t sector_run(int axis) const;
    uint64_t ub_bytes(const fusion::Plan& plan) const;
    // False if a copy would put a row where no block starts, or a limit of the API would be passed.
    bool allows(const fusion::Plan& plan) const;
    // Whether some broadcast in UB has anything to repeat.
    bool broadcasts_in_ub(const fusion::Plan& plan) const;
    // Without the launch's own. It notes the NDDMA of each shape of tile.
    double microseconds(const fusion::Plan& plan, std::vector<PricedNddma>* notes = nullptr,
                        Prices* prices = nullptr) const;
    // The same more exactly, by playing the tiles of all cores against the shared memories. That takes `turns` steps.
    double replayed_microseconds(const fusion::Plan& plan) const;
    double turns(const fusion::Plan& plan) const;

private:
    struct Access {
        fusion::View view{};
        fusion::GatheredAxis along{};
        Axes follows_inner = 0;  // axes that continue the next one inside them without a gap
        double cold_bytes = 0;   // that no earlier load has brought into L2
    };
    struct Setting;

    fusion::Box full_box(const fusion::Plan& plan) const;
    uint64_t scratch_bytes(const Section& section, const Instruction& one, const fusion::Box& box,
                           uint32_t piece) const;
    double vector_cycles(Op op, ElementType type, double count, unsigned sources) const;
    double gather_cycles(ElementType type, double count) const;
    double exchange_cycles(const fusion::Plan& plan) const;
    double offsets_cycles(const fusion::Box& box, Axes axes) const;
    double spread_cycles(const fusion::Box& box, const Instruction& one, Axes from) const;
    Work copy_work(const fusion::Loops& loops, const Instruction& one, const Setting& setting) const;
    Work nddma_work(const Instruction& one, const Setting& setting) const;
    Work gather_work(const Section& section, const Instruction& one, const Setting& setting) const;
    Work work_of(const Section& section, const Instruction& one, const Setting& setting) const;

    const Schedule& schedule_;
    const Target& target_;
    Numbers sizes_;
    std::vector<Access> accesses_;
};

}  // namespace ascrig::fuse
