#include "jobs/coverage.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "driver/apis.h"
#include "driver/needs.h"

namespace ascrig::jobs {
namespace {

using driver::Api;
using driver::Coverage;
using driver::join;
using driver::kChipFamilies;

constexpr std::string_view kCoverageNames[] = {"modelled", "partly", "absent"};

constexpr std::string_view kPageHeading = R"(# API coverage

What ascrig has of the APIs in the vendor's reference. `ascrig coverage` prints the same table, and
[`ascrig coverage FILE...`](running.md#ascrig-coverage) says what your sources need of it. `scripts/coverage.py` writes
this page.

The chips are those that the reference gives an API. It counts as modelled if ascrig declares its name and has no
known gap in it; one that is partly modelled stops with exit 4 in the cases named, and an absent one always does. APIs
of older chips alone are not listed. The reference does not cover the intrinsics, ACL, aclnn or HCCL on the host, so
more of those are absent than are listed.
)";

std::string_view name_of(Coverage coverage) { return kCoverageNames[static_cast<unsigned>(coverage)]; }

std::string_view family_of(const chip::Chip& chip) { return chip.fabric.family; }

std::string chips_of(const Api& api) {
    return api.chips.size() == std::size(kChipFamilies) ? "all" : join({api.chips.begin(), api.chips.end()}, ", ");
}

// So that Markdown shows __ubuf__ and <false> as they are.
std::string escaped(std::string_view text) {
    std::string result;
    for (const char letter : text) {
        if (letter == '_' || letter == '<' || letter == '*') result += '\\';
        result += letter;
    }
    return result;
}

using Family = std::span<const Api>;

std::vector<Family> families() {
    std::vector<Family> families;
    for (const Api& api : driver::all_apis()) {
        if (families.empty() || families.back().front().family != api.family) families.emplace_back(&api, 0);
        families.back() = {families.back().data(), families.back().size() + 1};
    }
    return families;
}

std::string counts_of(std::string_view title, Family family) {
    std::string row = fmt::format("| {} |", title);
    for (const std::string_view chip : kChipFamilies) {
        unsigned counts[std::size(kCoverageNames)] = {};
        for (const Api& api : family) counts[static_cast<unsigned>(api.coverage)] += api.is_on(chip) ? 1 : 0;
        row += fmt::format(" {} / {} / {} |", counts[0], counts[1], counts[2]);
    }
    return row + "\n";
}

std::string section_of(Family family) {
    // APIs that are alike in all else share a row.
    std::map<std::tuple<Coverage, std::string, std::string>, Words> rows;
    for (const Api& api : family) {
        const std::string gaps = api.coverage == Coverage::partly ? ". Missing: " + escaped(join(api.gaps, "; ")) : "";
        const std::string name = api.full_name();
        const bool is_code = driver::is_word_letter(name.back()) && !driver::contains(name, " ");
        rows[{api.coverage, chips_of(api), gaps}].push_back(is_code ? "`" + name + "`" : escaped(name));
    }
    std::string text = fmt::format("\n## {}\n\n| Status | Chips | APIs |\n|---|---|---|\n", family.front().family);
    for (const auto& [key, names] : rows) {
        const auto& [coverage, chips, gaps] = key;
        text += fmt::format("| {} | {} | {}{} |\n", name_of(coverage), chips, join(names, ", "), gaps);
    }
    return text;
}

}  // namespace

std::string coverage_listing(const std::string& chip_name) {
    const chip::Chip* const only = chip::find_chip(chip_name);
    const auto line = [&](std::string_view name, const auto& cell_of, std::string_view rest) {
        std::string text = fmt::format("{:<50}", name);
        for (const std::string_view chip : kChipFamilies) {
            if (only == nullptr || chip == family_of(*only)) text += fmt::format("{:<10}", cell_of(chip));
        }
        return text + std::string(rest) + "\n";
    };
    std::string text = line("API", std::identity{}, "family");
    for (const Api& api : driver::all_apis()) {
        if (only != nullptr && !api.is_on(family_of(*only))) continue;
        const std::string gaps = api.coverage == Coverage::partly ? "; missing: " + join(api.gaps, "; ") : "";
        text += line(
            api.full_name(), [&](std::string_view chip) { return api.is_on(chip) ? name_of(api.coverage) : "-"; },
            std::string(api.family) + gaps);
    }
    return text;
}

std::string coverage_page() {
    std::string page = std::string(kPageHeading) + "\n| Modelled / partly / absent |";
    std::string rule = "|---|";
    for (const std::string_view chip : kChipFamilies) {
        page += fmt::format(" {} |", chip);
        rule += "---|";
    }
    page += "\n" + rule + "\n";
    for (const Family family : families()) page += counts_of(family.front().family, family);
    page += counts_of("All", driver::all_apis());
    for (const Family family : families()) page += section_of(family);
    page += "\n## Other gaps\n\nThese stop with exit 4 too.\n\n";
    for (const std::string& gap : driver::other_gaps()) page += "- " + escaped(gap) + "\n";
    return page;
}

report::Report check_coverage(const Words& sources, const BuildOptions& build, const runtime::Options& options) {
    const driver::BuildRequest request = build_request(sources, build, options);
    const chip::Chip* const named = chip::find_chip(options.chip);
    const std::string_view chip =
        family_of(named != nullptr ? *named : *chip::default_chip(request.compile.architecture->number));
    report::Report report;
    size_t absent = 0;
    for (const std::string& source : sources) {
        if (std::filesystem::is_directory(source) || driver::kind_of_input(source) == driver::InputKind::linker_input) {
            throw Error(source + " is no source: name the .asc, .cpp or .h files");
        }
        for (const driver::Need& need : driver::unmet_needs(source, request.compile, chip)) {
            if (std::ranges::count(report.findings, need.message, &report::Finding::message) != 0) continue;
            report::Finding& finding = report.findings.emplace_back();
            finding.rule = report::Rule::not_modelled;
            finding.severity = need.is_absent ? report::Severity::error : report::Severity::warning;
            finding.message = need.message;
            finding.stopped = true;  // so no suppression is offered
            if (need.first_use.line != 0) finding.locations.push_back({"first used", {need.first_use}});
            absent += need.is_absent ? 1 : 0;
        }
    }
    // What is absent comes last, where a terminal shows it.
    std::stable_partition(report.findings.begin(), report.findings.end(),
                          [](const report::Finding& finding) { return finding.severity == report::Severity::warning; });
    for (const report::Finding& finding : report.findings) {
        std::fputs(report::to_text(finding, report::style_of_stderr()).c_str(), stderr);
    }
    fmt::print(stderr, "ascrig: of what the sources need on the {}, {} absent\n", chip,
               absent == 0 ? "nothing is" : fmt::format("{} {}", absent, absent == 1 ? "thing is" : "things are"));
    report.verdict = absent == 0 ? Verdict::clean : Verdict::unsupported;
    return report;
}

}  // namespace ascrig::jobs
