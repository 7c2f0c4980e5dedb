// Collects drafts from all cores, and makes one finding of those that stand on the same source lines.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "machine/draft.h"
#include "machine/machine.h"

namespace ascrig::machine {

// As GetBlockIdx counts them.
struct CoreName {
    CoreKind kind;
    uint32_t index;
    int16_t rank = kNoRank;

    static constexpr int16_t kNoRank = -1;  // its device has joined no communication domain

    bool operator==(const CoreName&) const = default;
    auto operator<=>(const CoreName& other) const {
        return std::tie(rank, kind, index) <=> std::tie(other.rank, other.kind, other.index);
    }
};

std::string to_string(CoreName core);                    // "AIV 3"
std::string to_string(const std::set<CoreName>& cores);  // "AIC 0-3, AIV 0, 2", "AIV 1 of ranks 0-7"

std::string describe_ranks(const std::vector<uint32_t>& ranks);  // "rank 3", "ranks 0-2, 5"

struct Occurrence {
    Draft draft;
    std::vector<CoreName> cores;
    uint64_t count = 1;
    bool stopped = false;  // the core could not go on
    std::string kernel{};  // for one that is found outside its launch
};

// One core's drafts, each kept once.
class DraftList {
public:
    // Counts a repeat of a draft that is already here. It spares a hot loop the making of a message.
    bool repeat(report::Rule rule, report::Severity severity, SiteId first, SiteId second = 0);
    // Null if it was a repeat.
    Occurrence* add(Draft draft, CoreName core);
    std::vector<Occurrence> take();
    uint64_t count() const;  // with the repeats

private:
    std::map<std::tuple<report::Rule, SiteId, SiteId>, size_t> index_;
    std::vector<Occurrence> occurrences_;
};

class Findings {
public:
    static constexpr size_t kMostLaunchRecords = 10000;

    explicit Findings(const Settings& settings) : settings_(settings) {}

    // What one launch or host call found. The order of its cores' ends makes no difference.
    void add(std::vector<Occurrence> occurrences, const std::string& kernel);
    void record_launch(report::LaunchRecord launch);
    // Calls Settings::on_error, if it applies.
    void notify(const Occurrence& occurrence, const std::string& kernel) const;
    // Both, for what was found outside any launch.
    void notify_and_add(std::vector<Occurrence> occurrences);
    report::Report report() const;
    report::Report take_report();

private:
    struct Entry {
        report::Finding finding;
        std::set<CoreName> cores;
        bool suppressed;
    };
    using Key = std::tuple<report::Rule, std::string, std::set<std::pair<std::string, int>>>;

    bool is_suppressed(const Occurrence& occurrence, const report::Finding& finding) const;

    const Settings& settings_;
    mutable std::recursive_mutex mutex_;  // recursive, for a signal handler
    std::map<Key, size_t> index_;
    std::vector<Entry> entries_;
    std::vector<report::LaunchRecord> launches_;
    uint64_t launches_omitted_ = 0;
};

}  // namespace ascrig::machine
