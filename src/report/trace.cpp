// Chrome's trace event format. Each kernel's slowest launch is shown once, after that of the kernel before it.
#include <fmt/format.h>

#include <cmath>
#include <filesystem>
#include <map>
#include <set>

#include "report/diagnosis.h"
#include "report/json.h"
#include "report/profile_forms.h"

namespace ascrig::report {
namespace {

// Perfetto counts in nanoseconds, and drops a slice that rounding makes overlap the last.
int64_t nanoseconds(double us) { return std::llround(us * 1000); }

std::string slice_name(const LineCost& cost) {
    if (cost.stack.empty()) return cost.api;
    const SourceLine& line = cost.stack.front();
    return fmt::format("{} {}:{}", cost.api, std::filesystem::path(line.file).filename().string(), line.line);
}

class Trace {
public:
    void add(const KernelProfile& kernel, int64_t start_ns) {
        const uint32_t process = kernel.rank + 1;  // Perfetto keeps 0 for the idle task
        if (processes_.insert(process).second) {
            name("process", process, 0, fmt::format("rank {}", kernel.rank), kernel.rank);
        }
        const Json facts = {{"blocks", kernel.blocks}, {"launches", kernel.launches}, {"bound", bound_of(kernel).name}};
        slice(process, thread(process, "launches", 0), start_ns, start_ns + nanoseconds(kernel.task_us),
              dump(kernel.kernel), ",\"args\":" + dump(facts));

        std::vector<std::string> names;
        names.reserve(kernel.lines.size());
        for (const LineCost& cost : kernel.lines) names.push_back(dump(slice_name(cost)));
        for (const Track& track : kernel.timeline) {
            const CoreUse& use = kernel.cores.at(track.cores);
            const uint32_t kind = is_server(use) ? 1 : use.kind == "AIC" ? 2 : 3;
            const uint32_t id =
                thread(process, fmt::format("{} {:02} {}", use.kind, track.core, kPipeNames[track.pipe]),
                       (kind << 16 | track.core) * kPipeNames.size() + track.pipe);
            int64_t end = start_ns;
            for (const Slice& one : track.slices) {
                const int64_t start = std::max(end, start_ns + nanoseconds(one.start_us));
                end = std::max(start, start_ns + nanoseconds(one.start_us + one.duration_us));
                slice(process, id, start, end, names.at(one.line),
                      one.instructions == 1 ? ""
                                            : fmt::format(R"(,"args":{{"instructions":{},"busy_us":{:.3f}}})",
                                                          one.instructions, one.busy_us));
            }
        }
    }

    std::string finish(const Json& about) && {
        if (events_.back() == ',') events_.pop_back();
        events_ += "\n],\"displayTimeUnit\":\"ns\",\"otherData\":" + dump(about) + "}\n";
        return std::move(events_);
    }

private:
    void name(const std::string& what, uint32_t process, uint32_t id, const std::string& text, uint32_t order) {
        const auto describe = [&](const char* field, const Json& value) {
            const Json event = {
                {"ph", "M"}, {"pid", process}, {"tid", id}, {"name", what + "_" + field}, {"args", {{field, value}}}};
            events_ += "\n" + dump(event) + ",";
        };
        describe("name", text);
        describe("sort_index", order);
    }

    // Perfetto wants a thread's id to be unique among all processes, and none of theirs.
    uint32_t thread(uint32_t process, const std::string& text, uint32_t order) {
        constexpr uint32_t kFirstThread = 10000;
        const auto [known, is_new] = threads_.try_emplace({process, order}, kFirstThread + threads_.size());
        if (is_new) name("thread", process, known->second, text, order);
        return known->second;
    }

    void slice(uint32_t process, uint32_t id, int64_t start, int64_t end, std::string_view name,
               std::string_view more) {
        fmt::format_to(std::back_inserter(events_),
                       "\n{{\"ph\":\"X\",\"pid\":{},\"tid\":{},\"ts\":{}.{:03},\"dur\":{}.{:03},\"name\":{}{}}},",
                       process, id, start / 1000, start % 1000, (end - start) / 1000, (end - start) % 1000, name, more);
    }

    std::string events_ = "{\"traceEvents\":[";
    std::set<uint32_t> processes_;
    std::map<std::pair<uint32_t, uint32_t>, uint32_t> threads_;
};

}  // namespace

std::string to_trace(const Report& report) {
    Json about = {{"times", "modelled by ascrig, not measured"}, {"verdict", name_of(report.verdict)}};
    if (!report.message.empty()) about["message"] = report.message;
    Trace trace;
    if (!report.profile) return std::move(trace).finish(about);
    about["chip"] = report.profile->chip;

    // One kernel starts at the same time on all its ranks.
    const std::vector<KernelProfile>& kernels = report.profile->kernels;
    std::vector<bool> is_added(kernels.size());
    int64_t start_ns = 0;
    for (size_t first = 0; first < kernels.size(); ++first) {
        double longest_us = 0;
        for (size_t at = first; at < kernels.size(); ++at) {
            const KernelProfile& kernel = kernels[at];
            if (is_added[at] || kernel.kernel != kernels[first].kernel || kernel.blocks != kernels[first].blocks)
                continue;
            is_added[at] = true;
            trace.add(kernel, start_ns);
            longest_us = std::max(longest_us, kernel.task_us);
        }
        start_ns += nanoseconds(longest_us);
    }
    return std::move(trace).finish(about);
}

}  // namespace ascrig::report
