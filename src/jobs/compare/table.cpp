#include "jobs/compare/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "report/source_text.h"
#include "support/encoding.h"
#include "support/files.h"
#include "support/parsing.h"

namespace ascrig::jobs::compare {
namespace {

using driver::Words;

constexpr FileLimit kTableFile{64, "a table"};
constexpr size_t kMostRows = 200000;
constexpr size_t kMostColumns = 16384;  // as in a spreadsheet
constexpr size_t kLongestCell = 32 << 10;

// With "\n" after every line.
std::string read_lines(const std::string& path) {
    const std::string text = plain_text(read_file(path, kTableFile));
    if (driver::contains(text, {"\0", 1})) {
        throw Error(path + " is not text: save a workbook as CSV or as tab-separated text");
    }
    return text + "\n";
}

std::string as_name(std::string text) {
    for (char& letter : text)
        letter = letter == ' ' || letter == '-' ? '_' : std::tolower(static_cast<uint8_t>(letter));
    return text;
}

bool is_comment(std::string_view line) { return line.starts_with('#') || line.starts_with("\"#"); }

// From 1, or 0 if there is none.
size_t line_of_names(std::string_view text, Table::Names known) {
    const auto is_known = [&](std::string_view cell) {
        return driver::is_one_of(as_name(std::string(trimmed(cell))), known);
    };
    const std::vector<std::string_view> lines = lines_in(text);
    const auto found = std::ranges::find_if(lines, [&](std::string_view line) {
        return !is_comment(line) && std::ranges::count_if(driver::split_at(line, "\t;,|\""), is_known) >= 2;
    });
    return found == lines.end() ? 0 : found - lines.begin() + 1;
}

// Without the spaces and apostrophes that some countries put between thousands.
std::string without_gaps(std::string cell) {
    for (const std::string_view gap : {" ", "'", "\xC2\xA0", "\xE2\x80\xAF", "\xE2\x80\x99"}) {
        for (size_t at = 0; (at = cell.find(gap, at)) != std::string::npos;) cell.erase(at, gap.size());
    }
    return cell;
}

// As in "1,276" and "12,345,678".
bool has_thousands(std::string_view whole, char mark) {
    const size_t first = whole.find(mark);
    if (first == 0 || first > 3 || whole[0] == '0' || (whole.size() - first) % 4 != 0) return false;
    for (size_t at = 0; at < whole.size(); ++at) {
        if (at >= first && (at - first) % 4 == 0 ? whole[at] != mark : !driver::is_digit(whole[at])) return false;
    }
    return true;
}

char other_mark(char mark) { return mark == '.' ? ',' : '.'; }

std::optional<double> number_in(const std::string& cell, char decimal_mark) {
    std::string text = without_gaps(cell);
    const char thousands_mark = other_mark(decimal_mark);
    if (text.find(thousands_mark) != std::string::npos) {
        const size_t point = text.find(decimal_mark);
        if (text.rfind(thousands_mark) > point || !has_thousands(text.substr(0, point), thousands_mark)) return {};
        std::erase(text, thousands_mark);
    }
    std::ranges::replace(text, ',', '.');
    double value = 0;
    const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), value);
    return problem == std::errc{} && *end == '\0' && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

}  // namespace

Table::Table(std::string path, Names known) : path_(std::move(path)) {
    const std::string contents = read_lines(path_);
    const size_t names_line = line_of_names(contents, known);
    std::string_view text = contents;
    for (size_t line = 1; !text.empty();) {
        const std::string_view first = text.substr(0, text.find('\n'));
        const bool names_separator = header_.empty() && first.size() == 5 && first.starts_with("sep=");
        if (names_separator) separator_ = first.back();
        if (names_separator || line < names_line || is_comment(first) ||
            first.find_first_not_of("\t;, \"") == std::string_view::npos) {
            text.remove_prefix(first.size() + 1);
            ++line;
            continue;
        }
        for (const char candidate : {'\t', ';', ','}) {
            if (separator_ == 0 && first.find(candidate) != std::string_view::npos) separator_ = candidate;
        }
        if (separator_ == 0) throw error_at(line, "the columns' names need tabs, semicolons or commas between them");
        const size_t start = line;
        add_row({start, read_cells(text, line)});
    }
    if (rows_.empty()) throw Error(path_ + " has no rows");
}

Words Table::read_cells(std::string_view& text, size_t& line) const {
    const size_t start = line;
    Words cells(1);
    bool is_quoted = false;
    for (size_t at = 0; at < text.size(); ++at) {
        const char letter = text[at];
        line += letter == '\n' ? 1 : 0;
        if (cells.back().size() > kLongestCell) {
            throw error_at(start, fmt::format("a cell has more than {} KiB{}", kLongestCell >> 10,
                                              is_quoted ? ", or a quote is never closed" : ""));
        }
        if (letter == '"' && is_quoted && text[at + 1] == '"') {
            cells.back() += text[++at];
        } else if (letter == '"' && (is_quoted || cells.back().find_first_not_of(" \t\n") == std::string::npos)) {
            is_quoted = !is_quoted;
        } else if (is_quoted || (letter != separator_ && letter != '\n')) {
            cells.back() += letter;
        } else {
            cells.back() = std::string(trimmed(cells.back()));
            if (letter == '\n') {
                text.remove_prefix(at + 1);
                return cells;
            }
            if (cells.size() == kMostColumns)
                throw error_at(start, fmt::format("a row has more than {} cells", kMostColumns));
            cells.emplace_back();
        }
    }
    throw error_at(start, "a quote is never closed");
}

void Table::add_row(Row row) {
    if (header_.empty()) {
        std::ranges::transform(row.cells, std::back_inserter(header_), as_name);
        return;
    }
    if (rows_.size() == kMostRows) throw error_at(row.line, fmt::format("a table has at most {} rows", kMostRows));
    while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
    if (row.cells.size() > header_.size()) {
        throw error_at(row.line,
                       fmt::format("there are {} cells for {} columns{}", row.cells.size(), header_.size(),
                                   separator_ == ',' ? ": quote a list, or a number with a decimal comma" : ""));
    }
    row.cells.shrink_to_fit();
    rows_.push_back(std::move(row));
}

const std::string& Table::cell(size_t row, size_t column) const {
    static const std::string kEmpty;
    const Words& cells = rows_[row].cells;
    return column < cells.size() ? cells[column] : kEmpty;
}

std::optional<size_t> Table::find_column(Names names) const {
    std::optional<size_t> found;
    for (size_t at = 0; at < header_.size(); ++at) {
        if (!driver::is_one_of(header_[at], names)) continue;
        if (found) {
            throw Error(fmt::format("{}: columns {} and {} both give {}", path_, *found + 1, at + 1, *names.begin()));
        }
        found = at;
    }
    return found;
}

size_t Table::column(Names names) const {
    if (const std::optional<size_t> found = find_column(names)) return *found;
    throw Error(fmt::format("{} has no column {}, only {:.200}", path_, fmt::join(names, " or "),
                            report::printable(driver::join(header_, ", "))));
}

char Table::decimal_mark(size_t column) const {
    std::optional<size_t> needs_point;
    std::optional<size_t> needs_comma;
    std::optional<size_t> doubtful;
    for (size_t row = size(); row-- > 0;) {
        const std::string& text = cell(row, column);
        const std::optional<double> with_point = number_in(text, '.');
        const std::optional<double> with_comma = number_in(text, ',');
        if (with_point && !with_comma) needs_point = row;
        if (with_comma && !with_point) needs_comma = row;
        // Semicolons are the sign of a country in which "1.276" may be a whole number.
        const bool is_plain = separator_ != ';' && !driver::contains(text, ",");
        if (with_point && with_comma && with_point != with_comma && !is_plain) doubtful = row;
    }
    if (needs_point && needs_comma) {
        throw error(*needs_comma,
                    fmt::format("\"{}\" has a decimal comma, but \"{}\" on line {} has a decimal point",
                                cell(*needs_comma, column), cell(*needs_point, column), line_of(*needs_point)));
    }
    if (doubtful && !needs_point && !needs_comma) {
        const std::string& text = cell(*doubtful, column);
        throw error(*doubtful, fmt::format("\"{}\" is ambiguous: it may be {} or {}. Save {} with no thousands marks, "
                                           "and with other than three decimals",
                                           text, number_in(text, '.').value_or(0), number_in(text, ',').value_or(0),
                                           header_[column]));
    }
    return needs_comma ? ',' : '.';
}

std::vector<std::optional<double>> Table::numbers(size_t column) const {
    const char mark = decimal_mark(column);
    std::vector<std::optional<double>> values;
    for (size_t row = 0; row < size(); ++row) {
        const std::string& text = cell(row, column);
        if (!values.emplace_back(number_in(text, mark)) && !text.empty()) {
            throw error(
                row, fmt::format("{} is \"{:.40}\", which is not a number", header_[column], report::printable(text)));
        }
    }
    return values;
}

Error Table::error_at(size_t line, const std::string& problem) const {
    return Error(fmt::format("{}:{}: {}", path_, line, report::printable(problem)));
}

Error Table::error(size_t row, const std::string& problem) const { return error_at(line_of(row), problem); }

}  // namespace ascrig::jobs::compare
