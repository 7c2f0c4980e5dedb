#include "timing/profiles.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "isa/operations.h"
#include "machine/sites.h"

namespace ascrig::timing {
namespace {

constexpr auto kVectorPipe = static_cast<uint8_t>(Pipe::v);
constexpr auto kCubePipe = static_cast<uint8_t>(Pipe::m);

report::Roofline roofline_of(const LaunchTrace& launch, const Times& times, const chip::Chip& chip,
                             const chip::Rates& rates) {
    Tally all, vector, cube;
    for (size_t line = 0; line < launch.lines.size(); ++line) {
        all += launch.tallies[line];
        if (launch.lines[line].pipe == kVectorPipe) vector += launch.tallies[line];
        if (launch.lines[line].pipe == kCubePipe) cube += launch.tallies[line];
    }
    const auto per_us = [&](const Tally& unit, double halves_per_cycle, uint32_t cores) {
        const double per_cycle = unit.peak_quarter_cycles == 0 ? halves_per_cycle
                                                               : 4.0 * static_cast<double>(unit.operations) /
                                                                     static_cast<double>(unit.peak_quarter_cycles);
        return per_cycle * cores * rates.cycles_per_us;
    };
    return {.requested_bytes = static_cast<double>(all.gm_bytes),
            .hbm_bytes = times.hbm_bytes,
            .cube_operations = static_cast<double>(cube.operations),
            .vector_operations = static_cast<double>(vector.operations),
            .hbm_bytes_per_us = rates.nominal_hbm_bytes_per_us,
            .l2_bytes_per_us = rates.nominal_l2_bytes_per_us,
            .cube_operations_per_us = per_us(cube, 2 * 16 * 16 * 16, chip.cube_cores),
            .vector_operations_per_us = per_us(vector, rates.vector.has_registers ? 256 : 128, chip.vector_cores),
            .line_bytes = rates.path.line_bytes};
}

std::vector<std::string> caveats_of(const LaunchTrace& launch, const Times& times) {
    std::vector<std::string> caveats;
    std::set<std::string_view> guessed;
    for (size_t line = 0; line < launch.lines.size(); ++line) {
        if (launch.tallies[line].is_guessed) guessed.insert(isa::describe(launch.lines[line].op).api_name);
    }
    std::string names;
    for (const std::string_view name : guessed) names.append(names.empty() ? "" : ", ").append(name);
    if (!names.empty()) caveats.push_back(fmt::format("no time is published for {}: the model has an estimate", names));
    if (times.has_skipped_wait) caveats.emplace_back("a wait for a block that had no core yet counts for nothing");
    return caveats;
}

auto identity_of(const report::LineCost& line) {
    std::vector<std::tuple<std::string, int>> places;
    places.reserve(line.stack.size());
    for (const report::SourceLine& place : line.stack) places.emplace_back(place.file, place.line);
    return std::tuple(std::move(places), line.api, line.cores, line.pipe);
}

// In whole picoseconds, so that the order of the terms makes no difference.
double add_times(double sum_us, double more_us) { return (std::round(sum_us * 1e6) + std::round(more_us * 1e6)) / 1e6; }

void add(report::LineCost& into, const report::LineCost& more) {
    into.calls += more.calls;
    into.busy_us = add_times(into.busy_us, more.busy_us);
    into.conflict_us = add_times(into.conflict_us, more.conflict_us);
    into.gm_bytes += more.gm_bytes;
    into.rows += more.rows;
    into.unaligned_rows += more.unaligned_rows;
}

}  // namespace

RawProfile profile_of(const LaunchTrace& launch, Times times, const chip::Chip& chip, const chip::Rates& rates) {
    RawProfile raw;
    report::KernelProfile& profile = raw.profile;
    profile.task_us = times.task_us;
    profile.roofline = roofline_of(launch, times, chip, rates);
    profile.caveats = caveats_of(launch, times);
    profile.communication_us = times.communication_us;
    profile.hidden_us = times.hidden_us;
    for (size_t line = 0; line < launch.lines.size(); ++line) {
        const LineKey& key = launch.lines[line];
        const Tally& tally = launch.tallies[line];
        const double scalar_cycles =
            static_cast<double>(tally.scalar_cycles) + static_cast<double>(tally.calls) * rates.fitted.scalar_access;
        raw.sites.push_back(key.site);
        profile.lines.push_back(
            {.stack = {},
             .api = isa::describe(key.op).api_name,
             .cores = static_cast<uint8_t>(std::ranges::find(times.kinds, key.kind) - times.kinds.begin()),
             .pipe = key.pipe,
             .calls = tally.calls,
             .busy_us = key.pipe == kScalarPipe ? scalar_cycles / rates.cycles_per_us : times.line_us[line],
             .conflict_us = static_cast<double>(tally.conflict_cycles) / rates.cycles_per_us,
             .gm_bytes = tally.gm_bytes,
             .rows = tally.rows,
             .unaligned_rows = tally.unaligned_rows});
    }
    profile.cores = std::move(times.cores);
    profile.timeline = std::move(times.timeline);
    return raw;
}

report::KernelProfile with_source_lines(RawProfile raw) {
    report::KernelProfile& profile = raw.profile;
    struct Merged {
        report::LineCost line;
        std::vector<size_t> members;
    };
    std::map<decltype(identity_of({})), Merged> by_identity;
    for (size_t index = 0; index < profile.lines.size(); ++index) {
        report::LineCost& line = profile.lines[index];
        if (line.calls == 0) continue;  // only in passes of a polling loop that were left out
        line.stack = machine::source_lines(raw.sites[index]);
        Merged& merged = by_identity[identity_of(line)];
        if (merged.members.empty()) merged.line = {line.stack, line.api, line.cores, line.pipe};
        add(merged.line, line);
        merged.members.push_back(index);
    }
    std::vector<Merged> sorted;
    sorted.reserve(by_identity.size());
    for (auto& [identity, merged] : by_identity) sorted.push_back(std::move(merged));
    std::ranges::stable_sort(sorted, std::greater(), [](const Merged& merged) { return merged.line.busy_us; });

    std::vector<uint32_t> places(profile.lines.size());
    profile.lines.clear();
    for (Merged& merged : sorted) {
        for (const size_t member : merged.members) places[member] = profile.lines.size();
        profile.lines.push_back(std::move(merged.line));
    }
    for (report::Track& track : profile.timeline) {
        for (report::Slice& slice : track.slices) slice.line = places[slice.line];
    }
    return std::move(profile);
}

}  // namespace ascrig::timing
