// What a run found, as plain data, and its text, JSON and SARIF forms.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "report/profile.h"
#include "report/rule.h"
#include "report/source_line.h"
#include "support/error.h"

namespace ascrig::report {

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
    std::string cores;     // "AIV 0-47"
    uint64_t count = 1;    // how often it happened, over all cores and launches
    bool stopped = false;  // a core or a call could not go on, so it cannot be suppressed
};

struct LaunchRecord {
    std::string kernel;
    uint32_t rank = 0;
    uint32_t blocks = 0;
    // Modelled, if that was asked for. In a mixed kernel, a pipe that both kinds of core have is the cube core's.
    std::optional<double> task_us{};
    PipeTimes pipe_us{};
};

struct Report {
    Verdict verdict = Verdict::clean;
    std::string message;  // the cause of a verdict that no finding explains
    std::vector<Finding> findings;
    uint64_t suppressed = 0;  // findings that a suppression file matched
    std::vector<LaunchRecord> launches;
    uint64_t launches_omitted = 0;  // those past the limit on records
    std::optional<Profile> profile;
};

std::string_view name_of(Verdict verdict);

// The verdict of a run with these findings that would otherwise have had `otherwise`.
Verdict judge(const std::vector<Finding>& findings, Verdict otherwise);

struct TextStyle {
    bool colour = false;
    size_t columns = 0;  // 0: lines are not broken
};

// Plain unless it is a terminal. NO_COLOR and CLICOLOR_FORCE are obeyed.
TextStyle style_of_stderr();

// With the text of the source lines.
std::string to_text(const Finding& finding, TextStyle style = {});
// The closing line, with the counts. Empty if nothing was found.
std::string summary_of(const Report& report, TextStyle style = {});

std::string to_json(const Report& report);
Report from_json(std::string_view text);  // throws Error

// Paths are relative to the repository that the run's working `folder` or its sources lie in, or else to that folder.
std::string to_sarif(const Report& report, const std::string& folder);

}  // namespace ascrig::report
