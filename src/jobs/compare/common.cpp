#include "jobs/compare/common.h"

#include <fmt/core.h>

#include <algorithm>

#include "report/source_text.h"
#include "support/encoding.h"
#include "support/files.h"

namespace ascrig::jobs::compare {
namespace {

// Of valid UTF-8. Characters of three bytes or more are taken to be wide, as Chinese ones are.
size_t width_of(std::string_view text) {
    size_t width = 0;
    for (const unsigned char byte : text) width += byte >= 0xE0 ? 2 : (byte & 0xC0) == 0x80 ? 0 : 1;
    return width;
}

}  // namespace

report::Report read_report(const std::string& path) {
    const std::string text = plain_text(read_file(path));
    try {
        return report::from_json(text);
    } catch (const Error& error) {
        throw Error(path + ": " + report::printable(error.what()));
    }
}

void print_json(const Json& json) { fmt::print("{}\n", json.dump(2, ' ', false, Json::error_handler_t::replace)); }

void print_columns(const std::vector<Words>& rows, std::string_view alignment) {
    std::vector<size_t> widths(alignment.size());
    for (const Words& row : rows) {
        for (size_t at = 0; at < row.size(); ++at)
            widths.at(at) = std::max(widths[at], width_of(report::printable(row[at])));
    }
    for (const Words& row : rows) {
        std::string line;
        for (size_t at = 0; at < row.size(); ++at) {
            const std::string cell = report::printable(row[at]);
            const std::string gap(widths[at] - width_of(cell), ' ');
            line += (alignment[at] == '<' ? cell + gap : gap + cell) + "  ";
        }
        fmt::print("{}\n", line.erase(line.find_last_not_of(' ') + 1));
    }
}

}  // namespace ascrig::jobs::compare
