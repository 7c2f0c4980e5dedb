// The page is page/page.html with its style, its scripts and one JSON value. Users' text reaches it only in that value.
#include <algorithm>
#include <filesystem>

#include "report/diagnosis.h"
#include "report/json.h"
#include "report/profile_forms.h"
#include "report/source_text.h"
#include "support/encoding.h"
#include "support/files.h"

namespace ascrig::report {
namespace {

constexpr std::string_view kPage =
#include "page.inc"
    ;
constexpr std::string_view kDataPlaceholder = "{data}";

constexpr size_t kLargestSource = 1 << 20;
constexpr size_t kMostSourceBytes = 8 << 20;
constexpr size_t kTabStop = 4;

std::string shown_line(std::string_view raw) {
    std::string line;
    for (const char letter : raw) {
        line.append(letter == '\t' ? kTabStop - line.size() % kTabStop : 1, letter == '\t' ? ' ' : letter);
    }
    const std::string shown = printable(line);
    const bool is_utf8 = std::ranges::count(shown, '?') == std::ranges::count(line, '?');
    return is_utf8 ? shown : printable(to_utf8(line, kChineseEncoding).value_or(line));
}

class Sources {
public:
    void add(const std::vector<SourceLine>& stack) {
        for (const SourceLine& line : stack) {
            if (json_.contains(line.file)) continue;
            json_[line.file] = {{"name", short_path(line.file)}, {"lines", lines_of(line.file)}};
        }
    }

    Json take() { return std::move(json_); }

private:
    // Null if the file is gone or too large.
    Json lines_of(const std::string& file) try {
        std::error_code problem;
        const uintmax_t size = std::filesystem::file_size(file, problem);
        if (problem || size > kLargestSource || bytes_ + size > kMostSourceBytes) return {};
        bytes_ += size;
        const std::string contents = read_file(file);
        std::string_view text = contents;
        if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
        Json lines = Json::array();
        for (const std::string_view line : lines_in(text)) lines.push_back(shown_line(line));
        return lines;
    } catch (const Error&) {
        return {};
    }

    Json json_ = Json::object();
    size_t bytes_ = 0;
};

Json diagnosis_of(const KernelProfile& kernel) {
    const Bound bound = bound_of(kernel);
    Json advice = Json::array();
    for (const Advice& one : advice_for(kernel, bound)) {
        advice.push_back({{"topic", one.topic}, {"text", one.text}, {"line", one.line ? Json(*one.line) : Json()}});
    }
    return {{"bound", bound.name},
            {"reason", bound.reason},
            {"communication", communication_of(kernel)},
            {"advice", advice},
            {"caveats", caveats_of(kernel)}};
}

}  // namespace

std::string to_html(const Report& report) {
    Json data = report_to_json(report, true);
    data.erase("launches");
    Sources sources;
    for (const Finding& finding : report.findings) {
        for (const Location& location : finding.locations) sources.add(location.stack);
    }
    for (size_t at = 0; report.profile && at < report.profile->kernels.size(); ++at) {
        const KernelProfile& kernel = report.profile->kernels[at];
        data["profile"]["kernels"][at]["diagnosis"] = diagnosis_of(kernel);
        for (const LineCost& cost : kernel.lines) sources.add(cost.stack);
    }
    data["sources"] = sources.take();

    const size_t place = kPage.find(kDataPlaceholder);
    std::string page(kPage.substr(0, place));
    // With no "<", nothing can end the element or open a comment in it.
    const std::string text = dump(data);
    size_t done = 0;
    for (size_t next = 0; (next = text.find('<', done)) != std::string::npos; done = next + 1) {
        page.append(text, done, next - done).append("\\u003c");
    }
    page.append(text, done).append(kPage.substr(place + kDataPlaceholder.size()));
    return page;
}

}  // namespace ascrig::report
