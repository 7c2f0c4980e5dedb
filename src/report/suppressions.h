// Findings that a user accepts. The format is stored in users' repositories, so it never changes:
//     RULE FILE[:LINE] [function=NAME] [kernel=NAME]  # comment
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "report/report.h"

namespace ascrig::report {

// All but the line are patterns, in which * stands for any run of bytes and ? for one.
struct Suppression {
    std::string rule;
    std::string file;
    int line = 0;  // 0: any
    std::string function = "*";
    std::string kernel = "*";

    // By the patterns alone: whether a finding may be suppressed at all is for the caller to say.
    bool matches(const Finding& finding) const;
};

// A file may have a line for each finding, so a finding is tried only against those that could name its lines.
class SuppressionIndex {
public:
    SuppressionIndex() = default;
    explicit SuppressionIndex(std::vector<Suppression> suppressions);

    bool empty() const { return by_place_.empty(); }
    bool matches(const Finding& finding) const;

private:
    // By the last part of the path, empty if it is a pattern, and by the line.
    std::map<std::pair<std::string, int>, std::vector<Suppression>> by_place_;
};

// Both throw Error with the file's name, the line's number and the cause.
std::vector<Suppression> parse_suppressions(std::string_view text, const std::string& name);
std::vector<Suppression> read_suppressions(const std::vector<std::string>& paths);

// A line of a suppression file that matches this finding and little else.
std::string suppression_for(const Finding& finding);

}  // namespace ascrig::report
