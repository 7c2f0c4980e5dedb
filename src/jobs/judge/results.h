// The verdicts as lines of JSON, in a file that outlives a kill at any moment.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "jobs/judge/cases.h"
#include "jobs/judge/confine.h"

namespace ascrig::jobs::judge {

struct Record {
    std::string name;
    std::string source;
    std::string key;
    report::Report report;
    std::string reason;           // why it stopped: docs/judge.md lists the words
    std::optional<bool> correct;  // if outputs were compared
    uint64_t findings_omitted = 0;
    double seconds = 0;
    double build_seconds = 0;
    uint64_t peak_megabytes = 0;
    std::string output;
    std::string errors;

    std::string cause() const;  // on one line; empty if it is clean
};

// A JSON report with further fields. Like the report's, they may be added to, and none is renamed or removed.
std::string to_line(const Record& record);
std::optional<Record> from_line(std::string_view line);

// Failures throw Error.
class Results {
public:
    // Takes up what an earlier call left in the file. With no path, the lines go to stdout.
    explicit Results(std::string path);

    std::optional<Verdict> earlier_verdict(const Case& one) const;

    // It is on the disk when this returns.
    void add(const std::string& line);

    // The records of these cases, in their order. The file is left with one line for each, after those of any others.
    std::vector<Record> finish(const std::vector<Case>& cases);

private:
    void open_alone();
    std::string contents() const;
    [[noreturn]] void fail(const char* action) const;

    std::string path_;
    Descriptor file_;
    std::map<std::string, Verdict> earlier_;  // by key
};

}  // namespace ascrig::jobs::judge
