#include "jobs/judge/display.h"

#include <fmt/core.h>
#include <unistd.h>

#include "report/source_text.h"
#include "report/terminal.h"

namespace ascrig::jobs::judge {
namespace {

constexpr size_t kBarCells = 20;
constexpr size_t kUsualColumns = 80;
constexpr const char* kRed = "1;31";

void print(const std::string& text) { std::fputs(text.c_str(), stderr); }

std::string as_clock(double seconds) {
    const auto whole = static_cast<uint64_t>(seconds);
    if (whole < 3600) return fmt::format("{}:{:02}", whole / 60, whole % 60);
    return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

// XML has no way to write control characters, malformed UTF-8, U+FFFE or U+FFFF.
std::string as_xml(std::string_view text) {
    std::string xml;
    while (!text.empty()) {
        const size_t length = std::min(text.find('\n'), text.size());
        for (const char letter : report::printable(text.substr(0, length))) {
            switch (letter) {
                case '&': xml += "&amp;"; break;
                case '<': xml += "&lt;"; break;
                case '>': xml += "&gt;"; break;
                case '"': xml += "&quot;"; break;
                default: xml += letter;
            }
            if (xml.ends_with("\xEF\xBF\xBE") || xml.ends_with("\xEF\xBF\xBF")) xml.replace(xml.size() - 3, 3, "?");
        }
        xml += text.substr(length, 1);
        text.remove_prefix(std::min(length + 1, text.size()));
    }
    return xml;
}

// In JUnit's terms a test fails if it ran and was wrong, and has an error if it could not be run.
bool is_error(Verdict verdict) { return verdict == Verdict::invalid || verdict == Verdict::unsupported; }

std::string test_case(const Record& record) {
    const Verdict verdict = record.report.verdict;
    std::string xml = fmt::format("    <testcase classname=\"ascrig\" name=\"{}\" file=\"{}\" time=\"{:.3f}\">\n",
                                  as_xml(record.name), as_xml(record.source), record.seconds);
    if (verdict != Verdict::clean) {
        std::string details = record.report.message.empty() ? "" : record.report.message + "\n";
        for (const report::Finding& finding : record.report.findings) details += report::to_text(finding);
        xml +=
            fmt::format("      <{0} type=\"{1}\" message=\"{2}\">{3}</{0}>\n", is_error(verdict) ? "error" : "failure",
                        report::name_of(verdict), as_xml(record.cause()), as_xml(details));
    }
    if (!record.output.empty()) xml += "      <system-out>" + as_xml(record.output) + "</system-out>\n";
    if (!record.errors.empty()) xml += "      <system-err>" + as_xml(record.errors) + "</system-err>\n";
    return xml + "    </testcase>\n";
}

}  // namespace

Progress::Progress(size_t total)
    : total_(total), has_bar_(isatty(STDERR_FILENO) != 0 && driver::environment_variable("TERM") != "dumb") {}

void Progress::add_earlier(Verdict verdict) {
    ++counts_.at(static_cast<size_t>(verdict));
    ++done_;
    ++earlier_;
}

void Progress::add(const Record& record) {
    const Verdict verdict = record.report.verdict;
    ++counts_.at(static_cast<size_t>(verdict));
    ++done_;
    const bool is_clean = verdict == Verdict::clean;
    if (has_bar_ && is_clean) return;
    erase_bar();
    const std::string word = fmt::format("{:<11}", report::name_of(verdict));
    print(fmt::format("[{:>{}}/{}] {} {}{}\n", done_, std::to_string(total_).size(), total_,
                      report::paint(report::style_of_stderr(), is_clean ? report::kGreen : kRed, word), record.name,
                      is_clean ? "" : ": " + record.cause()));
}

void Progress::draw_bar() {
    if (!has_bar_) return;
    std::string bar = fmt::format("[{:-<{}}] {}/{}  {}", std::string(kBarCells * done_ / total_, '#'), kBarCells, done_,
                                  total_, as_clock(seconds()));
    if (done_ > earlier_) bar += ", " + as_clock(seconds() / (done_ - earlier_) * (total_ - done_)) + " left";
    // A line that wraps cannot be drawn over.
    const size_t columns = report::style_of_stderr().columns;
    bar = (bar + "  " + tally()).substr(0, (columns == 0 ? kUsualColumns : columns) - 1);
    if (bar != bar_) print("\r" + bar + "\033[K");
    bar_ = bar;
}

void Progress::erase_bar() {
    if (!bar_.empty()) print("\r\033[K");
    bar_.clear();
}

void Progress::print_summary() {
    erase_bar();
    print(fmt::format("ascrig: {}{} case{} judged in {}{}{}{}\n", done_ == total_ ? "" : fmt::format("{} of ", done_),
                      total_, total_ == 1 ? "" : "s", as_clock(seconds()),
                      earlier_ == 0 ? "" : fmt::format(", {} of them by an earlier call", earlier_),
                      done_ == 0 ? "" : ": ", tally()));
}

std::string Progress::tally() const {
    Words parts;
    for (size_t verdict = 0; verdict < counts_.size(); ++verdict) {
        if (counts_[verdict] == 0) continue;
        parts.push_back(fmt::format("{} {}", counts_[verdict], report::name_of(static_cast<Verdict>(verdict))));
    }
    return driver::join(parts, ", ");
}

double Progress::seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - started_).count();
}

std::string to_junit(const std::vector<Record>& records) {
    std::string cases;
    size_t failures = 0;
    size_t errors = 0;
    double seconds = 0;
    for (const Record& record : records) {
        cases += test_case(record);
        if (record.report.verdict != Verdict::clean) ++(is_error(record.report.verdict) ? errors : failures);
        seconds += record.seconds;
    }
    return fmt::format(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
        "  <testsuite name=\"ascrig judge\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"0\" time=\"{:.3f}\">\n"
        "{}  </testsuite>\n</testsuites>\n",
        records.size(), failures, errors, seconds, cases);
}

}  // namespace ascrig::jobs::judge
