// The kinds of finding. Their names are stored in reports and suppression files, so they never change.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace ascrig::report {

enum class Severity : uint8_t { note, warning, error };

enum class Rule : uint8_t {
#define ASCRIG_RULE(identifier, ...) identifier,
#include "report/rules.def"
#undef ASCRIG_RULE
};

struct RuleInfo {
    Rule rule;
    std::string_view name;
    Severity severity;
    std::string_view summary;
};

std::span<const RuleInfo> all_rules();
const RuleInfo& describe(Rule rule);
std::optional<Rule> find_rule(std::string_view name);
std::string_view name_of(Severity severity);

}  // namespace ascrig::report
