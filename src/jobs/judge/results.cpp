#include "jobs/judge/results.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cmath>
#include <cstring>
#include <set>

#include "report/json.h"
#include "report/source_text.h"
#include "report/terminal.h"
#include "support/files.h"
#include "support/json_limits.h"

namespace ascrig::jobs::judge {
namespace {

constexpr FileLimit kResultsFile{4096, "a file of results"};
using report::Json;

constexpr std::string_view kStartOfLine = R"({"schema":1,"case":)";
constexpr mode_t kReadWriteForAll = 0666;

double in_whole_milliseconds(double seconds) { return std::round(seconds * 1000) / 1000; }

// A kill can cut a line short, and a power cut can leave zeros in its place.
bool is_remnant(std::string_view line) {
    line = line.substr(0, line.find('\0'));
    return line.starts_with(kStartOfLine) || kStartOfLine.starts_with(line);
}

}  // namespace

std::string Record::cause() const {
    for (const report::Finding& finding : report.findings) {
        if (finding.severity != report::Severity::error) continue;
        const report::SourceLine* line = report::first_line_of(finding);
        return report::printable(fmt::format("{}{} [{}]", line == nullptr ? "" : report::place_of(*line) + ": ",
                                             finding.message, report::describe(finding.rule).name));
    }
    // A compiler first says where it was.
    const std::string_view text = report.message;
    const size_t error = text.find("error: ");
    const std::string_view rest = text.substr(error == text.npos ? 0 : text.rfind('\n', error) + 1);
    return report::printable(rest.substr(0, rest.find('\n')));
}

std::string to_line(const Record& record) {
    const Json report = report::report_to_json(record.report, false);
    Json json = {{"schema", report.at("schema")},
                 {"case", record.name},
                 {"verdict", report.at("verdict")},
                 {"reason", record.reason}};
    if (record.correct) json["correct"] = *record.correct;
    json["seconds"] = in_whole_milliseconds(record.seconds);
    json["build_seconds"] = in_whole_milliseconds(record.build_seconds);
    json["peak_mb"] = record.peak_megabytes;
    for (const auto& [name, value] : report.items()) json[name] = value;
    if (record.findings_omitted != 0) json["findings_omitted"] = record.findings_omitted;
    json["stdout"] = record.output;
    json["stderr"] = record.errors;
    json["source"] = record.source;
    json["key"] = record.key;
    return report::dump(json) + "\n";
}

std::optional<Record> from_line(std::string_view line) try {
    const Json json = Json::parse(bounded_json(line, "a result"));
    Record record;
    record.name = json.at("case");
    record.source = json.at("source");
    record.key = json.at("key");
    record.report = report::from_json(line);
    record.reason = json.at("reason");
    if (json.contains("correct")) record.correct = json.at("correct").get<bool>();
    record.findings_omitted = json.value("findings_omitted", uint64_t{0});
    record.seconds = json.at("seconds");
    record.build_seconds = json.at("build_seconds");
    record.peak_megabytes = json.at("peak_mb");
    record.output = json.at("stdout");
    record.errors = json.at("stderr");
    return record;
} catch (const Json::exception&) {
    return std::nullopt;
} catch (const Error&) {
    return std::nullopt;
}

Results::Results(std::string path) : path_(std::move(path)) {
    if (path_.empty()) {
        file_.reset(memfd_create("results", MFD_CLOEXEC));
        if (file_.number() < 0) fail("keep");
        return;
    }
    open_alone();
    const std::string text = contents();
    bool ends_whole = true;
    for (size_t at = 0, number = 1; at < text.size(); ++number) {
        const std::string_view line = std::string_view(text).substr(at, text.find('\n', at) - at);
        const std::optional<Record> record = from_line(line);
        if (record) earlier_[record->key] = record->report.verdict;
        if (!record && !is_remnant(line) && line != "\r") {
            throw Error(fmt::format("{}:{}: this is not a result of `ascrig judge` in schema 1: name another file",
                                    path_, number));
        }
        ends_whole = record.has_value();
        at += line.size() + 1;
    }
    if (text.empty() || text.ends_with('\n')) return;
    if (ends_whole ? !file_.write_all("\n") : ftruncate(file_.number(), text.rfind('\n') + 1) != 0) fail("write");
}

// This kind of lock is not inherited, so it ends with the judge, even while its children are still tidying up.
void Results::open_alone() {
    file_.reset(open(path_.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, kReadWriteForAll));
    if (file_.number() < 0) fail("write");
    struct flock whole {};
    whole.l_type = F_WRLCK;
    const bool is_taken = fcntl(file_.number(), F_SETLK, &whole) != 0 && (errno == EAGAIN || errno == EACCES);
    struct stat status {};
    fstat(file_.number(), &status);
    if (!S_ISREG(status.st_mode)) throw Error(path_ + " is not a regular file: without --results, lines go to stdout");
    kResultsFile.require(path_, status.st_size);
    if (is_taken || status.st_nlink == 0) throw Error(path_ + " is in use by another `ascrig judge`");
}

// Opening the file a second time would release its lock.
std::string Results::contents() const {
    std::string text;
    char bytes[1 << 16];
    while (const ssize_t count = pread(file_.number(), bytes, sizeof bytes, text.size())) {
        if (count < 0) fail("read");
        text.append(bytes, count);
    }
    return text;
}

std::optional<Verdict> Results::earlier_verdict(const Case& one) const {
    const auto found = earlier_.find(one.key);
    return found == earlier_.end() ? std::nullopt : std::optional(found->second);
}

void Results::add(const std::string& line) {
    if (!file_.write_all(line)) fail("write");
    fdatasync(file_.number());
    if (path_.empty() && (std::fputs(line.c_str(), stdout) < 0 || std::fflush(stdout) != 0)) fail("write");
}

std::vector<Record> Results::finish(const std::vector<Case>& cases) {
    std::map<std::string_view, size_t> places;
    std::set<std::string_view> names;
    for (size_t at = 0; at < cases.size(); ++at) {
        places[cases[at].key] = at;
        names.insert(cases[at].name);
    }
    const std::string text = contents();
    std::vector<Record> records(cases.size());
    std::vector<std::string_view> lines(cases.size());
    std::string tidied;
    for (const std::string_view line : driver::split_at(text, "\r\n")) {
        std::optional<Record> record = from_line(line);
        if (!record) continue;
        if (const auto place = places.find(record->key); place != places.end()) {
            records[place->second] = std::move(*record);
            lines[place->second] = line;
        } else if (!names.contains(record->name)) {
            tidied.append(line).append("\n");
        }
    }
    for (const std::string_view line : lines) {
        if (line.empty()) throw Error(path_ + " was changed while the cases were judged: run the command again");
        tidied.append(line).append("\n");
    }
    if (!path_.empty() && tidied != text) write_file(path_, tidied);
    return records;
}

void Results::fail(const char* action) const {
    throw Error(fmt::format("cannot {} {}: {}", action, path_.empty() ? "the results" : path_, std::strerror(errno)));
}

}  // namespace ascrig::jobs::judge
