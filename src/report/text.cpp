// Findings for a terminal, in the file:line form that editors follow.
#include <fmt/core.h>

#include <filesystem>
#include <fstream>

#include "report/report.h"

namespace ascrig::report {
namespace {

constexpr size_t kLongestQuote = 200;

std::string short_path(const std::string& file) {
    std::error_code ignored;
    const std::string folder = std::filesystem::current_path(ignored).string() + "/";
    return folder.size() > 2 && file.starts_with(folder) ? file.substr(folder.size()) : file;
}

// Without indentation, a BOM, or control characters that a terminal would obey.
std::string quote(const SourceLine& line) {
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(line.file, ignored)) return {};
    std::ifstream file(line.file);
    std::string text;
    for (int number = 0; number < line.line; ++number) {
        if (!std::getline(file, text)) return {};
    }
    if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
    for (char& letter : text) {
        if (static_cast<unsigned char>(letter) < ' ') letter = ' ';
    }
    text.erase(0, text.find_first_not_of(' '));
    text.erase(text.find_last_not_of(' ') + 1);
    return text.size() > kLongestQuote ? text.substr(0, kLongestQuote) + " ..." : text;
}

std::string location_text(const Location& location) {
    if (location.stack.empty()) return fmt::format("  (no source line): {}\n", location.role);
    const SourceLine& innermost = location.stack.front();
    std::string text = fmt::format("  {}:{}: {}\n", short_path(innermost.file), innermost.line, location.role);
    if (const std::string source = quote(innermost); !source.empty()) text += fmt::format("      | {}\n", source);
    for (size_t depth = 1; depth < location.stack.size(); ++depth) {
        const SourceLine& caller = location.stack[depth];
        text += fmt::format("      called from {}:{}{}{}\n", short_path(caller.file), caller.line,
                            caller.function.empty() ? "" : " in ", caller.function);
    }
    return text;
}

}  // namespace

std::string to_text(const Finding& finding) {
    std::string text =
        fmt::format("ascrig: {}: {} [{}]\n", name_of(finding.severity), finding.message, describe(finding.rule).name);
    for (const Location& location : finding.locations) text += location_text(location);
    if (!finding.kernel.empty()) {
        text += fmt::format("  in kernel {}", finding.kernel);
        if (!finding.cores.empty()) text += fmt::format(", on {}", finding.cores);
        text += finding.count > 1 ? fmt::format(", {} times\n", finding.count) : "\n";
    }
    if (!finding.hint.empty()) text += fmt::format("  hint: {}\n", finding.hint);
    return text;
}

}  // namespace ascrig::report
