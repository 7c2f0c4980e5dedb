#include "jobs/sweep/summary.h"

#include <fmt/core.h>

#include <set>

#include "report/json.h"

namespace ascrig::jobs::sweep {
namespace {

using report::Json;

constexpr const char* kStatusNames[] = {"passed", "refused", "skipped", "failed"};

bool has_run(const Outcome& outcome) { return outcome.status == Status::passed && !outcome.report.launches.empty(); }

size_t count_of(const History& history, Status status) {
    return std::ranges::count(history.outcomes(), status, [](const auto& one) { return one.second.status; });
}

// "n=3 (x=f16[3]): its reason", for the least case of this status.
std::string example_of(const History& history, Status status) {
    for (const auto& [point, outcome] : history.outcomes()) {
        if (outcome.status == status) return history.space().describe(point) + ": " + outcome.report.message;
    }
    return {};
}

std::string coverage_of(const History& history) {
    const Space& space = history.space();
    std::vector<std::set<int64_t>> values(space.names().size());
    std::set<size_t> types;
    for (const auto& [point, outcome] : history.outcomes()) {
        if (outcome.status != Status::passed) continue;
        if (has_run(outcome)) types.insert(point.types);
        for (size_t size = 0; size < values.size(); ++size) values[size].insert(point.sizes[size]);
    }
    if (types.empty()) return {};
    std::string text;
    for (size_t size = 0; size < values.size(); ++size) {
        if (values[size].size() == 1) continue;
        text += fmt::format("  {}: {} values from {} to {}\n", space.names()[size], values[size].size(),
                            *values[size].begin(), *values[size].rbegin());
    }
    for (size_t one = 0; one < space.combinations() && !history.failure(); ++one) {
        if (!types.contains(one)) text += fmt::format("  no kernel ran for {}\n", space.describe_types(one));
    }
    return text;
}

Json case_to_json(const Space& space, const Case& point) {
    Json json = {{"sizes", Json::object()}, {"inputs", Json::object()}};
    for (size_t size = 0; size < point.sizes.size(); ++size) json["sizes"][space.names()[size]] = point.sizes[size];
    for (const Operand& input : space.inputs()) {
        const std::optional<tensor::TensorType> type = space.type_of(input, point);
        json["inputs"][input.name] = type ? tensor::to_string(*type) : input.text;
    }
    return json;
}

}  // namespace

std::string Summary::text() const {
    Words counts;
    for (const Status status : {Status::passed, Status::refused, Status::skipped, Status::failed}) {
        if (const size_t count = count_of(history, status); count != 0 || status == Status::passed)
            counts.push_back(fmt::format("{} {}", count, kStatusNames[static_cast<int>(status)]));
    }
    const size_t cases = history.outcomes().size();
    std::string text = fmt::format("{} case{} in {:.1f} s with seed {}: {}\n", cases, cases == 1 ? "" : "s", seconds,
                                   seed, driver::join(counts, ", "));
    text += coverage_of(history);
    if (!is_compared) text += "  no result was compared: there is no --ref\n";
    for (const Status status : {Status::refused, Status::skipped}) {
        const std::string example = example_of(history, status);
        if (example.empty() || !lack().empty()) continue;
        text += fmt::format("  {}, for one, {}\n", kStatusNames[static_cast<int>(status)],
                            example.substr(0, example.find('\n')));
    }
    if (!failure) return text;
    const Space& space = history.space();
    if (failure->first != failure->smallest) text += "first failure: " + space.describe(failure->first) + "\n";
    text +=
        fmt::format("smallest failure{}: {}\n", failure->is_shrunk ? "" : " so far", space.describe(failure->smallest));
    text += "repeat it with:\n  " + failure->command + "\n";
    if (!failure->kept_command.empty()) text += "or run it on the kept inputs:\n  " + failure->kept_command + "\n";
    return text;
}

// A sweep of only empty tensors launches nothing, and may still pass.
std::string Summary::lack() const {
    if (failure || std::ranges::any_of(history.outcomes(), [](const auto& one) { return has_run(one.second); }))
        return {};
    if (const std::string refused = example_of(history, Status::refused); !refused.empty())
        return "no case ran: the operator refused " + refused;
    const std::string skipped = example_of(history, Status::skipped);
    return skipped.empty() ? "" : "no case was judged: it skipped " + skipped;
}

std::vector<report::Finding> Summary::warnings() const {
    std::vector<report::Finding> warnings;
    std::set<std::pair<report::Rule, std::string>> seen;
    for (const auto& [point, outcome] : history.outcomes()) {
        if (outcome.status != Status::passed) continue;
        for (const report::Finding& finding : outcome.report.findings) {
            std::string lines;
            for (const report::Location& location : finding.locations) {
                for (const report::SourceLine& line : location.stack) lines += line.file + std::to_string(line.line);
            }
            if (!seen.emplace(finding.rule, lines).second) continue;
            warnings.push_back(finding);
            warnings.back().message += ", for " + history.space().describe(point);
        }
    }
    return warnings;
}

std::string to_json(const report::Report& report, const Summary* summary) {
    Json json = report::report_to_json(report, false);
    if (summary == nullptr) return report::dump(json, 2) + "\n";
    const Space& space = summary->history.space();
    Json& sweep = json["sweep"] = {{"seed", summary->seed}, {"seconds", summary->seconds}};
    for (int status = 0; status < std::ssize(kStatusNames); ++status)
        sweep[kStatusNames[status]] = count_of(summary->history, static_cast<Status>(status));
    sweep["failure"] = nullptr;
    if (const std::optional<Failure>& failure = summary->failure) {
        sweep["failure"] = case_to_json(space, failure->smallest);
        sweep["failure"]["first"] = case_to_json(space, failure->first);
        sweep["failure"]["shrunk"] = failure->is_shrunk;
        sweep["failure"]["command"] = failure->command;
    }
    sweep["cases"] = Json::array();
    for (const auto& [point, outcome] : summary->history.outcomes()) {
        Json& one = sweep["cases"].emplace_back(case_to_json(space, point));
        one["status"] = kStatusNames[static_cast<int>(outcome.status)];
        if (!outcome.report.launches.empty()) one["blocks"] = outcome.report.launches[0].blocks;
        if (!outcome.report.message.empty()) one["message"] = outcome.report.message;
    }
    return report::dump(json, 2) + "\n";
}

}  // namespace ascrig::jobs::sweep
