// What --profile prints.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "report/diagnosis.h"
#include "report/profile_forms.h"
#include "report/source_text.h"
#include "report/terminal.h"

namespace ascrig::report {
namespace {

constexpr size_t kMostKernelsShown = 8;
constexpr size_t kMostLinesShown = 6;
constexpr double kLeastLineShare = 0.01;
constexpr double kAlikeWithin = 0.1;  // of the slowest rank's time
constexpr int kBarLength = 30;
constexpr size_t kIndent = 10;

// The ranks on which one kernel behaves alike.
struct Group {
    const KernelProfile* slowest;
    Bound bound;
    double least_us;
    std::vector<uint32_t> ranks;
};

std::vector<Group> groups_of(const Profile& profile) {
    std::vector<const KernelProfile*> kernels;
    kernels.reserve(profile.kernels.size());
    for (const KernelProfile& kernel : profile.kernels) kernels.push_back(&kernel);
    std::ranges::stable_sort(kernels, std::greater(), &KernelProfile::task_us);
    std::vector<Group> groups;
    for (const KernelProfile* kernel : kernels) {
        Bound bound = bound_of(*kernel);
        auto group = std::ranges::find_if(groups, [&](const Group& known) {
            const KernelProfile& first = *known.slowest;
            return first.kernel == kernel->kernel && first.blocks == kernel->blocks &&
                   first.launches == kernel->launches && known.bound.name == bound.name &&
                   kernel->task_us >= (1 - kAlikeWithin) * first.task_us;
        });
        if (group == groups.end()) group = groups.insert(group, {kernel, std::move(bound), 0, {}});
        group->least_us = kernel->task_us;
        group->ranks.insert(std::ranges::upper_bound(group->ranks, kernel->rank), kernel->rank);
    }
    std::ranges::stable_sort(groups, std::greater(), [](const Group& group) { return group.slowest->total_us; });
    return groups;
}

// "ranks 0-3, 6"
std::string ranks_text(const std::vector<uint32_t>& ranks) {
    std::vector<std::string> runs;
    for (size_t first = 0, last = 0; first < ranks.size(); first = ++last) {
        while (last + 1 < ranks.size() && ranks[last + 1] == ranks[last] + 1) ++last;
        runs.push_back(first == last ? fmt::to_string(ranks[first]) : fmt::format("{}-{}", ranks[first], ranks[last]));
    }
    return fmt::format("rank{} {}", ranks.size() == 1 ? "" : "s", fmt::join(runs, ", "));
}

class KernelText {
public:
    KernelText(const Group& group, TextStyle style) : group_(group), kernel_(*group.slowest), style_(style) {}

    std::string write(bool names_ranks) {
        headline(names_ranks);
        paragraph("bound", group_.bound.name + ": " + group_.bound.reason);
        if (const std::string links = communication_of(kernel_); !links.empty()) paragraph("links", links);
        pipes();
        lines();
        for (const Advice& advice : advice_for(kernel_, group_.bound)) {
            const std::string place = advice.line ? place_and_caller(kernel_.lines[*advice.line]) + ": " : "";
            paragraph("advice", fmt::format("{}{} [{}]", place, advice.text, advice.topic), kGreen);
        }
        for (const std::string& caveat : caveats_of(kernel_)) paragraph("caveat", caveat);
        return std::move(text_);
    }

private:
    void row(std::string_view label, std::string_view text, const char* colour = kFaint) {
        text_ += fmt::format("  {}{:{}}{}\n", paint(style_, colour, label), "", kIndent - 2 - label.size(), text);
    }

    void paragraph(std::string_view label, std::string_view text, const char* colour = kFaint) {
        row(label, wrap(style_, printable(text), kIndent, kIndent), colour);
    }

    void headline(bool names_ranks) {
        const std::string head = fmt::format(
            "{}, {} block{}{}: {} modelled", printable(kernel_.kernel), kernel_.blocks, kernel_.blocks == 1 ? "" : "s",
            names_ranks ? ", " + ranks_text(group_.ranks) : "", time_text(kernel_.task_us));
        text_ += "\n" + paint(style_, kBold, head);
        if (time_text(group_.least_us) != time_text(kernel_.task_us)) {
            text_ += fmt::format(" on rank {}, and {} on the fastest", kernel_.rank, time_text(group_.least_us));
        }
        if (kernel_.launches > 1) {
            text_ += fmt::format("; the slowest of {} launches, which take {} in all", kernel_.launches,
                                 time_text(kernel_.total_us));
        }
        text_ += "\n";
    }

    std::string use_text(const CoreUse& use, size_t pipe, double us) const {
        return fmt::format("{:<11} {:>8} {:>4}",
                           is_server(use) ? std::string(kPipeNames[pipe])
                                          : fmt::format("{} {}", printable(use.kind), kPipeNames[pipe]),
                           time_text(us), share_text(us, kernel_.task_us));
    }

    void pipes() {
        const char* label = "cores";
        for (const CoreUse& use : kernel_.cores) {
            if (is_server(use)) continue;
            paragraph(std::exchange(label, ""),
                      fmt::format("{} of {} {}, which run for {} on average and {} at most", use.used, use.on_chip,
                                  use.kind, time_text(use.mean_us), time_text(use.longest_us)));
        }
        label = "pipes";
        for (const CoreUse& use : kernel_.cores) {
            for (size_t pipe = 0; pipe < kPipeNames.size(); ++pipe) {
                if (use.busy_us[pipe] <= 0 || (is_server(use) && pipe != kLinkPipe)) continue;
                const long filled = std::lround(kBarLength * std::min(use.busy_us[pipe] / kernel_.task_us, 1.0));
                row(std::exchange(label, ""),
                    fmt::format("{}  {}{}", use_text(use, pipe, use.busy_us[pipe]), std::string(filled, '#'),
                                paint(style_, kFaint, std::string(kBarLength - filled, '.'))));
            }
        }
    }

    // A helper's line is told apart by the first caller in which its uses differ.
    std::string place_and_caller(const LineCost& cost) const {
        if (cost.stack.empty()) return "(no source line)";
        size_t depth = cost.stack.size();
        for (const LineCost& other : kernel_.lines) {
            const auto differs = std::ranges::mismatch(cost.stack, other.stack).in1;
            if (differs != cost.stack.begin()) depth = std::min<size_t>(depth, differs - cost.stack.begin());
        }
        if (depth == cost.stack.size()) return place_of(cost.stack[0]);
        const std::string caller = place_of(cost.stack[depth]);
        return place_of(cost.stack[0]) + " from " + caller.substr(caller.rfind('/') + 1);
    }

    void lines() {
        const std::vector<size_t> order = costliest_lines(kernel_);
        std::set<std::string> quoted;
        for (size_t shown = 0; shown < std::min(order.size(), kMostLinesShown); ++shown) {
            const LineCost& cost = kernel_.lines[order[shown]];
            const double us = mean_us(kernel_, cost);
            if (shown != 0 && us < kLeastLineShare * kernel_.task_us) break;
            const std::string size =
                cost.gm_bytes != 0 && cost.calls != 0 ? " of " + bytes_text(1.0 * cost.gm_bytes / cost.calls) : "";
            row(shown == 0 ? "lines" : "",
                fmt::format("{}  {}: {}, {} call{}{}", use_text(kernel_.cores[cost.cores], cost.pipe, us),
                            paint(style_, kBold, place_and_caller(cost)), printable(cost.api), cost.calls,
                            cost.calls == 1 ? "" : "s", size));
            if (cost.stack.empty() || !quoted.insert(place_of(cost.stack[0])).second) continue;
            const std::vector<std::string> source = quote(cost.stack[0]);
            if (!source.empty()) row("", fmt::format("    {} {}", paint(style_, kFaint, "|"), fmt::join(source, " ")));
        }
    }

    const Group& group_;
    const KernelProfile& kernel_;
    TextStyle style_;
    std::string text_;
};

}  // namespace

std::string profile_text(const Report& report, TextStyle style) {
    if (style.columns < kNarrowestText) style.columns = 0;
    if (!report.profile || report.profile->kernels.empty()) {
        return report.verdict == Verdict::clean ? "ascrig: profile: no kernel was launched, so no time is modelled\n"
                                                : "";
    }
    const Profile& profile = *report.profile;
    std::string text =
        fmt::format("ascrig: profile: modelled times for the {}; the manual's timing page gives their error\n",
                    printable(profile.chip));
    const bool names_ranks = std::ranges::any_of(profile.kernels, std::identity(), &KernelProfile::rank);
    const std::vector<Group> groups = groups_of(profile);
    double unshown_us = 0;
    for (size_t at = 0; at < groups.size(); ++at) {
        if (at < kMostKernelsShown) {
            text += KernelText(groups[at], style).write(names_ranks);
        } else {
            unshown_us += groups[at].slowest->total_us;
        }
    }
    if (groups.size() > kMostKernelsShown) {
        text += fmt::format("\n{} more kernels take {} in all: --report and --html have them\n",
                            groups.size() - kMostKernelsShown, time_text(unshown_us));
    }
    if (profile.launches_omitted != 0) {
        text += fmt::format("\n{} launches are left out: a profile holds {} kernels\n", profile.launches_omitted,
                            kMostProfiledKernels);
    }
    if (report.verdict != Verdict::clean) {
        text += fmt::format("\nascrig: the verdict is \"{}\": these times may be of work that was wrong or cut short\n",
                            name_of(report.verdict));
    }
    return text;
}

}  // namespace ascrig::report
