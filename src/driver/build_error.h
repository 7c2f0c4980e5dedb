// The ways in which a build stops.
#pragma once

#include <string>
#include <vector>

#include "report/report.h"
#include "support/error.h"

namespace ascrig::driver {

// The source is wrong. The message is the compiler's, or is shaped like one.
class CompileError : public Error {
public:
    using Error::Error;
    CompileError(const report::SourceLine& line, const std::string& problem)
        : Error(line.file + ":" + std::to_string(line.line) + ": error: " + problem) {}
};

// The source may be right, but needs something that ascrig does not have.
class NotModelled : public Error {
public:
    struct Use {
        std::string feature;
        report::SourceLine line;
    };

    explicit NotModelled(const std::vector<Use>& uses);
    explicit NotModelled(const std::string& feature, const report::SourceLine& line = {})
        : NotModelled(std::vector<Use>{{feature, line}}) {}

    const std::vector<report::Finding>& findings() const { return findings_; }
    std::string features() const;  // on one line, for where findings cannot go

private:
    std::vector<report::Finding> findings_;
};

}  // namespace ascrig::driver
