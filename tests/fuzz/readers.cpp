// The small readers behind commands: tables of measurements, CMakeLists.txt, and a sweep's sizes.
#include <algorithm>
#include <cmath>

#include "jobs/compare/table.h"
#include "jobs/project/cmake_text.h"
#include "jobs/sweep/formula.h"
#include "target.h"

namespace ascrig::fuzz {
namespace {

bool run_table(std::string_view text) try {
    const jobs::compare::Table table(as_file(text), {"name", "time_us"});
    for (size_t row = 1; row < table.size(); ++row) {
        require(table.line_of(row - 1) < table.line_of(row), "rows are in the order of their lines");
    }
    const std::vector<std::optional<double>> numbers = table.numbers(table.column({"time_us"}));
    require(numbers.size() == table.size(), "each row has a cell in each column");
    for (const std::optional<double>& number : numbers)
        require(std::isfinite(number.value_or(0)), "numbers are finite");
    return true;
} catch (const Error& error) {
    require(std::string_view(error.what()).starts_with("/proc/"), "an error names the file", error.what());
    return false;
}

const Target kTable("table", run_table,
                    {"title\nName\tTime us\n# c\na\t1,276.5\n\"b\"\"\n\"\t\n",
                     "sep=;\r\nname;time-us\r\na;1'000,25;\r\n"},
                    "time_us , ; \t \" \"\" 1.276 1e999 nan \xEF\xBB\xBF \xFF\xFE \xC2\xA0 sep=");

bool run_cmake(std::string_view text) try {
    unsigned line = 1;
    const std::vector<jobs::CMakeCommand> commands = jobs::read_cmake(as_file(text));
    for (const jobs::CMakeCommand& command : commands) {
        require(command.line >= line && command.line <= std::ranges::count(text, '\n') + 1U,
                "lines ascend in the file");
        line = command.line;
        require(!command.name.empty() && std::ranges::count(command.arguments, "") == 0, "no word is empty");
    }
    return !commands.empty();
} catch (const Error& error) {
    require(std::string_view(error.what()).starts_with("/proc/"), "an error names the file", error.what());
    return false;
}

const Target kCMake("cmake", run_cmake,
                    {"SET(a b\\ c \"d;e\" CACHE x) # c\n#[[\n]] list(APPEND a ${a})\nf(${${a}} (g))", "set(a ${a})"},
                    "set( list(APPEND ${a} ${ } ${a}${a}${a} #[[ ]] \" \\ ( ) \xFF\xFE");

void check_domain(const jobs::sweep::Domain& domain) {
    require(domain.at_least(0) == domain.lowest() && domain.at_most(INT64_MAX) == domain.highest(),
            "its ends are values");
    const int64_t middle = (domain.lowest() + domain.highest()) / 2;
    const int64_t above = domain.at_least(middle).value_or(-1);
    require(above >= middle && domain.at_most(above) == above, "a value is its own neighbour");
}

bool run_sizes(std::string_view text) try {
    if (text.starts_with('=')) {
        check_domain(jobs::sweep::Domain(text.substr(1)));
        return true;
    }
    std::vector<std::string> names;
    const jobs::sweep::Formula formula(text, names, 2);
    const jobs::sweep::Sizes sizes(names.size(), 7);
    require(formula.is_constant() == names.empty(), "a formula with no names is constant");
    const jobs::sweep::Formula enclosed("(" + std::string(text) + ")*1", names, 2);
    require(enclosed.evaluate(sizes) == formula.evaluate(sizes), "parentheses change nothing");
    return true;
} catch (const Error&) {
    return false;
}

const Target kSizes("sizes", run_sizes, {"(n + 1) // 2 * -m % ranks", "=1, 7,64", "=16..4096:16", "=1.."},
                    "+ - * / % ( ) .. : 0 1099511627776 *1099511627776 *8388608");

}  // namespace
}  // namespace ascrig::fuzz
