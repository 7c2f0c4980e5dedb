#include "report/diagnosis.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace ascrig::report {
namespace {

// Of a memory's nominal rate. Tuned kernels that both read and write reach about 0.7 on the 910B.
constexpr double kSaturated = 0.62;

std::string three_digits(double value, std::string_view unit) {
    return fmt::format("{:.{}f} {}", value, value < 9.995 ? 2 : value < 99.95 ? 1 : 0, unit);
}

void find_busiest_pipe(const KernelProfile& kernel, Bound& bound) {
    for (size_t cores = 0; cores < kernel.cores.size(); ++cores) {
        const CoreUse& use = kernel.cores[cores];
        if (is_server(use)) continue;
        bound.cores_us = std::max(bound.cores_us, use.longest_us);
        const auto* busiest = std::ranges::max_element(use.busy_us);
        if (*busiest <= bound.busy_us) continue;
        bound.cores = cores;
        bound.pipe = busiest - use.busy_us.begin();
        bound.busy_us = *busiest;
    }
}

// The least that it can be, since busy pipes may overlap.
double waiting_us(const KernelProfile& kernel) {
    double running = 0;
    double busy = kernel.communication_us - kernel.hidden_us;
    for (const CoreUse& use : kernel.cores) {
        if (is_server(use)) continue;
        running = std::max(running, use.mean_us);
        busy = std::accumulate(use.busy_us.begin(), use.busy_us.end(), busy);
    }
    return running - busy;
}

bool moves_gm(const KernelProfile& kernel, const Bound& bound) {
    return std::ranges::any_of(kernel.lines, [&](const LineCost& line) {
        return line.cores == bound.cores && line.pipe == bound.pipe && line.pipe != kScalarPipe && line.gm_bytes != 0;
    });
}

}  // namespace

Bound bound_of(const KernelProfile& kernel) {
    using Kind = Bound::Kind;
    Bound bound;
    find_busiest_pipe(kernel, bound);
    const auto is = [&](Kind kind, std::string name, std::string reason) {
        bound.kind = kind;
        bound.name = std::move(name);
        bound.reason = std::move(reason);
        return bound;
    };
    const auto of_task = [&](double us) {
        return fmt::format("{}, {} of the time", time_text(us), share_text(us, kernel.task_us));
    };
    double last_us = 0;
    for (const CoreUse& use : kernel.cores) last_us = std::max(last_us, use.longest_us);
    const double launching = kernel.task_us - last_us;
    const double waiting = waiting_us(kernel);
    const double longest = std::max({launching, waiting, kernel.communication_us, bound.busy_us});
    if (longest == launching || longest <= 0) {
        return is(Kind::launch, "launch cost", "starting and ending the launch takes " + of_task(launching));
    }
    if (longest == kernel.communication_us) {
        return is(Kind::links, "the links", "collectives are under way for " + of_task(kernel.communication_us));
    }
    if (longest == waiting) return is(Kind::waits, "waits", "no pipe is busy for at least " + of_task(waiting));

    const Roofline& roof = kernel.roofline;
    const auto saturates = [&](double bytes, double nominal) {
        return nominal > 0 && bytes >= kSaturated * nominal * bound.cores_us && moves_gm(kernel, bound);
    };
    const auto traffic = [&](double bytes, double nominal) {
        return fmt::format("{} at {} while the cores run, {} of its nominal {}", bytes_text(bytes),
                           rate_text(bytes / bound.cores_us), share_text(bytes / bound.cores_us, nominal),
                           rate_text(nominal));
    };
    if (saturates(roof.hbm_bytes, roof.hbm_bytes_per_us)) {
        return is(Kind::hbm, "HBM", traffic(roof.hbm_bytes, roof.hbm_bytes_per_us));
    }
    if (saturates(roof.requested_bytes, roof.l2_bytes_per_us)) {
        return is(Kind::l2, "L2", traffic(roof.requested_bytes, roof.l2_bytes_per_us));
    }
    return is(Kind::pipe, fmt::format("{} {}", kernel.cores[bound.cores].kind, kPipeNames[bound.pipe]),
              "the busiest pipe works for " + of_task(bound.busy_us));
}

std::vector<std::string> caveats_of(const KernelProfile& kernel) {
    std::vector<std::string> caveats = kernel.caveats;
    if (kernel.communication_us > 0) {
        caveats.emplace_back("the times of kernels that communicate have no check against a device");
    }
    return caveats;
}

std::string communication_of(const KernelProfile& kernel) {
    if (kernel.communication_us <= 0) return "";
    return fmt::format("{} of collectives, of which {} ({}) is hidden behind cube or vector work",
                       time_text(kernel.communication_us), time_text(kernel.hidden_us),
                       share_text(kernel.hidden_us, kernel.communication_us));
}

double mean_us(const KernelProfile& kernel, const LineCost& line) {
    return line.busy_us / std::max(kernel.cores.at(line.cores).used, 1U);
}

std::vector<size_t> costliest_lines(const KernelProfile& kernel) {
    std::vector<size_t> order(kernel.lines.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](size_t line) { return mean_us(kernel, kernel.lines[line]); });
    return order;
}

std::string time_text(double us) { return us < 1e4 ? three_digits(us, "us") : three_digits(us / 1e3, "ms"); }

std::string bytes_text(double bytes) {
    if (bytes < 1024) return fmt::format("{:.0f} B", bytes);
    for (const char* unit : {"KiB", "MiB"}) {
        bytes /= 1024;
        if (bytes < 1024) return three_digits(bytes, unit);
    }
    return three_digits(bytes / 1024, "GiB");
}

std::string rate_text(double bytes_per_us) {
    return bytes_per_us < 1e6 ? three_digits(bytes_per_us / 1e3, "GB/s") : three_digits(bytes_per_us / 1e6, "TB/s");
}

std::string share_text(double part, double whole) { return fmt::format("{:.0f}%", whole > 0 ? 100 * part / whole : 0); }

}  // namespace ascrig::report
