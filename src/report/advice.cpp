// Each piece of advice has a stake, and is given only if that is a fair part of the kernel's time.
#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "report/diagnosis.h"

namespace ascrig::report {
namespace {

constexpr double kLeastStake = 0.08;  // of the task time
constexpr double kOverlapped = 0.8;   // of a core's time, for its busiest pipe
constexpr double kGoodCopyBytes = 16384;
constexpr double kSmallCopyBytes = 8192;
constexpr double kLeastCallsOfCore = 4;  // fewer cannot usefully be joined
constexpr size_t kMostOfTopic = 2;

class Adviser {
public:
    Adviser(const KernelProfile& kernel, const Bound& bound)
        : kernel_(kernel), bound_(bound), use_(kernel.cores.at(bound.cores)), order_(costliest_lines(kernel)) {}

    std::vector<Advice> advise() {
        exposed_communication();
        if (bound_.kind == Bound::Kind::pipe || bound_.kind == Bound::Kind::waits) {
            overlap();
            idle_cores();
            uneven_cores();
            scalar_work();
            for (const size_t line : order_) {
                if (!holds_up_kernel(kernel_.lines[line])) continue;
                copies(line);
                bank_conflicts(line);
            }
        }
        std::ranges::stable_sort(advice_, std::greater(), &Advice::stake_us);
        return std::move(advice_);
    }

private:
    void add(std::string_view topic, double stake_us, std::optional<size_t> line, std::string text) {
        // No change to the cores' work takes a kernel below the time of its traffic, or of its collectives.
        const Roofline& roof = kernel_.roofline;
        const double hbm_us = roof.hbm_bytes_per_us > 0 ? roof.hbm_bytes / roof.hbm_bytes_per_us : 0;
        stake_us = std::min(stake_us, kernel_.task_us - std::max(hbm_us, kernel_.communication_us));
        if (stake_us < kLeastStake * kernel_.task_us) return;
        if (static_cast<size_t>(std::ranges::count(advice_, topic, &Advice::topic)) == kMostOfTopic) return;
        advice_.push_back({topic, std::move(text), line, stake_us});
    }

    std::optional<size_t> costliest_of(size_t cores, size_t pipe) const {
        const auto found = std::ranges::find_if(order_, [&](size_t line) {
            return kernel_.lines[line].cores == cores && kernel_.lines[line].pipe == pipe;
        });
        return found == order_.end() ? std::nullopt : std::optional(*found);
    }

    // The busiest pipe's costliest line, or else any pipe's.
    std::optional<size_t> busiest_line() const {
        const std::optional<size_t> line = costliest_of(bound_.cores, bound_.pipe);
        return line || order_.empty() ? line : order_[0];
    }

    bool overlaps() const { return bound_.busy_us >= kOverlapped * use_.mean_us; }

    // A pipe that works in the shadow of a busier one can be slow at no cost.
    bool holds_up_kernel(const LineCost& line) const {
        const CoreUse& use = kernel_.cores[line.cores];
        return !is_server(use) && (!overlaps() || use.busy_us[line.pipe] >= kOverlapped * bound_.busy_us);
    }

    void overlap() {
        const double running = use_.mean_us - (kernel_.communication_us - kernel_.hidden_us);
        if (bound_.busy_us >= kOverlapped * running) return;
        const double others = std::accumulate(use_.busy_us.begin(), use_.busy_us.end(), -bound_.busy_us);
        const double idle = running - bound_.busy_us;
        const std::string figure = fmt::format("the busiest pipe, {} {}, stands idle for {} of a core's {}", use_.kind,
                                               kPipeNames[bound_.pipe], time_text(idle), time_text(use_.mean_us));
        if (others >= idle / 2) {
            add("no-overlap", std::min(idle, others), busiest_line(),
                fmt::format("{}, while the other pipes work for {}: give each core several tiles and each queue two "
                            "buffers, and wait only for the pipe whose result is needed",
                            figure, time_text(others)));
        } else {
            add("waits", idle - others, busiest_line(),
                figure +
                    ", mostly with no pipe of that core at work: wait less often for other cores and ranks, or "
                    "start the next tile before waiting");
        }
    }

    void idle_cores() {
        if (use_.used >= use_.on_chip) return;
        add("idle-cores", use_.mean_us * (use_.on_chip - use_.used) / use_.on_chip, busiest_line(),
            fmt::format("only {} of the chip's {} {} cores run, for {} each: split the work among more blocks",
                        use_.used, use_.on_chip, use_.kind, time_text(use_.mean_us)));
    }

    void uneven_cores() {
        // Cores with equal work differ by about this much, as they take turns at memory.
        constexpr double kSpreadUs = 1;
        add("uneven-cores", use_.longest_us - use_.mean_us - kSpreadUs, busiest_line(),
            fmt::format("the slowest {} core takes {} and the average one {}: deal the tiles out evenly, in a "
                        "multiple of {}",
                        use_.kind, time_text(use_.longest_us), time_text(use_.mean_us), use_.used));
    }

    // Most of the scalar pipe's time belongs to no line: it issues instructions, and runs Matmul's own loops.
    void scalar_issue() {
        std::optional<size_t> most_called;
        uint64_t calls = 0;
        for (const size_t line : order_) {
            const LineCost& cost = kernel_.lines[line];
            if (cost.cores != bound_.cores) continue;
            calls += cost.calls;
            if (!most_called || cost.calls > kernel_.lines[*most_called].calls) most_called = line;
        }
        if (calls < kLeastCallsOfCore * use_.used) return;
        add("scalar-work", bound_.busy_us - *std::max_element(use_.busy_us.begin() + 1, use_.busy_us.end()),
            most_called,
            fmt::format("the scalar pipe takes {} on each core to issue {} instructions, this line's the most often: "
                        "use larger tiles, and for Matmul a larger base block or a static tiling",
                        time_text(bound_.busy_us), calls / std::max(use_.used, 1U)));
    }

    void scalar_work() {
        if (bound_.pipe != kScalarPipe) return;
        const std::optional<size_t> line = costliest_of(bound_.cores, kScalarPipe);
        if (!line || mean_us(kernel_, kernel_.lines[*line]) < bound_.busy_us / 4) return scalar_issue();
        const LineCost& cost = kernel_.lines[*line];
        add("scalar-work", mean_us(kernel_, cost), line,
            fmt::format("{} calls of {} hold the scalar pipe for {} on each core: do more in each call, and leave "
                        "loops over elements to the vector pipe",
                        cost.calls, cost.api, time_text(mean_us(kernel_, cost))));
    }

    void copies(size_t line) {
        const LineCost& cost = kernel_.lines[line];
        if (cost.gm_bytes == 0 || cost.calls == 0 || cost.rows == 0 || cost.pipe == kScalarPipe) return;
        const double time = mean_us(kernel_, cost);
        const auto bytes = static_cast<double>(cost.gm_bytes);
        const double line_bytes = kernel_.roofline.line_bytes;
        const double call_bytes = bytes / cost.calls;
        const double row_bytes = bytes / cost.rows;
        if (call_bytes < kSmallCopyBytes && cost.calls >= kLeastCallsOfCore * kernel_.cores[cost.cores].used) {
            add("small-copies", time * (1 - call_bytes / kGoodCopyBytes), line,
                fmt::format("{} moves {} a call, {} times, in {} on each core: move {} or more at once", cost.api,
                            bytes_text(call_bytes), cost.calls, time_text(time), bytes_text(kGoodCopyBytes)));
        } else if (cost.rows > cost.calls && 2 * row_bytes <= line_bytes) {
            add("short-rows", time * (1 - row_bytes / line_bytes), line,
                fmt::format("{} moves rows of {}, in {} on each core: tile so that {} or more lie together in GM",
                            cost.api, bytes_text(row_bytes), time_text(time), bytes_text(line_bytes)));
        }
        const double wasted = cost.unaligned_rows * line_bytes;
        add("unaligned-copies", time * wasted / (std::max(bytes, cost.rows * line_bytes) + wasted), line,
            fmt::format("{} of the {} rows that {} moves straddle one more {:.0f}-byte line than they need: start "
                        "rows at multiples of {:.0f} bytes in GM",
                        share_text(cost.unaligned_rows, cost.rows), cost.rows, cost.api, line_bytes, line_bytes));
    }

    void bank_conflicts(size_t line) {
        const LineCost& cost = kernel_.lines[line];
        const double lost = cost.conflict_us / std::max(kernel_.cores[cost.cores].used, 1U);
        add("bank-conflicts", lost, line,
            fmt::format("UB bank conflicts take {} of the {} that {} runs on each core: pad a buffer or a row by 32 "
                        "bytes, so that its operands and strided blocks fall in different banks",
                        time_text(lost), time_text(mean_us(kernel_, cost)), cost.api));
    }

    void exposed_communication() {
        const auto server = std::ranges::find_if(kernel_.cores, is_server);
        if (server == kernel_.cores.end()) return;
        const double hideable = std::min(kernel_.communication_us, bound_.busy_us);
        if (kernel_.hidden_us >= hideable / 2) return;
        add("exposed-communication", hideable - kernel_.hidden_us,
            costliest_of(server - kernel_.cores.begin(), kLinkPipe),
            fmt::format("{} of communication runs with no cube or vector work beside it: split the collective into "
                        "more rounds, and compute on one while the next is under way",
                        time_text(kernel_.communication_us - kernel_.hidden_us)));
    }

    const KernelProfile& kernel_;
    const Bound& bound_;
    const CoreUse& use_;  // of the busiest pipe
    std::vector<size_t> order_;
    std::vector<Advice> advice_;
};

}  // namespace

std::vector<Advice> advice_for(const KernelProfile& kernel, const Bound& bound) {
    return bound.busy_us > 0 ? Adviser(kernel, bound).advise() : std::vector<Advice>{};
}

}  // namespace ascrig::report
