#include "machine/findings.h"

#include <fmt/core.h>

#include <algorithm>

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

}  // namespace

std::string to_string(CoreName core) {
    return fmt::format("{} {}", core.kind == CoreKind::cube ? "AIC" : "AIV", core.index);
}

std::string to_string(const std::set<CoreName>& cores) {
    std::string text;
    std::optional<CoreKind> kind;
    for (auto core = cores.begin(); core != cores.end();) {
        const CoreName first = *core;
        uint32_t last = first.index;
        for (++core; core != cores.end() && *core == CoreName{first.kind, last + 1}; ++core) ++last;
        text += (kind ? ", " : "") + (kind == first.kind ? std::to_string(first.index) : to_string(first));
        if (last != first.index) text += fmt::format("-{}", last);
        kind = first.kind;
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
    return result;
}

}  // namespace ascrig::machine
