#include "machine/findings.h"

#include <fmt/core.h>

#include <algorithm>

#include "machine/observer.h"
#include "machine/sites.h"

namespace ascrig::machine {
namespace {

report::Finding resolve(const Occurrence& occurrence, const std::string& kernel) {
    const Draft& draft = occurrence.draft;
    report::Finding finding{draft.rule,
                            draft.severity,
                            draft.message,
                            draft.hint,
                            {},
                            occurrence.kernel.empty() ? kernel : occurrence.kernel,
                            "",
                            0,
                            occurrence.stopped};
    for (const Draft::Place& place : draft.places) {
        report::Location location{place.role, source_lines(place.site)};
        const bool defining = finding.locations.size() < draft.defining_places;
        if (defining || !location.stack.empty()) finding.locations.push_back(std::move(location));
    }
    return finding;
}

// "0-3, 5"
std::string list_of(const std::vector<uint32_t>& numbers) {
    std::string text;
    for (auto number = numbers.begin(); number != numbers.end();) {
        const uint32_t first = *number;
        uint32_t last = first;
        for (++number; number != numbers.end() && *number == last + 1; ++number) ++last;
        text += (text.empty() ? "" : ", ") + std::to_string(first);
        if (last != first) text += fmt::format("-{}", last);
    }
    return text;
}

std::string list_of(const std::map<CoreKind, std::vector<uint32_t>>& cores) {
    std::string text;
    for (const auto& [kind, indices] : cores) {
        if (!text.empty()) text += ", ";
        text += kind == CoreKind::server ? "the HCCL server"
                                         : (kind == CoreKind::cube ? "AIC " : "AIV ") + list_of(indices);
    }
    return text;
}

// The ranks' launches end in any order, so the lowest rank has the say in a finding's message.
bool starts_on_lower_rank(const Occurrence& occurrence, const std::set<CoreName>& known) {
    return !occurrence.cores.empty() && !known.empty() &&
           std::ranges::min(occurrence.cores, {}, &CoreName::rank).rank <
               std::ranges::min(known, {}, &CoreName::rank).rank;
}

}  // namespace

std::string describe_ranks(const std::vector<uint32_t>& ranks) {
    return (ranks.size() == 1 ? "rank " : "ranks ") + list_of(ranks);
}

std::string to_string(CoreName core) { return to_string(std::set{core}); }

std::string to_string(const std::set<CoreName>& cores) {
    std::map<int16_t, std::map<CoreKind, std::vector<uint32_t>>> by_rank;
    for (const CoreName core : cores) by_rank[core.rank][core.kind].push_back(core.index);
    std::vector<std::pair<std::string, std::vector<uint32_t>>> groups;
    for (const auto& [rank, its_cores] : by_rank) {
        std::string list = list_of(its_cores);
        if (groups.empty() || groups.back().first != list)
            groups.emplace_back(std::move(list), std::vector<uint32_t>());
        if (rank != CoreName::kNoRank) groups.back().second.push_back(rank);
    }
    std::string text;
    for (const auto& [list, ranks] : groups) {
        text += (text.empty() ? "" : "; ") + list;
        if (!ranks.empty()) text += " of " + describe_ranks(ranks);
    }
    return text;
}

bool DraftList::repeat(report::Rule rule, report::Severity severity, SiteId first, SiteId second) {
    const auto found = index_.find({rule, first, second});
    if (found == index_.end() || severity > occurrences_[found->second].draft.severity) return false;
    ++occurrences_[found->second].count;
    return true;
}

Occurrence* DraftList::add(Draft draft, CoreName core) {
    const SiteId first = draft.places[0].site;
    const SiteId second = draft.defining_places > 1 ? draft.places[1].site : 0;
    if (repeat(draft.rule, draft.severity, first, second)) return nullptr;
    index_[{draft.rule, first, second}] = occurrences_.size();
    return &occurrences_.emplace_back(Occurrence{std::move(draft), {core}});
}

uint64_t DraftList::count() const {
    uint64_t total = 0;
    for (const Occurrence& occurrence : occurrences_) total += occurrence.count;
    return total;
}

std::vector<Occurrence> DraftList::take() {
    index_.clear();
    return std::exchange(occurrences_, {});
}

bool Findings::is_suppressed(const Occurrence& occurrence, const report::Finding& finding) const {
    return !occurrence.stopped && settings_.suppress && settings_.suppress(finding);
}

void Findings::add(std::vector<Occurrence> occurrences, const std::string& kernel) {
    if (occurrences.empty()) return;
    std::ranges::stable_sort(occurrences, {}, &Occurrence::cores);
    const std::lock_guard lock(mutex_);
    std::set<size_t> fresh;
    std::set<size_t> touched;
    for (const Occurrence& occurrence : occurrences) {
        report::Finding finding = resolve(occurrence, kernel);
        const bool suppressed = is_suppressed(occurrence, finding);
        Key key{finding.rule, finding.kernel + (suppressed ? " suppressed" : ""), {}};
        for (unsigned index = 0; index < occurrence.draft.defining_places; ++index) {
            const std::vector<report::SourceLine>& stack = finding.locations[index].stack;
            std::get<2>(key).emplace(stack.empty() ? std::pair{finding.message, 0}
                                                   : std::pair{stack.front().file, stack.front().line});
        }
        const auto [found, is_new] = index_.try_emplace(std::move(key), entries_.size());
        if (is_new) entries_.push_back({finding, {}, suppressed});
        Entry& entry = entries_[found->second];
        if (is_new || finding.severity > entry.finding.severity) {
            finding.count = entry.finding.count;
            entry.finding = std::move(finding);
            fresh.insert(found->second);
        } else if (finding.severity == entry.finding.severity && starts_on_lower_rank(occurrence, entry.cores)) {
            entry.finding.message = std::move(finding.message);
        }
        entry.finding.count += occurrence.count;
        entry.finding.stopped |= occurrence.stopped;
        entry.cores.insert(occurrence.cores.begin(), occurrence.cores.end());
        touched.insert(found->second);
    }
    for (const size_t index : touched) entries_[index].finding.cores = to_string(entries_[index].cores);
    for (const size_t index : fresh) {
        if (settings_.announce && !entries_[index].suppressed) settings_.announce(entries_[index].finding);
    }
}

void Findings::record_launch(report::LaunchRecord launch) {
    const std::lock_guard lock(mutex_);
    if (launches_.size() < kMostLaunchRecords) {
        launches_.push_back(std::move(launch));
    } else {
        ++launches_omitted_;
    }
}

void Findings::notify(const Occurrence& occurrence, const std::string& kernel) const {
    if (!settings_.on_error || occurrence.draft.severity != report::Severity::error) return;
    report::Finding finding = resolve(occurrence, kernel);
    finding.cores = to_string(std::set(occurrence.cores.begin(), occurrence.cores.end()));
    if (!is_suppressed(occurrence, finding)) settings_.on_error(finding);
}

void Findings::notify_and_add(std::vector<Occurrence> occurrences) {
    for (const Occurrence& occurrence : occurrences) notify(occurrence, "");
    add(std::move(occurrences), "");
}

report::Report Findings::report() const {
    const std::lock_guard lock(mutex_);
    report::Report result;
    for (const Entry& entry : entries_) {
        if (entry.suppressed) {
            ++result.suppressed;
        } else {
            result.findings.push_back(entry.finding);
        }
    }
    result.verdict = report::judge(result.findings, Verdict::clean);
    result.launches = launches_;
    result.launches_omitted = launches_omitted_;
    for (const auto& observer : settings_.observers) observer->fill_in_report(result);
    return result;
}

report::Report Findings::take_report() {
    const std::lock_guard lock(mutex_);
    report::Report result = report();
    index_.clear();
    entries_.clear();
    launches_.clear();
    launches_omitted_ = 0;
    return result;
}

}  // namespace ascrig::machine
