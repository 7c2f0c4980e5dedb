#include "driver/tokens.h"

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <optional>

#include "driver/text.h"

namespace ascrig::driver {
namespace {

constexpr size_t kAbsent = std::string_view::npos;

size_t end_of(std::string_view source, std::string_view terminator, size_t from) {
    const size_t found = source.find(terminator, from);
    return found == kAbsent ? source.size() : found + terminator.size();
}

bool ends_line(char letter) { return letter == '\n' || letter == '\r'; }

// An unclosed literal ends with its line, and is the compiler's to report.
size_t end_of_quoted(std::string_view source, size_t quote) {
    size_t at = quote + 1;
    while (at < source.size() && source[at] != source[quote] && source[at] != '\n') at += source[at] == '\\' ? 2 : 1;
    return at < source.size() && source[at] != '\n' ? at + 1 : std::min(at, source.size());
}

size_t end_of_raw_string(std::string_view source, size_t quote) {
    const size_t body = end_of(source, "(", quote);
    return end_of(source, ")" + std::string(source.substr(quote + 1, body - quote - 2)) + "\"", body);
}

size_t end_of_token(std::string_view source, size_t begin) {
    const char first = source[begin];
    if (first == '"' || first == '\'') return end_of_quoted(source, begin);
    if (is_word_letter(first)) {
        const bool number = is_digit(first);
        size_t end = begin;
        const auto continues_number = [&] {
            return source[end] == '.' ||
                   (source[end] == '\'' && end + 1 < source.size() && is_word_letter(source[end + 1]));
        };
        while (end < source.size() && (is_word_letter(source[end]) || (number && continues_number()))) ++end;
        const bool raw = source.substr(end).starts_with('"') &&
                         is_one_of(source.substr(begin, end - begin), {"R", "LR", "uR", "UR", "u8R"});
        return raw ? end_of_raw_string(source, end) : end;
    }
    for (const std::string_view mark : {"::", "->", "<<", "<=", ">=", "==", "!=", "..."}) {
        if (first == mark[0] && source.substr(begin).starts_with(mark)) return begin + mark.size();
    }
    return begin + 1;
}

// The same token with no line break in it. Only a literal can have one.
std::string on_one_line(std::string_view token) {
    const size_t quote = token.find('"');
    const bool is_raw = is_word_letter(token[0]) && quote != kAbsent;
    const std::string delimiter(is_raw ? token.substr(quote + 1, token.find_first_of("(\n") - quote - 1) : "");
    std::string text;
    for (const char letter : token) {
        if (letter != '\n') {
            text += letter;
        } else if (is_raw) {
            text.append(")").append(delimiter).append("\" \"\\n\" R\"").append(delimiter).append("(");
        } else {
            text.pop_back();  // the backslash that joined the lines
        }
    }
    return text;
}

struct LineMarker {
    int line = 0;
    std::string file;
    bool system = false;
};

// # 12 "file" 1 3
std::optional<LineMarker> parse_marker(std::string_view text) {
    LineMarker marker;
    const size_t quote = text.find('"');
    if (!text.starts_with("# ") || quote == kAbsent) return std::nullopt;
    if (std::from_chars(text.data() + 2, text.data() + quote, marker.line).ec != std::errc{}) return std::nullopt;
    size_t at = quote + 1;
    for (; at < text.size() && text[at] != '"'; ++at) {
        constexpr size_t kOctalDigits = 3;
        unsigned char letter = text[at];
        if (letter == '\\' && at + kOctalDigits < text.size() && is_digit(text[at + 1])) {
            std::from_chars(&text[at + 1], &text[at + 1] + kOctalDigits, letter, 8);
            at += kOctalDigits;
        } else if (letter == '\\' && at + 1 < text.size()) {
            letter = text[++at];
        }
        marker.file += static_cast<char>(letter);
    }
    marker.system = text.find('3', at) != kAbsent;
    return marker;
}

std::vector<std::string> files_of(std::string_view preprocessed, bool with_system_headers) {
    std::vector<std::string> files;
    for (const std::string_view line : split_at(preprocessed, "\n")) {
        const auto marker = parse_marker(line);
        if (!marker || (marker->system && !with_system_headers) ||
            std::ranges::find(files, marker->file) != files.end())
            continue;
        // Markers also name the working folder, the command line, and whatever a #line says.
        std::error_code ignored;
        if (std::filesystem::is_regular_file(marker->file, ignored)) files.push_back(marker->file);
    }
    return files;
}

}  // namespace

Tokens::Tokens(std::string_view source) : source_(source) {
    std::vector<size_t> open;
    for (size_t at = 0; at < source.size();) {
        const std::string_view rest = source.substr(at);
        if (static_cast<unsigned char>(rest[0]) <= ' ') {
            ++at;
        } else if (rest[0] == '#' || rest.starts_with("//")) {
            at = std::find_if(source.begin() + at, source.end(), ends_line) - source.begin();
        } else if (rest.starts_with("/*")) {
            at = end_of(source, "*/", at + 2);
        } else {
            const size_t index = size();
            tokens_.push_back(rest.substr(0, end_of_token(source, at) - at));
            partners_.push_back(kNone);
            at += tokens_.back().size();
            if (opens(index)) open.push_back(index);
            if (closes(index) && open.empty()) balanced_ = false;
            if (closes(index) && !open.empty()) {
                partners_[index] = open.back();
                partners_[open.back()] = index;
                open.pop_back();
            }
        }
    }
    balanced_ &= open.empty();
}

bool Tokens::is_word(size_t index) const {
    const std::string_view text = (*this)[index];
    return !text.empty() && is_word_letter(text[0]) && !is_digit(text[0]) && text.back() != '"';
}

bool Tokens::is_name(size_t index) const {
    return is_word(index) &&
           !is_one_of(tokens_[index],
                      {"return",    "else",     "do",       "if",         "while",       "for",    "switch", "case",
                       "constexpr", "const",    "volatile", "void",       "bool",        "char",   "short",  "int",
                       "long",      "signed",   "unsigned", "float",      "double",      "struct", "class",  "enum",
                       "typename",  "template", "operator", "__restrict", "__restrict__"});
}

bool Tokens::opens(size_t index) const { return is_one_of((*this)[index], {"(", "[", "{"}); }
bool Tokens::closes(size_t index) const { return is_one_of((*this)[index], {")", "]", "}"}); }

size_t Tokens::partner(size_t index) const {
    if (index >= size()) return kNone;
    return is_one_of(tokens_[index], {"<", ">"}) ? angle_partner(index) : partners_[index];
}

size_t Tokens::angle_partner(size_t index) const {
    const bool forwards = tokens_[index] == "<";
    int depth = 0;
    for (size_t at = index; at < size() && tokens_[at] != ";"; forwards ? ++at : --at) {
        if (forwards ? closes(at) : opens(at)) break;
        if (opens(at) || closes(at)) {
            at = partners_[at];
            if (at == kNone) break;
        } else if (is_one_of(tokens_[at], {"<", ">"})) {
            depth += tokens_[at] == tokens_[index] ? 1 : -1;
            if (depth == 0) return at;
        }
    }
    return kNone;
}

std::vector<TokenRange> Tokens::split(TokenRange list) const {
    std::vector<TokenRange> items;
    size_t begin = list.begin;
    for (size_t at = list.begin; at < list.end; ++at) {
        if (tokens_[at] == ",") {
            items.push_back({begin, at});
            begin = at + 1;
        } else if (opens(at) || (tokens_[at] == "<" && is_word(at - 1))) {
            if (const size_t end = partner(at); end < list.end) at = end;
        }
    }
    if (!list.empty()) items.push_back({begin, list.end});
    return items;
}

std::vector<TokenRange> Tokens::uses_of(std::string_view word, TokenRange range) const {
    std::vector<TokenRange> uses;
    for (size_t at = range.begin; at < range.end; ++at) {
        if (tokens_[at] == word && (*this)[at + 1] == "(" && partner(at + 1) != kNone) {
            uses.push_back({at + 2, partner(at + 1)});
        }
    }
    return uses;
}

std::string Tokens::spell(TokenRange range) const {
    std::string text;
    for (size_t at = range.begin; at < range.end; ++at) {
        if (at != range.begin && offset(at) != offset(at - 1) + tokens_[at - 1].size()) text += ' ';
        text += contains(tokens_[at], "\n") ? on_one_line(tokens_[at]) : tokens_[at];
    }
    return text;
}

report::SourceLine Tokens::line_of(size_t index) const {
    int lines_below = 0;
    for (size_t end = source_.rfind('\n', offset(index)); end != kAbsent; ++lines_below) {
        const size_t previous = end == 0 ? kAbsent : source_.rfind('\n', end - 1);
        if (const auto marker = parse_marker(source_.substr(previous + 1, end - previous - 1))) {
            return {marker->file, marker->line + lines_below, {}};
        }
        end = previous;
    }
    return {{}, lines_below + 1, {}};
}

std::vector<std::string> all_files(std::string_view preprocessed) { return files_of(preprocessed, true); }
std::vector<std::string> user_files(std::string_view preprocessed) { return files_of(preprocessed, false); }

OwnedText split_by_owner(std::string_view preprocessed, std::string_view own_headers) {
    // A system header's macro is marked as the system's even where the user expands it, so files are known by name.
    std::vector<std::string> own_files = user_files(preprocessed);
    // The prelude is named by its path, so it and what it includes are not marked.
    std::erase_if(own_files, [&](const std::string& file) { return file.starts_with(own_headers); });
    OwnedText text;
    std::string* part = &text.systems;
    for (size_t at = 0; at < preprocessed.size();) {
        const std::string_view line = preprocessed.substr(at, end_of(preprocessed, "\n", at) - at);
        if (const auto marker = parse_marker(line)) {
            part = std::ranges::count(own_files, marker->file) != 0 ? &text.users : &text.systems;
        }
        part->append(line);
        at += line.size();
    }
    return text;
}

}  // namespace ascrig::driver
