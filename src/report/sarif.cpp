// The report as SARIF 2.1.0, in the shape that GitHub's code scanning reads.
#include <fmt/core.h>

#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>

#include "report/report.h"
#include "report/source_text.h"
#include "support/digest.h"

namespace ascrig::report {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

constexpr const char* kSarifSchema =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
constexpr const char* kRootId = "%SRCROOT%";
// Code scanning refuses a whole log if one result has no file.
constexpr const char* kNoFile = "no-debug-information";

std::string escape_path(std::string_view path) {
    constexpr std::string_view kPlain = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~/";
    std::string escaped;
    for (const char letter : path) {
        escaped += kPlain.find(letter) != kPlain.npos ? std::string(1, letter)
                                                      : fmt::format("%{:02X}", static_cast<unsigned char>(letter));
    }
    return escaped;
}

// A single brace would start a placeholder.
Json message(std::string_view text) {
    std::string escaped;
    for (const char letter : text) escaped.append(letter == '{' || letter == '}' ? 2 : 1, letter);
    return {{"text", escaped}};
}

fs::path resolved(const fs::path& path) {
    std::error_code problem;
    const fs::path real = fs::weakly_canonical(path, problem);
    return problem ? path : real;
}

fs::path repository_of(fs::path path) {
    std::error_code ignored;
    for (; path.has_relative_path(); path = path.parent_path()) {
        if (fs::exists(path / ".git", ignored)) return path;
    }
    return {};
}

// A build folder may lie outside the repository; then a source leads to it.
fs::path source_root(const Report& report, const fs::path& folder) {
    fs::path root = repository_of(folder);
    for (auto finding = report.findings.begin(); root.empty() && finding != report.findings.end(); ++finding) {
        if (const SourceLine* line = first_line_of(*finding)) root = repository_of(resolved(folder / line->file));
    }
    return root.empty() ? folder : root;
}

Json rule_to_json(const RuleInfo& rule) {
    const std::string help = fmt::format("{} For a faulty and a corrected example, see {} in ascrig's docs/rules.md.",
                                         rule.summary, rule.name);
    return {{"id", rule.name},
            {"shortDescription", message(rule.summary)},
            {"fullDescription", message(rule.summary)},
            {"help", message(help)},
            {"defaultConfiguration", {{"level", name_of(rule.severity)}}},
            {"properties", {{"tags", Json::array({"correctness"})}}}};
}

Json invocation_of(const Report& report) {
    const Verdict verdict = report.verdict;
    const bool ran_to_its_end = verdict == Verdict::clean || verdict == Verdict::failed || verdict == Verdict::findings;
    Json invocation = {{"executionSuccessful", ran_to_its_end},
                       {"exitCode", static_cast<int>(verdict)},
                       {"exitCodeDescription", name_of(verdict)}};
    if (!report.message.empty()) {
        invocation["toolExecutionNotifications"].push_back({{"level", "error"}, {"message", message(report.message)}});
    }
    return invocation;
}

class Results {
public:
    Results(const Report& report, const fs::path& folder) : folder_(folder), root_(source_root(report, folder)) {}

    std::string root_uri() const { return "file://" + escape_path((root_ / "").string()); }

    Json result_of(const Finding& finding) {
        Json result = {{"ruleId", describe(finding.rule).name},
                       {"ruleIndex", static_cast<unsigned>(finding.rule)},
                       {"level", name_of(finding.severity)},
                       {"message", {}},
                       {"locations", Json::array()},
                       {"partialFingerprints", {{"primaryLocationLineHash", fingerprint_of(finding)}}},
                       {"occurrenceCount", finding.count},
                       {"properties", {{"kernel", finding.kernel}, {"cores", finding.cores}}}};
        std::string text = finding.message;
        if (!finding.kernel.empty()) text += fmt::format(" (kernel {})", finding.kernel);
        if (!finding.hint.empty()) text += ".\nHint: " + finding.hint;
        text += ".";
        for (const Location& location : finding.locations) {
            if (location.stack.empty()) continue;
            Json place = location_of(location.stack.front(), location.role);
            if (result["locations"].empty()) result["locations"].push_back(place);
            // Code scanning shows a related location only where the message links to it.
            const size_t id = result["relatedLocations"].size() + 1;
            place["id"] = id;
            result["relatedLocations"].push_back(place);
            text += fmt::format("\nLine {}: [{}]({})", location.stack.front().line, location.role, id);
            if (location.stack.size() > 1) add_way_from_kernel(result, location);
        }
        if (result["locations"].empty()) result["locations"].push_back(location_of({root_ / kNoFile, 1, ""}, "here"));
        result["message"] = message(text);
        return result;
    }

private:
    Json artifact_of(const SourceLine& line) const {
        const fs::path path = resolved(folder_ / line.file);
        const fs::path relative = path.lexically_relative(root_);
        if (relative.empty() || *relative.begin() == "..") return {{"uri", "file://" + escape_path(path.string())}};
        return {{"uri", escape_path(relative.string())}, {"uriBaseId", kRootId}};
    }

    Json location_of(const SourceLine& line, const std::string& role) const {
        Json location = {
            {"physicalLocation", {{"artifactLocation", artifact_of(line)}, {"region", {{"startLine", line.line}}}}},
            {"message", message(role)}};
        if (!line.function.empty()) {
            location["logicalLocations"].push_back({{"fullyQualifiedName", line.function}, {"kind", "function"}});
        }
        return location;
    }

    // As a stack, innermost first, and as a code flow, which is what code scanning draws.
    void add_way_from_kernel(Json& result, const Location& location) const {
        Json frames = Json::array();
        for (const SourceLine& line : location.stack) {
            frames.push_back({{"location", location_of(line, frames.empty() ? location.role : "call")}});
        }
        const Json stack = {{"message", message(location.role)}, {"frames", frames}};
        Json& stacks = result["stacks"];
        // The schema forbids equal stacks, which a line that races itself has.
        if (std::find(stacks.begin(), stacks.end(), stack) != stacks.end()) return;
        stacks.push_back(stack);
        const Json flow = {{"locations", Json::array_t(frames.crbegin(), frames.crend())}};
        result["codeFlows"].push_back({{"message", message(location.role)}, {"threadFlows", Json::array({flow})}});
    }

    // From the text of the lines, so that it outlasts edits above them, other shapes and other checkouts.
    std::string fingerprint_of(const Finding& finding) {
        std::string identity = fmt::format("{}\n{}", describe(finding.rule).name, finding.kernel);
        for (const Location& location : finding.locations) {
            if (location.stack.empty()) continue;
            const SourceLine& line = location.stack.front();
            identity += "\n" + fs::path(line.file).filename().string();
            for (const std::string& text : quote({folder_ / line.file, line.line, ""})) identity += "\n" + text;
        }
        return fmt::format("{}:{}", digest(identity), ++fingerprints_[identity]);
    }

    fs::path folder_;
    fs::path root_;
    std::map<std::string, unsigned> fingerprints_;
};

}  // namespace

std::string to_sarif(const Report& report, const std::string& folder) {
    Json driver = {{"name", "ascrig"}, {"semanticVersion", ASCRIG_VERSION}};
    for (const RuleInfo& rule : all_rules()) driver["rules"].push_back(rule_to_json(rule));
    Results results(report, resolved(folder));
    Json run = {{"tool", {{"driver", driver}}},
                {"invocations", Json::array({invocation_of(report)})},
                {"originalUriBaseIds", {{kRootId, {{"uri", results.root_uri()}}}}},
                {"results", Json::array()},
                {"properties", {{"suppressed", report.suppressed}}}};
    for (const Finding& finding : report.findings) run["results"].push_back(results.result_of(finding));
    const Json log = {{"$schema", kSarifSchema}, {"version", "2.1.0"}, {"runs", Json::array({run})}};
    return log.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace ascrig::report
