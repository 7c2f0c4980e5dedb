// A table as spreadsheets save it: TSV or CSV, in UTF-8 or UTF-16, with any line ending and either decimal mark.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "driver/text.h"
#include "support/error.h"

namespace ascrig::jobs::compare {

// Empty rows and those that start with # are passed over. Failures throw Error.
class Table {
public:
    using Names = std::initializer_list<std::string_view>;

    // The first row with two of the `known` names, or else the very first, names the columns. Above it is a title.
    Table(std::string path, Names known);

    const std::string& path() const { return path_; }
    size_t size() const { return rows_.size(); }
    size_t line_of(size_t row) const { return rows_[row].line; }
    const std::string& cell(size_t row, size_t column) const;

    // By any of its names, in any case, and with a space or a hyphen for "_".
    std::optional<size_t> find_column(Names names) const;
    size_t column(Names names) const;

    // The whole column decides which mark is the decimal one. Empty cells give none.
    std::vector<std::optional<double>> numbers(size_t column) const;

    Error error(size_t row, const std::string& problem) const;

private:
    struct Row {
        size_t line;
        driver::Words cells;
    };

    Error error_at(size_t line, const std::string& problem) const;
    driver::Words read_cells(std::string_view& text, size_t& line) const;
    void add_row(Row row);
    char decimal_mark(size_t column) const;

    std::string path_;
    char separator_ = 0;
    driver::Words header_;
    std::vector<Row> rows_;
};

}  // namespace ascrig::jobs::compare
