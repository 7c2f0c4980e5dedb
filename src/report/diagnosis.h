// What a kernel's modelled times say: what bounds it, and what to change.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "report/profile.h"

namespace ascrig::report {

struct Bound {
    enum class Kind : uint8_t { pipe, hbm, l2, links, launch, waits };
    Kind kind = Kind::launch;
    std::string name;    // "HBM", "AIV mte2"
    std::string reason;  // with its figures

    // The busiest pipe of any cube or vector core, whether or not it is the bound.
    size_t cores = 0;
    size_t pipe = 0;
    double busy_us = 0;
    double cores_us = 0;  // until the last of those cores ends
};

struct Advice {
    std::string_view topic;      // "no-overlap"
    std::string text;            // the figure, and then the remedy
    std::optional<size_t> line;  // its place in KernelProfile::lines
    double stake_us = 0;         // roughly the most that following it can save
};

Bound bound_of(const KernelProfile& kernel);

// The largest stake first. Empty for a kernel that is at its bound.
std::vector<Advice> advice_for(const KernelProfile& kernel, const Bound& bound);

// The kernel's own, and those that follow from what it did.
std::vector<std::string> caveats_of(const KernelProfile& kernel);

// Empty for a kernel that ran no collective.
std::string communication_of(const KernelProfile& kernel);

// A line's time on its pipe, as a mean over the cores of its kind.
double mean_us(const KernelProfile& kernel, const LineCost& line);

// Places in KernelProfile::lines, the longest mean time first.
std::vector<size_t> costliest_lines(const KernelProfile& kernel);

inline bool is_server(const CoreUse& use) { return use.kind == "server"; }

// Three digits and a unit: "12.3 us", "1.50 KiB", "1.24 TB/s", "74%".
std::string time_text(double us);
std::string bytes_text(double bytes);
std::string rate_text(double bytes_per_us);
std::string share_text(double part, double whole);

}  // namespace ascrig::report
