// What a run found, as plain data, and its text and JSON forms.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "report/rule.h"
#include "support/error.h"

namespace ascrig::report {

struct SourceLine {
    std::string file;
    int line = 0;
    std::string function;

    bool operator==(const SourceLine&) const = default;
};

struct Location {
    std::string role;  // what happens there: "write", "allocated"
    // The user's innermost line first, then its callers, out to the kernel. Empty without debug information.
    std::vector<SourceLine> stack;
};

struct Finding {
    Rule rule{};
    Severity severity = Severity::error;
    std::string message;
    std::string hint;
    std::vector<Location> locations;
    std::string kernel;
    std::string cores;   // "AIV 0-47"
    uint64_t count = 1;  // how often it happened, over all cores and launches
};

struct LaunchRecord {
    std::string kernel;
    uint32_t rank = 0;
    uint32_t blocks = 0;
};

struct Report {
    Verdict verdict = Verdict::clean;
    std::string message;  // the cause of a verdict that no finding explains
    std::vector<Finding> findings;
    uint64_t suppressed = 0;  // findings that a suppression file matched
    std::vector<LaunchRecord> launches;
    uint64_t launches_omitted = 0;  // those past the limit on records
};

std::string_view name_of(Verdict verdict);

// The verdict of a run with these findings that would otherwise have had `otherwise`.
Verdict judge(const std::vector<Finding>& findings, Verdict otherwise);

// For a terminal, with the text of the source lines.
std::string to_text(const Finding& finding);

std::string to_json(const Report& report);
Report from_json(std::string_view text);  // throws Error

}  // namespace ascrig::report
