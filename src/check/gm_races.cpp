#include "check/gm_races.h"

#include <fmt/core.h>

#include <map>
#include <set>

#include "ascrig/api/workspace.h"
#include "machine/sites.h"

namespace ascrig::check {
namespace {

using machine::Draft;
using report::Rule;

bool is_host_call(const Accessor& accessor) { return accessor.stream == machine::TaskOrder::kHost; }

bool is_server(const Accessor& accessor) { return accessor.is_core() && accessor.core.name.kind == CoreKind::server; }

bool is_between_ranks(const Conflict& conflict) {
    const auto [lower, higher] = std::minmax(conflict.first.core.name.rank, conflict.second.core.name.rank);
    return lower != machine::CoreName::kNoRank && lower != higher;
}

Rule rule_of(const Conflict& conflict) {
    const auto either = [&](AccessKind kind) { return conflict.first.kind == kind || conflict.second.kind == kind; };
    if (either(AccessKind::free)) return Rule::use_after_free;
    if (is_between_ranks(conflict)) return Rule::rank_race;
    if (conflict.first.op == Op::hccl_finalize || conflict.second.op == Op::hccl_finalize) return Rule::hccl_misuse;
    if (conflict.first.core.launch != conflict.second.core.launch) {
        return is_host_call(conflict.first) || is_host_call(conflict.second) ? Rule::host_race : Rule::stream_race;
    }
    if (either(AccessKind::whole_line)) return Rule::shared_cache_line;
    if (either(AccessKind::write_back)) return Rule::stale_cache;
    return is_server(conflict.first) || is_server(conflict.second) ? Rule::collective_race : Rule::core_race;
}

// Nothing for an access to a flag, unless that is one which its reader no longer had to wait for.
std::optional<Rule> judge(const Conflict& conflict, AllocationLog& allocation) {
    const Rule rule = rule_of(conflict);
    const Accessor& reader = conflict.second;
    if (rule == Rule::rank_race && reader.kind == AccessKind::read &&
        allocation.flags.was_polled_only_before(conflict.address, reader.core.launch)) {
        return Rule::stale_flag;
    }
    const bool flags_may_race = rule == Rule::core_race || rule == Rule::stream_race || rule == Rule::host_race ||
                                rule == Rule::rank_race || rule == Rule::collective_race;
    return flags_may_race && allocation.flags.is_flag(conflict.address) ? std::nullopt : std::optional(rule);
}

// As when every core runs a kernel that was written for one.
bool stores_same_values(const Conflict& conflict) {
    const auto& [first, second, address] = conflict;
    return first.kind == AccessKind::write && second.kind == AccessKind::write && first.site == second.site &&
           first.fingerprint == second.fingerprint && first.core.launch == second.core.launch;
}

// Site numbers follow the schedule; source lines do not.
std::pair<std::string, int> line_of(const Accessor& accessor) {
    const std::vector<report::SourceLine> lines = machine::source_lines(accessor.site);
    return lines.empty() ? std::pair<std::string, int>{} : std::pair{lines.front().file, lines.front().line};
}

// Earlier tasks first; within a launch or between ranks, what the cache does, then writes, then lower cores.
void put_in_order(Conflict& conflict) {
    const auto rank = [&](const Accessor& accessor) {
        return std::tuple(is_between_ranks(conflict) ? 0 : accessor.core.launch, -static_cast<int>(accessor.kind),
                          accessor.core.name);
    };
    if (rank(conflict.second) < rank(conflict.first)) std::swap(conflict.first, conflict.second);
}

std::string who(const Accessor& accessor) {
    if (accessor.is_core()) return fmt::format("{} in kernel {}", accessor.api_name, accessor.kernel);
    return is_host_call(accessor) ? "the host" : "an asynchronous copy";
}

const char* advise_on_collective(const Conflict& conflict) {
    const Accessor& collective = is_server(conflict.first) ? conflict.first : conflict.second;
    return collective.kind == AccessKind::read ? "let every core's writes to sendBuf end before the poster's Commit, "
                                                 "with a barrier of all cores that follows "
                                                 "their pipes; write it again only after Wait"
                                               : "touch recvBuf only after a Wait that covers this round, or before a "
                                                 "barrier that comes before its Commit";
}

Draft explain(Rule rule, const Conflict& conflict, const AllocationLog& allocation) {
    const auto& [first, second, address] = conflict;
    const std::string where = allocation.describe(address);
    const std::string first_core = to_string(first.core.name);
    const std::string second_core = to_string(second.core.name);
    Draft draft(rule, "", "",
                {{first.site, noun_of(first.kind)}, {second.site, noun_of(second.kind)}, allocation.place()});
    draft.defining_places = 2;
    switch (rule) {
        case Rule::hccl_misuse:
            draft.severity = report::Severity::warning;
            draft.message = fmt::format("Finalize on {} may clear the count that a Wait on {} has yet to see",
                                        first_core, second_core);
            draft.hint = "the device then hangs: put a barrier of all cores between their last Wait and Finalize";
            draft.places = {{first.site, "finalised"}, {second.site, "waits"}};
            break;
        case Rule::stale_flag:
            draft.message =
                fmt::format("{} on {} finds {} as an earlier launch left it, and does not wait for the write of {}",
                            second.api_name, second_core, where, first_core);
            draft.hint =
                "clear the very word that is polled once it has been seen, or let each launch wait for another value";
            break;
        case Rule::collective_race:
        case Rule::rank_race:
        case Rule::core_race:
            draft.message = fmt::format("{} on {} {} {}, and {} on {} {} it, in no order", first.api_name, first_core,
                                        verb_of(first.kind), where, second.api_name, second_core, verb_of(second.kind));
            draft.hint = second.kind == AccessKind::read
                             ? "put SyncAll between the two, or a cross-core flag that the first one's pipe sets"
                             : "give each core bytes of its own (DataCopyPad stores an exact length), make both writes "
                               "atomic, or put SyncAll between them";
            if (rule == Rule::collective_race) draft.hint = advise_on_collective(conflict);
            if (rule == Rule::rank_race) {
                draft.hint =
                    "write a flag once the first access has ended, and poll it before the second; a flag inside a "
                    "message covers only its own aligned 512 bytes, on the 910_93";
            }
            if (rule == Rule::core_race && stores_same_values(conflict)) {
                draft.severity = report::Severity::warning;
                draft.hint = "they seem to store the same values: offset each core by GetBlockIdx, or launch one block";
            }
            break;
        case Rule::stale_cache:
            draft.message = fmt::format("{} on {} leaves {} in its data cache, while {} on {} {} it", first.api_name,
                                        first_core, where, second.api_name, second_core, verb_of(second.kind));
            draft.hint = "call DataCacheCleanAndInvalid on it after the store, and before the sync";
            break;
        case Rule::shared_cache_line:
            draft.message = fmt::format("{} on {} writes back the whole 64-byte line around {}, which {} on {} writes",
                                        first.api_name, first_core, where, second.api_name, second_core);
            draft.hint =
                "one store can undo the other: give each core whole lines, or store with DataCopyPad or "
                "WriteGmByPassDCache";
            break;
        default:
            draft.places.insert(draft.places.begin() + 2,
                                {{first.launched_at, "launched"}, {second.launched_at, "launched"}});
            draft.message =
                fmt::format("{} {} {}, and {}{} {} it without waiting for that", who(first), verb_of(first.kind), where,
                            who(second), rule == Rule::stream_race ? ", on another stream," : "", verb_of(second.kind));
            draft.hint = rule == Rule::stream_race
                             ? "record an event on the first stream, and give it to aclrtStreamWaitEvent on the second"
                             : "call aclrtSynchronizeStream first: aclrtMemcpy and aclrtFree wait for no stream";
            if (rule == Rule::use_after_free && allocation.stands_in &&
                address - allocation.range().begin < static_cast<int64_t>(api::kReservedWorkspaceBytes)) {
                draft.severity = report::Severity::warning;
                draft.hint +=
                    ". This chip has direct paths for a Matmul's tensors in UB, so it may not touch these bytes";
            }
    }
    return draft;
}

}  // namespace

void report_conflicts(AllocationLog& allocation, std::vector<Conflict> conflicts,
                      std::vector<machine::Occurrence>& found) {
    using Sites = std::pair<SiteId, SiteId>;
    struct Group {
        const Conflict* first = nullptr;
        std::set<machine::CoreName> cores;
    };
    const auto sites_of = [](const Conflict& conflict) -> Sites {
        return std::minmax(conflict.first.site, conflict.second.site);
    };
    const auto rank = [](const Conflict& conflict) {
        return std::tuple(stores_same_values(conflict), conflict.address, conflict.first.core.name.rank,
                          conflict.second.core.name.rank, conflict.first.core, conflict.second.core,
                          conflict.first.kind, conflict.second.kind);
    };

    // Two lines that race outright need no second finding about the cache.
    std::set<Sites> racing;
    for (const Conflict& conflict : conflicts) {
        if (const Rule rule = rule_of(conflict); rule == Rule::core_race || rule == Rule::collective_race)
            racing.insert(sites_of(conflict));
    }
    std::map<std::pair<Rule, Sites>, Group> groups;
    for (Conflict& conflict : conflicts) {
        put_in_order(conflict);
        const std::optional<Rule> rule = judge(conflict, allocation);
        const bool is_about_cache = rule == Rule::stale_cache || rule == Rule::shared_cache_line;
        if (!rule || (is_about_cache && racing.contains(sites_of(conflict)))) continue;
        Group& group = groups[{*rule, sites_of(conflict)}];
        if (group.first == nullptr || rank(conflict) < rank(*group.first)) group.first = &conflict;
        for (const Accessor* accessor : {&conflict.first, &conflict.second}) {
            if (accessor->is_core()) group.cores.insert(accessor->core.name);
        }
    }

    std::vector<std::pair<Rule, const Group*>> ordered;
    ordered.reserve(groups.size());
    for (const auto& [key, group] : groups) ordered.emplace_back(key.first, &group);
    std::ranges::sort(ordered, {}, [&](const auto& entry) {
        const Conflict& conflict = *entry.second->first;
        return std::tuple(entry.first, rank(conflict), line_of(conflict.first), line_of(conflict.second));
    });
    for (const auto& [rule, group] : ordered) {
        const Conflict& conflict = *group->first;
        const Accessor& in_kernel = conflict.first.is_core() ? conflict.first : conflict.second;
        found.push_back({explain(rule, conflict, allocation),
                         {group->cores.begin(), group->cores.end()},
                         std::max<uint64_t>(group->cores.size(), 1),
                         false,
                         in_kernel.is_core() ? in_kernel.kernel : ""});
    }
}

}  // namespace ascrig::check
