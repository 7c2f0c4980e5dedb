// Schema 1 of the report. Fields may be added; none is renamed or removed.
#include "report/json.h"

#include "report/profile_forms.h"
#include "report/suppressions.h"
#include "support/json_limits.h"

namespace ascrig::report {
namespace {

constexpr int kSchema = 1;

Json location_to_json(const Location& location) {
    Json json = line_to_json(location.stack.empty() ? SourceLine{} : location.stack.front());
    json["role"] = location.role;
    json["callers"] = Json::array();
    for (size_t depth = 1; depth < location.stack.size(); ++depth) {
        json["callers"].push_back(line_to_json(location.stack[depth]));
    }
    return json;
}

Location location_from_json(const Json& json) {
    Location location{json.at("role"), {}};
    if (json.at("line") != 0) location.stack.push_back(line_from_json(json));
    for (const Json& caller : json.value("callers", Json::array())) location.stack.push_back(line_from_json(caller));
    return location;
}

Json finding_to_json(const Finding& finding) {
    Json locations = Json::array();
    for (const Location& location : finding.locations) locations.push_back(location_to_json(location));
    return {{"rule", describe(finding.rule).name},
            {"severity", name_of(finding.severity)},
            {"message", finding.message},
            {"hint", finding.hint},
            {"kernel", finding.kernel},
            {"cores", finding.cores},
            {"count", finding.count},
            {"locations", locations},
            {"suppression", finding.stopped ? Json() : Json(suppression_for(finding))}};
}

template <class Enum>
Enum named(const std::string& name, Enum last) {
    for (int value = 0; value <= static_cast<int>(last); ++value) {
        if (name_of(static_cast<Enum>(value)) == name) return static_cast<Enum>(value);
    }
    throw Error("the report has the unknown value \"" + name + "\"");
}

Finding finding_from_json(const Json& json) {
    const std::string name = json.at("rule");
    const std::optional<Rule> rule = find_rule(name);
    if (!rule) throw Error("the report has the unknown rule \"" + name + "\"");
    Finding finding;
    finding.rule = *rule;
    finding.severity = named(json.at("severity"), Severity::error);
    finding.message = json.at("message");
    finding.hint = json.value("hint", "");
    finding.kernel = json.value("kernel", "");
    finding.cores = json.value("cores", "");
    finding.count = json.value("count", uint64_t{1});
    finding.stopped = json.value("suppression", Json()).is_null();
    for (const Json& location : json.at("locations")) finding.locations.push_back(location_from_json(location));
    return finding;
}

}  // namespace

Json line_to_json(const SourceLine& line) {
    return {{"file", line.file}, {"line", line.line}, {"function", line.function}};
}

SourceLine line_from_json(const Json& json) { return {json.at("file"), json.at("line"), json.value("function", "")}; }

Json report_to_json(const Report& report, bool with_timelines) {
    Json json = {{"schema", kSchema}, {"verdict", name_of(report.verdict)}};
    if (!report.message.empty()) json["message"] = report.message;
    json["findings"] = Json::array();
    for (const Finding& finding : report.findings) json["findings"].push_back(finding_to_json(finding));
    if (report.suppressed != 0) json["suppressed"] = report.suppressed;
    json["launches"] = Json::array();
    for (const LaunchRecord& launch : report.launches) {
        json["launches"].push_back({{"kernel", launch.kernel}, {"rank", launch.rank}, {"blocks", launch.blocks}});
        if (!launch.task_us) continue;
        json["launches"].back()["task_us"] = *launch.task_us;
        json["launches"].back()["pipe_us"] = pipes_to_json(launch.pipe_us);
    }
    if (report.launches_omitted != 0) json["launches_omitted"] = report.launches_omitted;
    if (report.profile) json["profile"] = profile_to_json(*report.profile, with_timelines);
    return json;
}

std::string to_json(const Report& report) { return dump(report_to_json(report, false), 2) + "\n"; }

std::string to_json_with_timelines(const Report& report) { return dump(report_to_json(report, true)) + "\n"; }

Report from_json(std::string_view text) try {
    const Json json = Json::parse(bounded_json(text, "the report"));
    if (json.at("schema") != kSchema) throw Error("the report has schema " + json.at("schema").dump());
    Report report;
    report.verdict = named(json.at("verdict"), Verdict::timeout);
    report.message = json.value("message", "");
    for (const Json& finding : json.at("findings")) report.findings.push_back(finding_from_json(finding));
    for (const Json& launch : json.at("launches")) {
        report.launches.push_back({launch.at("kernel"), launch.at("rank"), launch.at("blocks")});
        if (!launch.contains("task_us")) continue;
        report.launches.back().task_us = launch.at("task_us").get<double>();
        report.launches.back().pipe_us = pipes_from_json(launch.value("pipe_us", Json::object()));
    }
    if (json.contains("profile")) report.profile = profile_from_json(json.at("profile"));
    report.suppressed = json.value("suppressed", uint64_t{0});
    report.launches_omitted = json.value("launches_omitted", uint64_t{0});
    return report;
} catch (const Json::exception& problem) {
    throw Error(std::string("the report is not valid: ") + problem.what());
}

}  // namespace ascrig::report
