#include "driver/diagnosis.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "driver/apis.h"
#include "driver/installation.h"
#include "driver/tokens.h"
#include "driver/vendor_names.h"
#include "support/encoding.h"
#include "support/files.h"

namespace ascrig::driver {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostFeatures = 8;

// The missing name stands between `before` and `after`.
struct Complaint {
    std::string_view before;
    std::string_view after;
};

constexpr Complaint kMissingNames[] = {
    // g++
    {"'", "' was not declared in this scope"},
    {"'", "' has not been declared"},
    {"'", "' is not a member of "},
    {"'", "' in namespace '"},  // which goes on as the next does
    {"'", "' does not name a type"},
    {"'", "' is not a namespace-name"},
    {"there are no arguments to '", "'"},
    // clang++
    {"use of undeclared identifier '", "'"},
    {"unknown type name '", "'"},
    {"no template named '", "'"},
    {"no type named '", "'"},
    {"no member named '", "'"},
};
constexpr Complaint kMissingHeaders[] = {{"error: ", ": No such file or directory"}, {"'", "' file not found"}};
constexpr Complaint kMissingSymbols[] = {
    {"undefined reference to `", "'"}, {"undefined reference to '", "'"}, {"undefined symbol: ", ""}};

std::string_view subject_of(std::string_view line, std::span<const Complaint> complaints) {
    for (const auto& [before, after] : complaints) {
        const bool led_by_quote = before == "'";
        const size_t start = led_by_quote ? line.rfind(before, line.find(after) - 1) : line.find(before);
        if (start == line.npos || !contains(line, after)) continue;
        const std::string_view rest = line.substr(start + before.size());
        return after.empty() ? rest : rest.substr(0, rest.find(after));
    }
    return {};
}

// From "file:line:column: error: ...".
report::SourceLine place_of(std::string_view line) {
    const size_t end = std::min(line.find(": error: "), line.find(": fatal error: "));
    const size_t column = line.rfind(':', end - 1);
    const size_t number = column == line.npos ? column : line.rfind(':', column - 1);
    if (number == line.npos) return {};
    report::SourceLine place{std::string(line.substr(0, number)), 0, {}};
    std::from_chars(&line[number + 1], &line[column], place.line);
    return place;
}

// A member that the user's own class or namespace lacks is not the vendor's, whatever it is called.
bool is_in_foreign_scope(std::string_view line) {
    const bool scoped = contains(line, "member of '") || contains(line, "member named") ||
                        contains(line, " in namespace '") || contains(line, "' in '");
    return scoped && !contains(line, "AscendC") && !contains(line, "platform_ascendc") &&
           !contains(line, "global namespace");
}

std::optional<std::string> missing_feature(std::string_view line,
                                           const std::function<bool(std::string_view)>& is_declared) {
    if (const std::string_view symbol = subject_of(line, kMissingSymbols); !symbol.empty()) {
        const std::string_view name = symbol.substr(0, symbol.find('('));
        const std::string_view family = name.starts_with("acl") ? family_of_name(name) : "";
        return family.empty() ? std::nullopt : std::optional(fmt::format("{} ({})", name, family));
    }
    if (!contains(line, " error: ")) return std::nullopt;
    if (const std::string_view header = subject_of(line, kMissingHeaders); !header.empty()) {
        const std::string_view family = family_of_header(header);
        return family.empty() ? std::nullopt : std::optional(fmt::format("the header {} ({})", header, family));
    }
    for (const Api* api : apis_named(subject_of(line, kMissingNames))) {
        const bool is_its_member = !api->scope.empty() && contains(line, "::" + std::string(api->scope));
        if (is_its_member && api->coverage == Coverage::absent)
            return fmt::format("{} ({})", api->full_name(), api->family);
    }
    if (is_in_foreign_scope(line)) return std::nullopt;
    const std::vector<std::string_view> parts = split_at(subject_of(line, kMissingNames), ":");
    if (parts.empty() || family_of_name(parts.back()).empty() || is_declared(parts.back())) return std::nullopt;
    return fmt::format("{} ({})", parts.back(), family_of_name(parts.back()));
}

// A call that fits no overload of one of the vendor's APIs.
struct Mismatch {
    const Api* api;
    std::string_view lacking_count;  // of its arguments, if the table says that ascrig lacks such an overload
    report::SourceLine line;
};

// From "Name", "Name<float>(int)" or "AscendC::TQue<...>::Name(int)".
std::string_view name_of_callee(std::string_view call) {
    std::string_view name;
    int depth = 0;
    for (size_t at = 0; at < call.size() && (depth != 0 || call[at] != '('); ++at) {
        depth += call[at] == '<' ? 1 : call[at] == '>' ? -1 : 0;
        if (depth != 0 || !is_word_letter(call[at])) continue;
        name = at != 0 && is_word_letter(call[at - 1]) ? std::string_view(name.data(), name.size() + 1)
                                                       : call.substr(at, 1);
    }
    return name;
}

std::vector<Mismatch> mismatches(std::string_view messages) {
    constexpr Complaint kCalls[] = {{"no matching function for call to '", "'"},
                                    {"no matching member function for call to '", "'"}};
    constexpr Complaint kCounts[] = {
        {"arguments, but ", " w"}, {"argument, but ", " w"}, {"arguments, ", " provided"}, {"argument, ", " provided"}};
    std::vector<Mismatch> found;
    const std::vector<std::string_view> lines = split_at(messages, "\n");
    for (auto line = lines.begin(); line != lines.end(); ++line) {
        const std::vector<const Api*> apis = apis_named(name_of_callee(subject_of(*line, kCalls)));
        const auto end =
            std::find_if(line + 1, lines.end(), [](std::string_view next) { return contains(next, " error: "); });
        const auto is_own_candidate = [](std::string_view note) {
            return contains(note, "include/ascendc/") && contains(note, "candidate");
        };
        if (apis.empty() || std::none_of(line, end, is_own_candidate)) continue;
        std::string_view count;
        for (auto note = line; note != end && count.empty(); ++note) count = subject_of(*note, kCounts);
        const auto lacking = std::ranges::find_if(
            apis, [&](const Api* api) { return std::ranges::count(api->lacking_counts, count) != 0; });
        found.push_back(
            {lacking != apis.end() ? *lacking : apis[0], lacking != apis.end() ? count : "", place_of(*line)});
    }
    return found;
}

std::string with_vendor_type_names(std::string messages) {
    constexpr std::pair<std::string_view, std::string_view> kNames[] = {{"ascrig::Float16Format<5>", "half"},
                                                                        {"ascrig::Float16Format<8>", "bfloat16_t"},
                                                                        {"Float16Format<5>", "half"},
                                                                        {"Float16Format<8>", "bfloat16_t"}};
    for (const auto& [own, vendors] : kNames) {
        for (size_t at = messages.find(own); at != messages.npos; at = messages.find(own, at)) {
            messages.replace(at, own.size(), vendors);
        }
    }
    return messages;
}

// The second byte of a character in GBK can be that of a backslash.
bool ends_in_hidden_backslash(std::string_view line) {
    if (!line.ends_with('\\') || to_utf8(std::string(line), "UTF-8")) return false;
    const std::optional<std::string> shown = to_utf8(std::string(line), kChineseEncoding);
    return shown && !shown->ends_with('\\');
}

void refuse_misread_files_in(std::string_view messages) {
    std::set<std::string> files;
    for (const std::string_view line : split_at(messages, "\n")) {
        if (contains(line, " error: ")) files.insert(place_of(line).file);
    }
    for (const std::string& file : files) refuse_misread_text(file);
}

}  // namespace

std::set<std::string, std::less<>> words_in_own_headers() {
    std::set<std::string, std::less<>> words;
    for (const auto& entry : fs::recursive_directory_iterator(installation().include / "ascendc")) {
        if (!entry.is_regular_file()) continue;
        std::string text = read_file(entry.path());
        std::ranges::replace(text, '#', ' ');  // macros count too
        const Tokens tokens(text);
        for (size_t at = 0; at < tokens.size(); ++at) words.emplace(tokens[at]);
    }
    return words;
}

std::vector<NotModelled::Use> missing_features(std::string_view messages,
                                               const std::function<bool(std::string_view)>& is_declared) {
    std::vector<NotModelled::Use> uses;
    for (const std::string_view line : split_at(messages, "\n")) {
        const std::optional<std::string> feature = missing_feature(line, is_declared);
        if (!feature || std::ranges::count(uses, *feature, &NotModelled::Use::feature) != 0) continue;
        uses.push_back({*feature, contains(line, "undefined ") ? report::SourceLine{} : place_of(line)});
        if (uses.size() == kMostFeatures) return uses;
    }
    for (const Mismatch& mismatch : mismatches(messages)) {
        const std::string feature = fmt::format("{} with {} arguments ({})", mismatch.api->full_name(),
                                                mismatch.lacking_count, mismatch.api->family);
        if (mismatch.lacking_count.empty() || std::ranges::count(uses, feature, &NotModelled::Use::feature) != 0)
            continue;
        uses.push_back({feature, mismatch.line});
    }
    return uses;
}

bool needs_clang(std::string_view messages) {
    constexpr std::string_view kRefusals[] = {
        "explicit specialization in non-namespace scope",
        "designator order for field",
        "non-trivial designated initializers",
        "either all initializer clauses should be designated",
        "attributes are not allowed on a function-definition",
        "attributes should be specified before the declarator",
        "duplicate 'inline'",
    };
    // Before C++20, g++ does not look for `ReduceSum<float>(...)` in its arguments' namespace.
    const bool suggests_api =
        contains(messages, "; did you mean 'AscendC::") || contains(messages, "note:   'AscendC::");
    if (suggests_api && contains(messages, "expected primary-expression before")) return true;
    return std::ranges::any_of(kRefusals, [&](std::string_view refusal) { return contains(messages, refusal); });
}

void refuse_register_api(std::string_view messages) {
    for (const std::string_view line : split_at(messages, "\n")) {
        if (!contains(line, " error: ") || is_in_foreign_scope(line)) continue;
        const std::vector<std::string_view> parts = split_at(subject_of(line, kMissingNames), ":");
        if (parts.empty() || !is_one_of(parts.back(), {"Reg", "MicroAPI", "asc_vf_call"})) continue;
        throw CompileError(place_of(line),
                           fmt::format("{} is of the register API, which only the 950 has: choose it with --chip 950 "
                                       "or --npu-arch=dav-3510",
                                       parts.back()));
    }
}

void refuse_misread_text(const std::string& file) {
    std::error_code ignored;
    if (!fs::is_regular_file(file, ignored)) return;
    const std::string text = read_file(file, kSourceFile);
    if (wide_encoding_of(text) != nullptr || text.find('\0') < 2) {
        throw CompileError({file, 1, {}},
                           "this file is in UTF-16 or UTF-32, which compilers do not read: save it as UTF-8");
    }
    const std::vector<std::string_view> lines = lines_in(text);
    for (size_t at = 0; at + 1 < lines.size(); ++at) {
        const std::string_view line = without_blanks(lines[at]);
        const std::string_view next = without_blanks(lines[at + 1]);
        if (!contains(line, "//") || next.empty() || next.starts_with("//") || !ends_in_hidden_backslash(line))
            continue;
        throw CompileError({file, static_cast<int>(at + 1), {}},
                           "in GBK this comment ends in the byte of a backslash, so compilers take the next line for "
                           "a part of it: save the file as UTF-8");
    }
}

void explain_failure(const std::string& compiler, const Completion& completion) {
    std::string messages = completion.errors;
    while (messages.ends_with('\n')) messages.pop_back();
    for (const std::string_view cause :
         {"No space left on device", "Disk quota exceeded", "File size limit exceeded", "File too large"}) {
        if (contains(messages, cause)) {
            throw Error(fmt::format("the compiler cannot write its output: {}\n{}", cause, messages));
        }
    }
    if (messages.empty() || completion.signal != 0) {
        throw Error(fmt::format("the compiler {} {}", compiler, completion.describe()));
    }
    refuse_misread_files_in(messages);
    if (contains(messages, "TILING_KEY_VAR") && contains(messages, "preprocessor expression")) {
        messages += "\nascrig: note: #if needs the tiling key as a number: add -DTILING_KEY_VAR=KEY";
    }
    const auto declared = words_in_own_headers();
    const auto uses = missing_features(messages, [&](std::string_view name) { return declared.contains(name); });
    if (!uses.empty()) throw NotModelled(uses);
    if (const std::vector<Mismatch> calls = mismatches(messages); !calls.empty()) {
        messages += fmt::format(
            "\nascrig: note: no overload of {} takes these arguments. If the vendor's compiler "
            "accepts the call, the gap is ascrig's",
            calls[0].api->name);
    }
    throw CompileError(with_vendor_type_names(messages));
}

}  // namespace ascrig::driver
