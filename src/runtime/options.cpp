#include "runtime/options.h"

#include <fmt/core.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "chip/chip.h"
#include "chip/names.h"
#include "exec/simd_target.h"
#include "report/profile_forms.h"
#include "support/error.h"
#include "support/parsing.h"

namespace ascrig::runtime {
namespace {

constexpr double kLongestTimeoutSeconds = 1e8;
constexpr unsigned kMostThreads = 1024;
constexpr unsigned kMostPrinted = 1000000;

template <class Number>
Number parse_number(const char* option, const std::string& text, Number most) {
    const std::optional<Number> value = as_number<Number>(text);
    if (value && *value >= Number{} && *value <= most) return *value;
    throw CLI::ValidationError(option, fmt::format("\"{}\" is not a number from 0 to {}", text, most));
}

std::string parse_chip(const std::string& name) {
    if (chip::find_chip(name) != nullptr) return name;
    std::string known = chip::family_names();
    for (const chip::Chip& chip : chip::all_chips()) known.append(", ").append(chip.soc_name);
    throw CLI::ValidationError("--chip", fmt::format("\"{}\" is not a chip that ascrig models: use {}", name, known));
}

bool parse_switch(const char* option, const std::string& text) {
    if (text == "on" || text == "off") return text == "on";
    throw CLI::ValidationError(option, fmt::format("\"{}\" is neither on nor off", text));
}

std::string quote(std::string_view word) {
    std::string quoted = "'";
    for (const char letter : word) quoted += letter == '\'' ? R"('\'')" : std::string(1, letter);
    return quoted + "'";
}

std::filesystem::path working_folder() {
    std::error_code ignored;
    return std::filesystem::current_path(ignored);
}

std::string for_this_process(std::string path) {
    // Processes of several hosts may have one pid.
    constexpr std::string_view kRankPlaceholder = "{rank}";
    if (const char* rank = std::getenv("OMPI_COMM_WORLD_RANK")) {
        for (size_t at = 0; (at = path.find(kRankPlaceholder, at)) != path.npos; at += std::strlen(rank))
            path.replace(at, kRankPlaceholder.size(), rank);
    }
    const size_t at = path.rfind(kProcessPlaceholder);
    return at == std::string::npos ? path : path.replace(at, kProcessPlaceholder.size(), std::to_string(getpid()));
}

}  // namespace

std::vector<std::string> split_words(std::string_view text, std::string_view origin) {
    std::vector<std::string> words;
    bool in_word = false;
    char open_quote = 0;
    for (size_t at = 0; at < text.size(); ++at) {
        const char letter = text[at];
        if (open_quote == 0 && std::string_view(" \t\r\n").find(letter) != std::string_view::npos) {
            in_word = false;
            continue;
        }
        if (!std::exchange(in_word, true)) words.emplace_back();
        const char next = at + 1 < text.size() ? text[at + 1] : '\0';
        const bool escapes = open_quote == 0 ? next != 0 : open_quote == '"' && (next == '"' || next == '\\');
        if (letter == '\\' && escapes) {
            words.back() += text[++at];
        } else if (letter == open_quote) {
            open_quote = 0;
        } else if (open_quote == 0 && (letter == '\'' || letter == '"')) {
            open_quote = letter;
        } else {
            words.back() += letter;
        }
    }
    if (open_quote != 0) throw Error(fmt::format("{}: a {} is never closed", origin, open_quote));
    return words;
}

std::vector<ReportFile> report_files(const Options& options) {
    std::vector<ReportFile> files;
    std::map<std::filesystem::path, const char*> claimed;
    const auto add = [&](const char* option, const std::string& path, const decltype(ReportFile::format)& format,
                         bool shows_times) {
        if (path.empty()) return;
        const auto [first, is_new] = claimed.emplace((working_folder() / path).lexically_normal(), option);
        if (!is_new) throw Error(fmt::format("{} and {} both name {}", first->second, option, path));
        files.push_back({for_this_process(path), format, shows_times && for_this_process(path) == path});
    };
    const bool is_for_supervisor =
        options.recording == Recording::timeline && options.report_path.ends_with(kProcessPlaceholder);
    add("--report", options.report_path, is_for_supervisor ? report::to_json_with_timelines : report::to_json, false);
    add(
        "--sarif", options.sarif_path,
        [folder = working_folder()](const report::Report& report) { return report::to_sarif(report, folder); }, false);
    add("--trace", options.trace_path, report::to_trace, true);
    add("--html", options.html_path, report::to_html, true);
    return files;
}

void add_options(CLI::App& command, Options& options) {
    const auto add = [&](const char* name, const char* value, const std::string& help,
                         const std::function<void(const std::string&)>& take) {
        const auto take_last = [take](const CLI::results_t& given) {
            take(given.back());
            return true;
        };
        command.add_option(name, CLI::callback_t(take_last), help)->type_name(value)->take_last();
    };
    add("--chip", "NAME",
        chip::family_names() + " or a SoC name; by default what the program was compiled for, or else 910b",
        [&](const std::string& text) { options.chip = parse_chip(text); });
    command.add_flag_callback(
        "--no-check", [&] { options.check = false; }, "Look for no faults; those that stop a kernel still do");
    add("--cce-auto-sync", "on|off", "Override the compiler flag of the same name",
        [&](const std::string& text) { options.auto_sync = parse_switch("--cce-auto-sync", text); });
    add("--report", "FILE", "Write the JSON report, whatever the verdict",
        [&](const std::string& text) { options.report_path = text; });
    add("--sarif", "FILE", "Write the findings as SARIF, for code scanning, whatever the verdict",
        [&](const std::string& text) { options.sarif_path = text; });
    command.add_flag_callback(
        "--profile", [&] { options.profile = true; },
        "Print the modelled time, its bound, the costliest lines and advice");
    add("--trace", "FILE", "Write the modelled timeline for Perfetto, whatever the verdict",
        [&](const std::string& text) { options.trace_path = text; });
    add("--html", "FILE", "Write the profile and the findings as one page, whatever the verdict",
        [&](const std::string& text) { options.html_path = text; });
    add("--chip-file", "FILE", "Model times with your own constants, from `ascrig compare --refit`",
        [&](const std::string& text) { options.chip_path = text.empty() ? "" : working_folder() / text; });
    command.add_flag_callback(
        "--shares", [&] { options.shares = true; }, "Report each fitted constant's share of the time, for a refit");
    add("--record", "times|timeline", "", [&](const std::string& text) {
        if (text != "times" && text != "timeline") throw CLI::ValidationError("--record", "it is times or timeline");
        options.recording = text == "times" ? Recording::times : Recording::timeline;
    });
    command.get_option("--record")->group("");  // only ascrig itself gives it
    const auto take_suppressions = [&](const CLI::results_t& paths) {
        for (const std::string& path : paths) {
            if (!path.empty()) options.suppression_paths.push_back(working_folder() / path);
        }
        return true;
    };
    command.add_option("--suppressions", CLI::callback_t(take_suppressions), "Only count the findings that it lists")
        ->type_name("FILE")
        ->take_all();
    command.add_flag_callback(
        "--stop-on-error", [&] { options.stop_on_error = true; },
        "Stop in the debugger at each error; with no debugger, end after the first launch that has one");
    add("--max-printed", "N", "Print this many errors, and as many warnings; by default 20, and 0 prints all",
        [&](const std::string& text) { options.max_printed = parse_number("--max-printed", text, kMostPrinted); });
    add("--timeout", "SECONDS", "Stop the program after this long, and say where it was", [&](const std::string& text) {
        options.timeout_seconds = parse_number("--timeout", text, kLongestTimeoutSeconds);
    });
    add("--threads", "N", "Host threads that run the cores; by default one for each processor",
        [&](const std::string& text) { options.threads = parse_number("--threads", text, kMostThreads); });
    add("--transport", "shm|mpi", "How ranks that join by root info reach one another; by default mpi under mpirun",
        [&](const std::string& text) {
            if (text != "shm" && text != "mpi")
                throw CLI::ValidationError("--transport", fmt::format("\"{}\" is neither shm nor mpi", text));
            options.transport = text;
        });
    add("--ranks-per-server", "N", "How many ranks in a row count as one server; by default 8",
        [&](const std::string& text) {
            options.ranks_per_server = parse_number("--ranks-per-server", text, kMostThreads);
            if (options.ranks_per_server == 0)
                throw CLI::ValidationError("--ranks-per-server", "a server has at least one rank");
        });
}

std::string to_environment(const Options& options) {
    std::string text;
    if (!options.chip.empty()) text += " --chip=" + quote(options.chip);
    if (!options.check) text += " --no-check";
    if (options.auto_sync) text += *options.auto_sync ? " --cce-auto-sync=on" : " --cce-auto-sync=off";
    if (!options.report_path.empty()) text += " --report=" + quote(options.report_path);
    if (options.timeout_seconds != 0) text += fmt::format(" --timeout={}", options.timeout_seconds);
    if (options.threads != 0) text += fmt::format(" --threads={}", options.threads);
    if (!options.sarif_path.empty()) text += " --sarif=" + quote(options.sarif_path);
    for (const std::string& path : options.suppression_paths) text += " --suppressions=" + quote(path);
    if (options.stop_on_error) text += " --stop-on-error";
    if (options.max_printed != kDefaultMaxPrinted) text += fmt::format(" --max-printed={}", options.max_printed);
    if (!options.transport.empty()) text += " --transport=" + options.transport;
    if (options.ranks_per_server != kDefaultRanksPerServer)
        text += fmt::format(" --ranks-per-server={}", options.ranks_per_server);
    if (options.profile) text += " --profile";
    if (!options.trace_path.empty()) text += " --trace=" + quote(options.trace_path);
    if (!options.html_path.empty()) text += " --html=" + quote(options.html_path);
    if (!options.chip_path.empty()) text += " --chip-file=" + quote(options.chip_path);
    if (options.shares) text += " --shares";
    if (options.recording != Recording::none) {
        text += options.recording == Recording::times ? " --record=times" : " --record=timeline";
    }
    return text.erase(0, 1);
}

Options from_environment() {
    if (!exec::simd_variable_problem().empty()) throw Error(exec::simd_variable_problem());
    Options options;
    const char* text = std::getenv(kOptionsVariable);
    if (text == nullptr) return options;
    std::vector<std::string> words = split_words(text, kOptionsVariable);
    std::ranges::reverse(words);  // as CLI11 takes them
    CLI::App parser;
    parser.set_help_flag();
    add_options(parser, options);
    try {
        parser.parse(words);
    } catch (const CLI::ParseError& problem) {
        throw Error(fmt::format("{}: {}", kOptionsVariable, problem.what()));
    }
    return options;
}

}  // namespace ascrig::runtime
