#include "driver/kernels.h"

#include <algorithm>
#include <optional>

#include "driver/text.h"

namespace ascrig::driver {
namespace {

bool is_qualifier(std::string_view word) {
    return is_one_of(word,
                     {"const", "volatile", "struct", "class", "enum", "typename", "__ubuf__", "__kfc_workspace__"});
}

// Whether this is a word such as decltype, with parentheses after it that hold no function's parameters.
bool starts_aside(const Tokens& tokens, size_t at) {
    return is_one_of(tokens[at], {"__attribute__", "__mix__", "alignas", "decltype"}) && tokens[at + 1] == "(";
}

KernelParameter parse_parameter(const Tokens& tokens, TokenRange range) {
    for (size_t at = range.begin; at < range.end; ++at) {
        if (tokens[at] == "=") range.end = at;
    }
    size_t last = range.end - 1;
    while (range.contains(last) && tokens[last] == "]") last = tokens.partner(last) - 1;
    size_t first = range.begin;
    while (is_qualifier(tokens[first])) ++first;
    const bool named = range.contains(last) && last > first && tokens.is_name(last) && tokens[last - 1] != "::";
    if (!named) return {{}, tokens.spell(range)};
    const std::string type = tokens.spell({range.begin, last}) + (last + 1 < range.end ? "*" : "");
    return {std::string(tokens[last]), type, contains(type, "__kfc_workspace__")};
}

// The parenthesis that opens the parameters of the function whose declaration has reached `at`.
size_t find_parameters(const Tokens& tokens, size_t at) {
    for (; at < tokens.size() && !is_one_of(tokens[at], {";", "{"}); ++at) {
        if (tokens[at] == "(" && !starts_aside(tokens, at - 1)) return at;
        if (tokens.opens(at) || tokens[at] == "<") at = tokens.partner(at);
        if (at == Tokens::kNone) break;
    }
    return Tokens::kNone;
}

// Nothing if the declaration is malformed: the compiler will say how.
std::optional<Kernel> parse_kernel(const Tokens& tokens, size_t start, size_t marker, const std::string& scope) {
    const size_t open = find_parameters(tokens, marker);
    const size_t close = tokens.partner(open);
    if (close == Tokens::kNone) return std::nullopt;
    const size_t name = (tokens[open - 1] == ">" ? tokens.partner(open - 1) : open) - 1;
    if (name <= marker || !tokens.is_name(name)) return std::nullopt;
    size_t first = name;
    while (tokens[first - 1] == "::" && tokens.is_name(first - 2)) first -= 2;

    Kernel kernel;
    kernel.name = tokens[name];
    kernel.qualified_name = scope + tokens.spell({first, name + 1});
    kernel.head = {start, first};
    kernel.specialization = {name + 1, open};
    if (tokens[start] == "template" && tokens[start + 1] == "<" && tokens.partner(start + 1) < name) {
        kernel.template_parameters = tokens.split({start + 2, tokens.partner(start + 1)});
    }
    if (tokens.spell({open + 1, close}) != "void") {
        for (const TokenRange item : tokens.split({open + 1, close})) {
            kernel.parameters.push_back(parse_parameter(tokens, item));
        }
    }
    size_t end = close;
    while (end < tokens.size() && !is_one_of(tokens[end], {";", "{"})) ++end;
    if (tokens[end] == "{" && tokens.partner(end) != Tokens::kNone) kernel.body = {end, tokens.partner(end) + 1};
    return kernel;
}

// What a brace adds to the names inside it, if it opens a namespace or a linkage block.
std::optional<std::string> scope_opened(const Tokens& tokens, size_t start, size_t brace) {
    if (tokens[start] == "extern" && brace == start + 2) return "";
    if (tokens[start] == "inline") ++start;
    if (tokens[start] != "namespace") return std::nullopt;
    return brace == start + 1 ? "" : tokens.spell({start + 1, brace}) + "::";
}

}  // namespace

size_t declared_name(const Tokens& tokens, TokenRange declaration) {
    size_t name = Tokens::kNone;
    size_t qualifier = Tokens::kNone;
    for (size_t at = declaration.begin; at < declaration.end; ++at) {
        const bool is_aside = starts_aside(tokens, at);
        if (is_aside || is_one_of(tokens[at], {"<", "["})) {
            at = std::min(tokens.partner(is_aside ? at + 1 : at), declaration.end);
        } else if (is_one_of(tokens[at], {"(", "=", "{", ":"})) {
            return tokens[at] == "(" && qualifier != Tokens::kNone ? qualifier : name;
        } else if (tokens.is_name(at) && tokens[at] != "final") {
            qualifier = is_one_of(tokens[at - 1], {"::", "~"}) ? name : Tokens::kNone;
            name = at;
        }
    }
    return name;
}

bool Outline::defines_kernels() const {
    return std::ranges::any_of(kernels, [](const Kernel& kernel) { return !kernel.body.empty(); });
}

const Kernel* Outline::kernel_around(size_t token) const {
    const auto found = std::ranges::find_if(kernels, [&](const Kernel& kernel) { return kernel.body.contains(token); });
    return found == kernels.end() ? nullptr : &*found;
}

Outline outline_of(const Tokens& tokens) {
    Outline outline;
    Words scopes;
    size_t start = 0;  // of the current declaration
    const auto end_declaration = [&](size_t last) {
        if (start < last) outline.declarations.push_back({start, last});
        start = last + 1;
    };
    for (size_t at = 0; at < tokens.size(); ++at) {
        if (tokens[at] == "__global__") {
            if (auto kernel = parse_kernel(tokens, start, at, join(scopes, ""))) {
                outline.kernels.push_back(std::move(*kernel));
            }
        } else if (tokens[at] == "{") {
            if (auto scope = scope_opened(tokens, start, at)) {
                scopes.push_back(std::move(*scope));
                start = at + 1;
                continue;
            }
            at = std::min(tokens.partner(at), tokens.size());
            // Braces in a default argument, or round a member's first value, do not end a declaration.
            if (!is_one_of(tokens[at + 1], {">", ",", ")", "{"})) end_declaration(at);
        } else if (is_one_of(tokens[at], {"}", ";"})) {
            if (tokens[at] == "}" && !scopes.empty()) scopes.pop_back();
            end_declaration(at);
        }
    }
    // Without regard to scopes, which a source that does not compile may have lost.
    for (size_t at = 0; at < tokens.size(); ++at) outline.has_main |= tokens[at] == "main" && tokens[at + 1] == "(";
    return outline;
}

}  // namespace ascrig::driver
