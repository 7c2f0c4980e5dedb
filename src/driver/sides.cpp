#include "driver/sides.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "driver/build_error.h"
#include "driver/text.h"
#include "support/files.h"

namespace ascrig::driver {
namespace {

constexpr std::string_view kCoreType = "g_coreType";

// __DAV_CUBE__, __DAV_C220_VEC__ and so on.
bool names_per_core_macro(std::string_view text) {
    constexpr std::string_view kPrefix = "__DAV_";
    for (size_t at = text.find(kPrefix); at != text.npos; at = text.find(kPrefix, at + 1)) {
        size_t end = at;
        while (end < text.size() && is_word_letter(text[end])) ++end;
        const std::string_view macro = text.substr(at, end - at);
        if (macro.ends_with("_CUBE__") || macro.ends_with("_VEC__")) return true;
    }
    return false;
}

bool is_users_core_type(const Tokens& tokens, const std::string& own_headers, size_t at) {
    return tokens[at] == kCoreType && (own_headers.empty() || !tokens.line_of(at).file.starts_with(own_headers));
}

// The condition of the `if` at this token, if it is one.
TokenRange condition_at(const Tokens& tokens, size_t at) {
    if (tokens[at] != "if") return {};
    const size_t open = at + (tokens[at + 1] == "constexpr" ? 2 : 1);
    return tokens[open] == "(" && tokens.partner(open) != Tokens::kNone ? TokenRange{open, tokens.partner(open)}
                                                                        : TokenRange{};
}

// As far as its parameters have names. Any after those are deduced, or have defaults.
std::string template_arguments(const Tokens& tokens, const Kernel& kernel) {
    if (kernel.template_parameters.empty()) return tokens.spell(kernel.specialization);
    Words names;
    for (const TokenRange parameter : kernel.template_parameters) {
        size_t end = parameter.begin;
        while (end < parameter.end && tokens[end] != "=") {
            end = (tokens[end] == "<" ? std::min(tokens.partner(end), parameter.end - 1) : end) + 1;
        }
        if (end == parameter.begin + 1 || !tokens.is_name(end - 1) || tokens[end - 2] == "::") break;
        names.push_back(std::string(tokens[end - 1]) + (tokens[end - 2] == "..." ? "..." : ""));
    }
    return "<" + join(names, ", ") + ">";
}

const char* expansion_of(const KernelParameter& parameter) { return parameter.type.ends_with("...") ? "..." : ""; }

std::string sides_of(const Tokens& tokens, const Kernel& kernel, uint64_t source_key) {
    Words types;
    for (const KernelParameter& parameter : kernel.parameters) {
        types.push_back(parameter.name.empty()
                            ? parameter.type
                            : fmt::format("decltype({}){}", parameter.name, expansion_of(parameter)));
    }
    return fmt::format("::ascrig::syntax::Sides<{}U, void({}), &::{}{} >", source_key, join(types, ", "),
                       kernel.qualified_name, template_arguments(tokens, kernel));
}

// Whether other sources can call it without having its text.
bool is_exported_function(const Tokens& tokens, TokenRange declaration) {
    if (tokens[declaration.end] != "}") return false;
    for (size_t at = declaration.begin; at < declaration.end; ++at) {
        if (is_one_of(tokens[at], {"inline", "__inline", "__inline__", "static", "template", "constexpr", "=", "{"}))
            return false;
        if (tokens[at] == "(" && !is_one_of(tokens[at - 1], {"__attribute__", "alignas"}))
            return tokens[at - 1] != "main";
        if (tokens[at] == "(") at = std::min(tokens.partner(at), declaration.end);
    }
    return false;
}

}  // namespace

bool depends_on_side(const Tokens& tokens, const std::string& own_headers) {
    TokenRange run_time_condition;
    for (size_t at = 0; at < tokens.size(); ++at) {
        if (tokens[at] == "if" && tokens[at + 1] == "(") run_time_condition = condition_at(tokens, at);
        if (!run_time_condition.contains(at) && is_users_core_type(tokens, own_headers, at)) return true;
    }
    return std::ranges::any_of(all_files(tokens.source()),
                               [](const std::string& file) { return names_per_core_macro(read_file(file)); });
}

void settle_core_type(const Tokens& tokens, const std::string& own_headers, Side side, Edits& edits) {
    for (size_t at = 0; at < tokens.size(); ++at) {
        if (tokens[at] == "if" && tokens[at + 1] == "constexpr") {
            const std::string condition = tokens.spell(condition_at(tokens, at));
            if (contains(condition, "AscendC::detail::core_type") ||
                (side == Side::both && contains(condition, kCoreType))) {
                edits.erase({at + 1, at + 2});
            }
        } else if (side != Side::both && is_users_core_type(tokens, own_headers, at)) {
            const char* scope = tokens[at - 1] != "::" ? "::AscendC::" : tokens[at - 2] != "AscendC" ? "AscendC::" : "";
            edits.replace(at,
                          fmt::format("{}{}", scope, side == Side::cube ? "detail::kCubeSide" : "detail::kVectorSide"));
        }
    }
}

std::string offer_cube_side(const Tokens& tokens, const Kernel& kernel, uint64_t source_key) {
    return fmt::format(" (void)&{}::offer;", sides_of(tokens, kernel, source_key));
}

std::string enter_cube_side(const Tokens& tokens, const Kernel& kernel, uint64_t source_key) {
    Words arguments;
    for (const KernelParameter& parameter : kernel.parameters) {
        arguments.push_back(parameter.name.empty() ? "{}" : parameter.name + expansion_of(parameter));
    }
    return fmt::format(" if (::ascrig::syntax::on_cube_core()) return {}::cube_side()({});",
                       sides_of(tokens, kernel, source_key), join(arguments, ", "));
}

void refuse_lost_cube_code(const Tokens& vector, const Outline& vector_outline, const Tokens& cube,
                           const Outline& cube_outline) {
    for (const Kernel& kernel : cube_outline.kernels) {
        const auto is_twin = [&](const Kernel& other) {
            return !other.body.empty() && other.qualified_name == kernel.qualified_name;
        };
        if (!kernel.body.empty() && std::ranges::none_of(vector_outline.kernels, is_twin)) {
            throw NotModelled("a kernel that is defined only for the cube core", cube.line_of(kernel.body.begin));
        }
    }
    if (vector_outline.defines_kernels()) return;
    std::set<std::string> exported;
    for (const TokenRange declaration : vector_outline.declarations) {
        if (is_exported_function(vector, declaration)) exported.insert(vector.spell(declaration));
    }
    for (const TokenRange declaration : cube_outline.declarations) {
        if (is_exported_function(cube, declaration) && !exported.contains(cube.spell(declaration))) {
            throw NotModelled(
                "a function that differs between the two kinds of core, in another source than its kernel",
                cube.line_of(declaration.begin));
        }
    }
}

}  // namespace ascrig::driver
