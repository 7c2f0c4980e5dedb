// Any file is read or refused by its line, and the line that ascrig offers for a finding suppresses that finding.
#include "report/suppressions.h"

#include <algorithm>

#include "support/encoding.h"
#include "target.h"

namespace ascrig::fuzz {
namespace {

using report::Suppression;

report::Finding race_at(const std::string& file, int line, const std::string& function, const std::string& kernel) {
    report::Finding finding;
    finding.kernel = kernel;
    if (line != 0) finding.locations.push_back({"write", {{file, line, function}}});
    return finding;
}

void check_offer(const report::Finding& finding) {
    const std::string line = report::suppression_for(finding);
    const std::vector<Suppression> read = report::parse_suppressions(line, "offer");
    require(read.size() == 1 && report::SuppressionIndex(read).matches(finding),
            "the offered line suppresses its finding", line);
}

bool run_suppressions(std::string_view text) {
    std::string name(text.substr(0, std::min(text.find('\0'), size_t{40})));
    check_offer(race_at("", 0, "", name));
    std::erase(name, '/');
    check_offer(race_at("/src/" + name + ".asc", 7, "f", "k"));

    std::vector<Suppression> suppressions;
    try {
        suppressions = report::parse_suppressions(text, "name");
    } catch (const Error& error) {
        require(std::string_view(error.what()).starts_with("name"), "an error names the file", error.what());
        return false;
    }
    for (Suppression& one : suppressions) {
        require(one.line >= 0 && !one.file.empty(), "a suppression has a place");
        one.rule = "pipe-*";
        const auto finding = race_at("/src/" + one.file, std::max(one.line, 1), "ns::" + one.function, one.kernel);
        require(report::SuppressionIndex({one}).matches(finding), "a pattern matches its own text", one.file);
    }
    if (wide_encoding_of(text) == nullptr) {
        std::string windows(kByteOrderMark);
        for (const std::string_view line : lines_in(text)) windows.append(line).append("\r\n");
        require(report::parse_suppressions(windows, "name").size() == suppressions.size(), "line ends do not matter");
    }
    return true;
}

const Target kSuppressions("suppressions", run_suppressions,
                           {"pipe-race kernels/add.asc:41 function=Add::* kernel=k?  # \xB5\xDA\r\n\n* ./lib/\n",
                            "\xEF\xBB\xBF*-race \"a b/\xB5\xDA.h\"\xE3\x80\x80kernel=\"x y\"",
                            std::string("\xFF\xFE*\0 \0a\0", 8)},
                           "function= kernel= unwritten * ? \" # ./ ../ :2147483648 \xEF\xBB\xBF \xFE\xFF \xC2\xA0 \r");

}  // namespace
}  // namespace ascrig::fuzz
