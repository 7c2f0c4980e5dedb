#include "report/report.h"

#include <algorithm>

namespace ascrig::report {
namespace {

constexpr RuleInfo kRules[] = {
#define ASCRIG_RULE(identifier, name, severity, summary) {Rule::identifier, name, Severity::severity, summary},
#include "report/rules.def"
#undef ASCRIG_RULE
};

}  // namespace

std::span<const RuleInfo> all_rules() { return kRules; }

const RuleInfo& describe(Rule rule) { return kRules[static_cast<unsigned>(rule)]; }

std::optional<Rule> find_rule(std::string_view name) {
    for (const RuleInfo& info : kRules) {
        if (info.name == name) return info.rule;
    }
    return std::nullopt;
}

std::string_view name_of(Severity severity) {
    constexpr std::string_view kNames[] = {"note", "warning", "error"};
    return kNames[static_cast<unsigned>(severity)];
}

std::string_view name_of(Verdict verdict) {
    constexpr std::string_view kNames[] = {"clean", "failed", "invalid", "findings", "unsupported", "timeout"};
    return kNames[static_cast<unsigned>(verdict)];
}

Verdict judge(const std::vector<Finding>& findings, Verdict otherwise) {
    const auto any_error = [&](auto matches) {
        return std::any_of(findings.begin(), findings.end(), [&](const Finding& finding) {
            return finding.severity == Severity::error && matches(finding.rule);
        });
    };
    if (otherwise == Verdict::timeout || any_error([](Rule rule) { return rule == Rule::timeout; })) {
        return Verdict::timeout;
    }
    // What follows a feature that was not modelled may be its doing, so that verdict comes first.
    if (any_error([](Rule rule) { return rule == Rule::not_modelled; })) return Verdict::unsupported;
    return any_error([](Rule) { return true; }) ? Verdict::findings : otherwise;
}

}  // namespace ascrig::report
