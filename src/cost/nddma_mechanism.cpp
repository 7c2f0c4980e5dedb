// The default model: a call waits for memory, fetches lines and places elements, and the three overlap in part.
#include <fmt/core.h>

#include <array>
#include <numeric>

#include "cost/nddma.h"

namespace ascrig::cost {
namespace {

using LoopAxis = isa::ViewAxis<double>;

// Axes whose steps leave no line out make one stretch, and the others repeat that.
double count_lines(std::span<const LoopAxis*> axes, double element_bytes, double line_bytes) {
    std::ranges::sort(axes, {}, &LoopAxis::source_stride);
    double stretch = element_bytes;
    double stretches = 1;
    double alignment = line_bytes;
    for (const LoopAxis* axis : axes) {
        const double stride = axis->source_stride * element_bytes;
        if (stretches == 1 && stride - stretch < line_bytes) {
            stretch += (axis->actual_size - 1) * stride;
        } else {
            stretches *= axis->actual_size;
            alignment = std::gcd(static_cast<int>(alignment), static_cast<int>(std::fmod(stride, line_bytes)));
        }
    }
    // On average over the places in a line at which a stretch can start.
    return stretches * (std::ceil(stretch / alignment) * alignment + line_bytes - alignment) / line_bytes;
}

double element_cycles(const NddmaWork& work, double element_bytes, const chip::NddmaRates& rates) {
    if (work.is_scattered) return rates.scattered_element;
    const double distance = work.source_step / rates.line_bytes;
    const double gathering = distance < 1 ? rates.near_element * distance * distance : rates.far_element;
    return std::max(gathering, element_bytes / rates.core_bytes_per_cycle);
}

double cycles_of(const NddmaCall<double>& call, const chip::NddmaRates& rates) {
    const NddmaWork work = work_of(call, rates);
    const double crowding = std::min(1.0, (call.cores - 1) / (rates.fewest_cores - 1));
    const double waiting = std::lerp(rates.lone_latency, rates.latency, crowding);
    const double shared_line = rates.line_bytes * call.cores / rates.chip_bytes_per_cycle;
    const double fetching = work.lines * std::max(shared_line, work.is_burst ? 0 : rates.gathered_line);
    const double placing = work.elements * element_cycles(work, call.element_bytes, rates);
    // A burst's lines go to UB as they come.
    if (work.is_burst) return rates.start + std::hypot(waiting, std::max(fetching, placing));
    return rates.start + std::sqrt(waiting * waiting + fetching * fetching + placing * placing);
}

}  // namespace

NddmaWork work_of(const NddmaCall<double>& call, const chip::NddmaRates& rates) {
    NddmaWork work;
    std::array<const LoopAxis*, kMostNddmaAxes> storage{};
    for (const LoopAxis& axis : call.axes) {
        work.elements *= axis.actual_size;
        if (axis.actual_size != 1) storage.at(work.rank++) = &axis;
    }
    const std::span axes(storage.data(), work.rank);
    std::ranges::sort(axes, {}, &LoopAxis::destination_stride);
    double row = 1;
    for (const LoopAxis* axis : axes) {
        if (axis->source_stride == row && axis->destination_stride == row) row *= axis->actual_size;
    }
    work.is_burst = row * call.element_bytes >= rates.line_bytes;
    if (!axes.empty()) {
        work.source_step = axes[0]->source_stride * call.element_bytes;
        work.is_scattered = axes[0]->destination_stride != 1;
    }
    work.lines = count_lines(axes, call.element_bytes, rates.line_bytes);
    return work;
}

NddmaCost<double> mechanism_cost(const NddmaCall<double>& call, const chip::NddmaRates& rates) {
    constexpr std::string_view kName = "NDDMA_MECHANISM";
    const Fallback fault = find_fault(call);
    if (fault == Fallback::none) return {cycles_of(call, rates), kName};
    if (call.axes.size() <= kHighestNddmaRank) return {std::nullopt, kName, fault};
    // A kernel loops over the axes that one call cannot take.
    NddmaCost<double> cost =
        mechanism_cost({call.element_bytes, call.axes.first(kHighestNddmaRank), call.cores}, rates);
    for (const LoopAxis& axis : call.axes.subspan(kHighestNddmaRank)) {
        cost.cycles =
            cost.cycles && axis.actual_size > 0 ? std::optional(*cost.cycles * axis.actual_size) : std::nullopt;
    }
    cost.fallback = fault;
    return cost;
}

std::vector<std::string> describe_extrapolation(const NddmaCall<double>& call, const chip::NddmaRates& rates) {
    const NddmaWork work = work_of(call, rates);
    std::vector<std::string> ways;
    if (work.source_step <= call.element_bytes)
        ways.emplace_back("it does not transpose, so its rates are those of plain loads");
    if (work.is_scattered) ways.emplace_back("it leaves gaps between its elements in UB");
    if (call.element_bytes < rates.least_element_bytes)
        ways.push_back(fmt::format("its elements have fewer than {} bytes", rates.least_element_bytes));
    if (call.cores < rates.fewest_cores || call.cores > rates.most_cores) {
        ways.push_back(fmt::format("its cores are not {} to {}", rates.fewest_cores, rates.most_cores));
    }
    if (static_cast<double>(work.rank) > rates.highest_rank)
        ways.push_back(fmt::format("it has more than {} axes", rates.highest_rank));
    if (work.elements > rates.most_elements)
        ways.push_back(fmt::format("it has more than {} elements", rates.most_elements));
    return ways;
}

}  // namespace ascrig::cost
