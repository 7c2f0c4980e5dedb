#include "fuse/schedule.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "fusion/plan.h"
#include "support/error.h"

namespace ascrig::fuse {
namespace {

constexpr int kMostKept = 12;

// Reduced axes are the innermost (AR) or the outermost (RA).
std::vector<std::vector<int>> orders_of(const Nest& nest) {
    std::vector<int> natural(nest.sizes.size());
    std::iota(natural.begin(), natural.end(), 0);
    std::vector<std::vector<int>> orders{natural};
    const int reduced = std::popcount(nest.reduced);
    for (const Step& step : nest.steps) {
        for (int axis = static_cast<int>(natural.size()) - reduced; axis + 1 < std::ssize(step.strides); ++axis) {
            std::vector<int> order = natural;
            std::rotate(order.begin() + axis, order.begin() + axis + 1, order.end());
            if (step.strides[axis] == 1 && orders.size() == 1) orders.push_back(order);
        }
    }
    std::rotate(natural.begin(), natural.end() - reduced, natural.end());
    if (natural != orders[0]) orders.push_back(natural);
    natural.push_back(-1);
    orders.push_back(natural);
    return orders;
}

bool complete(Schedule& schedule, const Names& symbols, const chip::Architecture& chip) {
    for (const bool keeps_values : {true, false}) {
        Schedule trial = schedule;
        if (!select_instructions(trial, symbols, chip, keeps_values)) return false;
        reuse_buffers(trial);
        if (std::ranges::count(trial.buffers, Buffer::Role::kept, &Buffer::role) > kMostKept && keeps_values) continue;
        schedule = std::move(trial);
        break;
    }
    return !schedule.prefers_nddma || schedule.has(Action::load_nddma);
}

}  // namespace

std::string kernel_type(ElementType type) { return name_of(type == ElementType::boolean ? ElementType::uint8 : type); }

Names field_names(const Graph& graph, const std::string& prefix) {
    Names fields;
    for (const std::string& symbol : graph.symbols) fields.push_back(fmt::format("{}size_{}", prefix, symbol));
    return fields;
}

bool Schedule::is_guarded(const Section& section, const Instruction& instruction) const {
    if (folding != Folding::whole && !section.is_inner) return false;
    Axes moving = nest.all_axes() & ~(folding == Folding::whole ? nest.reduced : 0);
    if (nest.sizes.back() == 1) moving &= ~last_axis();
    return (moving & ~instruction.depends) != 0;
}

bool Schedule::has(Action action) const {
    return std::ranges::any_of(sections, [&](const Section& section) {
        return std::ranges::count(section.instructions, action, &Instruction::action) != 0;
    });
}

std::string Schedule::name() const {
    Names parts;
    if (has(Action::load_nddma)) parts.emplace_back("NDDMA");
    if (has(Action::spread) && nest.sizes.size() > 1) parts.emplace_back("UB broadcast");
    if (has(Action::rearrange)) parts.emplace_back("rearranged in UB");
    if (has(Action::gather_rows)) parts.emplace_back("rows gathered");
    if (has(Action::gather_staged)) parts.emplace_back("gather staged in UB");
    if (parts.empty()) parts.emplace_back(nest.sizes.size() == 1 ? "OneDim" : "DataCopyPad");
    if (is_packed) parts.emplace_back("packed rows");
    if (nest.sizes.size() > 1 && nest.sizes.back() == 1) parts.emplace_back("a block for each element");
    if (nest.reduced != 0) {
        constexpr const char* kFoldings[] = {"whole", "in tiles", "across cores"};
        parts.push_back(fmt::format("{} reduced {}", (nest.reduced & last_axis()) != 0 ? "AR" : "RA",
                                    kFoldings[static_cast<unsigned>(folding)]));
    }
    return join(parts);
}

std::vector<Schedule> make_schedules(const Nest& nest, const Names& symbols, const chip::Architecture& chip) {
    if (nest.sizes.size() >= fusion::kMaxRank) {
        throw Error(fmt::format("a nest of more than {} axes after merging is not supported", fusion::kMaxRank - 1),
                    Verdict::unsupported);
    }
    const bool gathers = std::ranges::count(nest.steps, Kind::gather, &Step::kind) != 0;
    const bool has_ragged_rows = nest.sizes.size() > 1 && nest.sizes.back().constant_or(1) % 32 != 0;
    std::vector<Schedule> schedules;
    for (const std::vector<int>& order : orders_of(nest)) {
        // Otherwise it is the last resort, or spares a gather the reading of its whole source.
        const bool has_unit_axis = order.back() < 0;
        if (has_unit_axis && !schedules.empty() && !gathers) continue;
        for (const Folding folding : {Folding::whole, Folding::tiled, Folding::across_cores}) {
            for (const bool is_packed : {false, true}) {
                for (const bool prefers_nddma : {false, true}) {
                    if (folding != Folding::whole && nest.reduced == 0) continue;
                    if (is_packed && (nest.reduced != 0 || has_unit_axis || !has_ragged_rows)) continue;
                    if (prefers_nddma && (!chip.has_nddma || has_unit_axis)) continue;
                    Schedule schedule{nest.with_axes(order), folding, is_packed, prefers_nddma};
                    if (complete(schedule, symbols, chip)) schedules.push_back(std::move(schedule));
                }
            }
        }
    }
    return schedules;
}

}  // namespace ascrig::fuse
