#include "report/suppressions.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <set>

#include "report/source_text.h"
#include "support/encoding.h"
#include "support/files.h"

namespace ascrig::report {
namespace {

namespace fs = std::filesystem;

constexpr FileLimit kSuppressionFile{1, "a suppression file"};
constexpr size_t kLongestEcho = 80;
constexpr const char* kForm = "RULE FILE[:LINE] [function=NAME] [kernel=NAME]";

// Not fnmatch, whose meaning follows the program's locale.
bool fits(std::string_view pattern, std::string_view text) {
    size_t at = 0;
    size_t last_star = pattern.npos;
    size_t taken_by_star = 0;
    for (size_t next = 0; next < text.size();) {
        if (at < pattern.size() && pattern[at] == '*') {
            last_star = at++;
            taken_by_star = next;
        } else if (at < pattern.size() && (pattern[at] == '?' || pattern[at] == text[next])) {
            ++at;
            ++next;
        } else if (last_star == pattern.npos) {
            return false;
        } else {
            at = last_star + 1;
            next = ++taken_by_star;
        }
    }
    return pattern.find_first_not_of('*', at) == pattern.npos;
}

// The whole of a path or a qualified name, or its last parts.
bool fits_end(const std::string& pattern, std::string_view text, const char* separator) {
    return fits(pattern, text) || fits(fmt::format("*{}{}", separator, pattern), text);
}

std::string last_part(const std::string& path) { return path.substr(path.rfind('/') + 1); }

std::string echo(std::string_view word) {
    return fmt::format("\"{}{}\"", printable(word.substr(0, kLongestEcho)), word.size() > kLongestEcho ? "..." : "");
}

// A comment is never looked into, so it may be in any encoding.
std::vector<std::string> words_of(std::string_view line) {
    std::vector<std::string> words;
    bool in_word = false;
    bool in_quotes = false;
    while (!line.empty() && (in_word || line[0] != '#')) {
        const size_t blank = in_quotes ? 0 : blank_length(line);
        if (blank == 0 && !in_word) words.emplace_back();
        in_word = blank == 0;
        if (line[0] == '"') {
            in_quotes = !in_quotes;
        } else if (in_word) {
            words.back() += line[0];
        }
        line.remove_prefix(std::max<size_t>(blank, 1));
    }
    if (in_quotes) throw Error("a \" is never closed");
    return words;
}

void take_rule(Suppression& suppression, const std::string& word) {
    if (std::ranges::none_of(all_rules(), [&](const RuleInfo& rule) { return fits(word, rule.name); })) {
        throw Error(fmt::format("{} is not a rule: use the name in a finding's brackets, or *", echo(word)));
    }
    suppression.rule = word;
}

void take_place(Suppression& suppression, const std::string& word) {
    if (word.starts_with("function=") || word.starts_with("kernel=")) {
        throw Error(fmt::format("a file must come before {}: use * for any", echo(word)));
    }
    const size_t colon = word.find(':');
    std::string& file = suppression.file = word.substr(0, colon);
    while (file.starts_with("./")) file.erase(0, 2);
    if (file.empty() || file.starts_with("../") || file.find('\\') != file.npos) {
        throw Error(fmt::format("{} is not the end of a path, such as kernels/add.asc", echo(word)));
    }
    if (file.ends_with('/')) file += '*';
    if (colon == word.npos) return;
    const char* end = word.data() + word.size();
    const auto [stop, problem] = std::from_chars(word.data() + colon + 1, end, suppression.line);
    if (problem != std::errc{} || stop != end || suppression.line < 1) {
        throw Error(fmt::format("{} is not a line number", echo(word.substr(colon + 1))));
    }
}

Suppression parse_line(const std::vector<std::string>& words) {
    Suppression suppression;
    take_rule(suppression, words[0]);
    if (words.size() < 2) throw Error(fmt::format("the file is missing (use * for any): a line is {}", kForm));
    take_place(suppression, words[1]);
    std::set<std::string> given;
    for (const std::string& word : std::span(words).subspan(2)) {
        const std::string key = word.substr(0, word.find('=') + 1);
        if (key != "function=" && key != "kernel=") {
            throw Error(fmt::format("{} is unexpected: a line is {}, with double quotes around a path that has spaces",
                                    echo(word), kForm));
        }
        if (word == key) throw Error(key + " has no name after it");
        if (!given.insert(key).second) throw Error(key + " is given twice: use a line for each");
        (key == "kernel=" ? suppression.kernel : suppression.function) = word.substr(key.size());
    }
    return suppression;
}

std::string read_suppression_file(const std::string& path) {
    std::error_code ignored;
    const fs::file_status status = fs::status(path, ignored);
    // Each process of a run reads it, so a pipe would not do.
    if (fs::is_other(status) && path != "/dev/null") throw Error(path + " is not a regular file");
    return read_file(path, kSuppressionFile);
}

// As one word, with ? for each byte that the format has no way to write.
std::string pattern_for(std::string_view text) {
    std::string pattern;
    const bool is_plain = printable(text) == text && !text.starts_with(kByteOrderMark);
    for (const char letter : text) {
        const bool is_special = std::string_view("\"*:=\\").find(letter) != std::string_view::npos;
        pattern += is_special || (!is_plain && (letter & 0x80 || letter < ' ' || letter == '\x7F')) ? '?' : letter;
    }
    const std::vector<std::string> words = words_of(pattern);
    return words.size() == 1 && words[0] == pattern ? pattern : '"' + pattern + '"';
}

}  // namespace

bool Suppression::matches(const Finding& finding) const {
    if (!fits(rule, describe(finding.rule).name) || !fits_end(kernel, finding.kernel, "::")) return false;
    const auto is_named = [&](const SourceLine& source) {
        return (line == 0 || line == source.line) &&
               (fits_end(file, source.file, "/") || fits_end(file, plain_text(source.file), "/")) &&
               fits_end(function, source.function, "::");
    };
    if (first_line_of(finding) == nullptr) return is_named({});
    return std::ranges::any_of(finding.locations,
                               [&](const Location& location) { return std::ranges::any_of(location.stack, is_named); });
}

SuppressionIndex::SuppressionIndex(std::vector<Suppression> suppressions) {
    for (Suppression& suppression : suppressions) {
        std::string name = last_part(suppression.file);
        if (name.find_first_of("*?") != name.npos) name.clear();
        by_place_[{std::move(name), suppression.line}].push_back(std::move(suppression));
    }
}

bool SuppressionIndex::matches(const Finding& finding) const {
    std::set<std::pair<std::string, int>> places{{"", 0}};
    for (const Location& location : finding.locations) {
        for (const SourceLine& source : location.stack) {
            for (const std::string& path : {source.file, plain_text(source.file), std::string()}) {
                places.insert({{last_part(path), source.line}, {last_part(path), 0}});
            }
        }
    }
    return std::ranges::any_of(places, [&](const auto& place) {
        const auto found = by_place_.find(place);
        return found != by_place_.end() &&
               std::ranges::any_of(found->second, [&](const Suppression& one) { return one.matches(finding); });
    });
}

std::vector<Suppression> parse_suppressions(std::string_view text, const std::string& name) {
    // Not the whole file at once: its comments may be in another encoding than its paths.
    const std::string narrowed = wide_encoding_of(text) == nullptr ? std::string(text) : plain_text(std::string(text));
    text = narrowed;
    if (text.find('\0') != text.npos) {
        throw Error(name + " is binary, or UTF-16 with no byte order mark: save it as UTF-8");
    }
    std::vector<Suppression> suppressions;
    size_t number = 0;
    for (const std::string_view line : lines_in(text)) {
        ++number;
        try {
            std::vector<std::string> words = words_of(line);
            for (std::string& word : words) word = plain_text(word);  // Windows saves a Chinese path in GBK
            if (!words.empty()) suppressions.push_back(parse_line(words));
        } catch (const Error& error) {
            throw Error(fmt::format("{}:{}: {}", name, number, error.what()));
        }
    }
    return suppressions;
}

std::vector<Suppression> read_suppressions(const std::vector<std::string>& paths) {
    std::vector<Suppression> all;
    for (const std::string& path : paths) {
        const std::vector<Suppression> more = parse_suppressions(read_suppression_file(path), short_path(path));
        all.insert(all.end(), more.begin(), more.end());
    }
    return all;
}

std::string suppression_for(const Finding& finding) {
    const std::string_view rule = describe(finding.rule).name;
    const SourceLine* line = first_line_of(finding);
    if (line == nullptr) {
        return fmt::format("{} *{}", rule, finding.kernel.empty() ? "" : " kernel=" + pattern_for(finding.kernel));
    }
    // What lies outside the working folder is somewhere else on the next machine.
    const fs::path path = short_path(line->file);
    const bool is_outside = path.is_absolute() || path.string().starts_with("../");
    return fmt::format("{} {}:{}", rule, pattern_for((is_outside ? path.filename() : path).string()), line->line);
}

}  // namespace ascrig::report
