// Findings for a terminal or a log, in the file:line form that editors follow.
#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "report/report.h"
#include "report/source_text.h"
#include "report/suppressions.h"
#include "report/terminal.h"

namespace ascrig::report {
namespace {

constexpr size_t kWidestText = 120;
constexpr size_t kMostCallers = 12;

constexpr const char* kSeverityColours[] = {"1;36", "1;35", "1;31"};

const char* colour_of(Severity severity) { return kSeverityColours[static_cast<unsigned>(severity)]; }

std::string_view variable(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
}

std::string headline(TextStyle style, const Finding& finding) {
    constexpr std::string_view kProgram = "ascrig: ";
    const std::string label = fmt::format("{}:", name_of(finding.severity));
    // A message about several ranks has a line for each. Any other may quote the user's text, which stays on one line.
    const bool lists_ranks =
        finding.rule == Rule::deadlock || finding.rule == Rule::rank_mismatch || finding.rule == Rule::rank_lost;
    std::istringstream lines(lists_ranks ? finding.message : printable(finding.message));
    std::string line;
    std::getline(lines, line);
    const std::string message = fmt::format("{} [{}]", printable(line), describe(finding.rule).name);
    std::string text =
        fmt::format("{}{} {}\n", kProgram, paint(style, colour_of(finding.severity), label),
                    paint(style, kBold, wrap(style, message, kProgram.size() + label.size() + 1, kProgram.size())));
    constexpr size_t kIndent = 4;
    while (std::getline(lines, line))
        text += std::string(kIndent, ' ') + wrap(style, printable(line), kIndent, 2 * kIndent) + "\n";
    return text;
}

std::string location_text(TextStyle style, const Location& location) {
    if (location.stack.empty()) return fmt::format("  (no source line): {}\n", location.role);
    const SourceLine& innermost = location.stack.front();
    std::string text = fmt::format("  {} {}\n", paint(style, kBold, place_of(innermost) + ":"), location.role);
    const char* indent = "";
    for (const std::string& source : quote(innermost)) {
        text += fmt::format("      {} {}{}\n", paint(style, kFaint, "|"), indent, source);
        indent = "    ";
    }
    const size_t callers = location.stack.size() - 1;
    for (size_t depth = 1; depth <= callers; ++depth) {
        // The outermost is the kernel, which is always shown.
        if (depth == kMostCallers && depth + 1 < callers) {
            text += fmt::format("      {}\n", paint(style, kFaint, fmt::format("... {} more calls", callers - depth)));
            depth = callers;
        }
        const SourceLine& caller = location.stack[depth];
        const std::string function = caller.function.empty() ? "" : " in " + printable(caller.function);
        text += fmt::format("      {}\n", paint(style, kFaint, "called from " + place_of(caller) + function));
    }
    return text;
}

std::string extent_of(const Finding& finding) {
    std::vector<std::string> parts;
    if (!finding.kernel.empty()) parts.push_back("in kernel " + printable(finding.kernel));
    if (!finding.cores.empty()) parts.push_back("on " + finding.cores);
    if (finding.count > 1) parts.push_back(fmt::format("{} times", finding.count));
    return parts.empty() ? "" : fmt::format("  {}\n", fmt::join(parts, ", "));
}

}  // namespace

std::string paint(TextStyle style, const char* colour, std::string_view text) {
    return style.colour ? fmt::format("\x1b[{}m{}\x1b[0m", colour, text) : std::string(text);
}

std::string wrap(TextStyle style, std::string_view text, size_t column, size_t indent) {
    std::string wrapped;
    while (style.columns != 0 && column + text.size() > style.columns) {
        size_t gap = text.rfind(' ', style.columns - column);
        if (gap == text.npos) gap = text.find(' ');
        if (gap == text.npos) break;
        wrapped.append(text.substr(0, gap)).append("\n").append(indent, ' ');
        text.remove_prefix(gap + 1);
        column = indent;
    }
    return wrapped.append(text);
}

std::string place_of(const SourceLine& line) {
    return fmt::format("{}:{}", printable(short_path(line.file)), line.line);
}

TextStyle style_of_stderr() {
    const bool is_terminal = isatty(STDERR_FILENO) != 0;
    const bool is_forced = !variable("CLICOLOR_FORCE").empty() && variable("CLICOLOR_FORCE") != "0";
    TextStyle style;
    style.colour = variable("NO_COLOR").empty() && (is_forced || (is_terminal && variable("TERM") != "dumb"));
    if (winsize window{}; is_terminal && ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0) {
        style.columns = std::min<size_t>(window.ws_col, kWidestText);
    }
    return style;
}

std::string to_text(const Finding& finding, TextStyle style) {
    if (style.columns < kNarrowestText) style.columns = 0;
    std::string text = headline(style, finding);
    for (auto next = finding.locations.begin(); next != finding.locations.end();) {
        // A line that races itself is quoted once.
        Location shown = *next;
        for (++next; next != finding.locations.end() && next->stack == shown.stack; ++next) {
            shown.role += ", and " + next->role;
        }
        text += location_text(style, shown);
    }
    text += extent_of(finding);
    if (!finding.hint.empty()) {
        constexpr size_t kIndent = std::string_view("  hint: ").size();
        text += fmt::format("  {} {}\n", paint(style, kGreen, "hint:"),
                            wrap(style, printable(finding.hint), kIndent, kIndent));
    }
    if (!finding.stopped) {
        text += fmt::format("  {}\n", paint(style, kFaint, "suppression: " + suppression_for(finding)));
    }
    return text;
}

std::string summary_of(const Report& report, TextStyle style) {
    std::vector<std::string> parts;
    for (const Severity severity : {Severity::error, Severity::warning, Severity::note}) {
        const auto count = std::ranges::count(report.findings, severity, &Finding::severity);
        if (count == 0) continue;
        parts.push_back(
            paint(style, colour_of(severity), fmt::format("{} {}{}", count, name_of(severity), count == 1 ? "" : "s")));
    }
    if (report.suppressed != 0) {
        if (parts.empty()) parts.emplace_back("no errors");
        parts.push_back(fmt::format("{} suppressed", report.suppressed));
    }
    return parts.empty() ? "" : fmt::format("ascrig: {}\n", fmt::join(parts, ", "));
}

}  // namespace ascrig::report
