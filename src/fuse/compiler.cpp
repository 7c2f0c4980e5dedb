#include "fuse/compiler.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "fuse/passes/passes.h"

namespace ascrig::fuse {
namespace {

constexpr size_t kListedCandidates = 5;

std::string explain_nddma(const Program& program, const PricedNddma& nddma) {
    Names columns[3];
    for (size_t axis = nddma.view.size(); axis-- > 0;) {
        columns[0].push_back(fmt::format("{}", nddma.view[axis].actual_size));
        columns[1].push_back(fmt::format("{}", nddma.view[axis].source_stride));
        columns[2].push_back(fmt::format("{}", nddma.view[axis].destination_stride));
    }
    const bool falls_back = nddma.cost.fallback != cost::Fallback::none;
    return fmt::format(
        "{:16}NDDMA of {}: dims {}, source strides {}, UB strides {}: {} by {}{}\n", "",
        program.tensors[nddma.tensor].name, join(columns[0], ","), join(columns[1], ","), join(columns[2], ","),
        nddma.cost.cycles ? fmt::format("{:.0f} cycles", *nddma.cost.cycles) : "no price", nddma.cost.model,
        falls_back ? fmt::format(", a fallback for {}", name_of(nddma.cost.fallback)) : "");
}

std::string explain_nest(const Compiled& compiled, const TiledNest& nest, const Numbers& symbols) {
    const std::vector<Candidate> candidates =
        list_candidates(compiled.program, nest.schedules, symbols, compiled.target, compiled.settings.path);
    const auto line = [&](const char* mark, const fusion::Plan& plan) {
        const Estimator estimator(compiled.program, nest.schedules[plan.schedule], symbols, compiled.target);
        fusion::Plan cut = plan;
        for (size_t axis = 0; axis < estimator.sizes().size(); ++axis)
            cut.tile[axis] = std::min<int64_t>(cut.tile[axis], estimator.sizes()[axis]);
        std::vector<PricedNddma> notes;
        const double estimate = estimator.microseconds(cut, &notes) + compiled.target.rates.launch.fixed_us;
        const auto known = std::ranges::find_if(
            candidates, [&](const Candidate& one) { return std::memcmp(&one.plan, &cut, sizeof cut) == 0; });
        const double time = known == candidates.end() ? estimate : known->microseconds;
        std::string text = fmt::format("  {} {:8.2f} us {}; {} KB of UB\n", mark, time, describe(nest, cut),
                                       fusion::ceil_div(static_cast<int64_t>(estimator.ub_bytes(cut)), 1024));
        for (; !notes.empty(); notes.pop_back()) text += explain_nddma(compiled.program, notes.back());
        return text;
    };
    std::string text = "  chosen:\n" + line("*", choice_for(nest, symbols).plan);
    text += fmt::format("  the best of {} candidates, and of each schedule:\n", candidates.size());
    std::vector<bool> is_listed(nest.schedules.size());
    for (size_t index = 0; index < candidates.size(); ++index) {
        const fusion::Plan& plan = candidates[index].plan;
        if (index < kListedCandidates || !is_listed[plan.schedule]) text += line(" ", plan);
        is_listed[plan.schedule] = true;
    }
    return text;
}

}  // namespace

size_t Compiled::launch_count() const { return nests.empty() ? 0 : launch_of(nests.size() - 1) + 1; }

bool Compiled::is_emitted(size_t nest, size_t schedule) const {
    return settings.keeps_all_schedules || std::ranges::any_of(nests[nest].choices, [&](const Choice& choice) {
               return choice.plan.schedule == schedule;
           });
}

Compiled compile(const Graph& given, const Target& target, const Settings& settings) {
    Graph graph = share_common_subexpressions(given);
    if (settings.fuses) {
        graph = share_common_subexpressions(move_broadcasts_backward(graph));
        graph = share_common_subexpressions(rewrite_indirect_loads(graph));
    }
    Compiled compiled{target, settings, partition(graph, settings.fuses), {}};
    for (const Nest& nest : compiled.program.nests)
        compiled.nests.push_back(tile_nest(compiled.program, nest, target, settings.path));
    return compiled;
}

std::string describe(const TiledNest& nest, const fusion::Plan& plan) {
    const Schedule& schedule = nest.schedules[plan.schedule];
    const Shape tile(plan.tile, plan.tile + schedule.nest.sizes.size());
    std::string text = fmt::format("{}: tiles of [{}] on {} core{}", schedule.name(), to_text(tile, {}), plan.cores,
                                   plan.cores == 1 ? "" : "s");
    if (plan.parts > 1) text += fmt::format(", {} to a reduction", plan.parts);
    if (plan.piece > 0) text += fmt::format(", pieces of {}", plan.piece);
    return text;
}

std::string explain(const Compiled& compiled, const Numbers& symbols) {
    const Program& program = compiled.program;
    std::string text = "graph:\n" + program.graph.text();
    for (size_t nest = 0; nest < compiled.nests.size(); ++nest) {
        const bool waits = nest > 0 && program.nests[nest].level != program.nests[nest - 1].level;
        const char* order = !waits                    ? ""
                            : compiled.settings.fuses ? ", after a barrier of all cores,"
                                                      : ", in a new launch,";
        text += fmt::format("nest {}{} over {}", nest, order, program.text_of(program.nests[nest]));
        text += explain_nest(compiled, compiled.nests[nest], symbols);
    }
    return text;
}

}  // namespace ascrig::fuse
