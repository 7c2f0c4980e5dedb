// The words read here are those that basic_api/language.h and basic_api/kernel_tiling.h let through.
#include "driver/rewrite.h"

#include <fmt/core.h>

#include <algorithm>

#include "driver/build_error.h"
#include "driver/edits.h"
#include "driver/launches.h"
#include "driver/text.h"

namespace ascrig::driver {
namespace {

constexpr std::string_view kTaskType = "__ascrig_task_type";
constexpr std::string_view kKeyedTaskType = "__ascrig_keyed_task_type";
constexpr std::string_view kRegisterTiling = "__ascrig_register_tiling";
constexpr std::string_view kDefaultTiling = "__ascrig_default_tiling";

// What stands in the parentheses of each `word(...)` in a range.
std::vector<TokenRange> uses_of(const Tokens& tokens, std::string_view word, TokenRange range) {
    std::vector<TokenRange> uses;
    for (size_t at = range.begin; at < range.end; ++at) {
        if (tokens[at] == word && tokens[at + 1] == "(" && tokens.partner(at + 1) != Tokens::kNone) {
            uses.push_back({at + 2, tokens.partner(at + 1)});
        }
    }
    return uses;
}

const Kernel* kernel_around(const Outline& outline, size_t token) {
    const auto found =
        std::ranges::find_if(outline.kernels, [&](const Kernel& kernel) { return kernel.body.contains(token); });
    return found == outline.kernels.end() ? nullptr : &*found;
}

std::string kind_from_qualifiers(const Tokens& tokens, const Kernel& kernel) {
    for (size_t at = kernel.head.begin; at < kernel.head.end; ++at) {
        if (tokens[at] == "__vector__") return "::ascrig::KernelKind::vector";
        if (tokens[at] == "__cube__") return "::ascrig::KernelKind::cube";
    }
    const std::vector<TokenRange> mix = uses_of(tokens, "__mix__", kernel.head);
    return mix.empty() ? "" : fmt::format("::ascrig::syntax::mixed_kind<{}>()", tokens.spell(mix[0]));
}

class KindFinder {
public:
    KindFinder(const Tokens& tokens, const Outline& outline)
        : tokens_(tokens), outline_(outline), task_types_(uses_of(tokens, kTaskType, {0, tokens.size()})) {}

    // A C++ expression, which may depend on the tiling key.
    std::string kind_of(const Kernel& kernel) const {
        std::string choices;
        for (const TokenRange use : uses_of(tokens_, kKeyedTaskType, kernel.body)) {
            const std::vector<TokenRange> items = tokens_.split(use);
            if (items.size() != 2) continue;
            choices += fmt::format("::ascrig::syntax::tiling_key_is({}) ? {} : ", tokens_.spell(items[0]),
                                   kind_of_task(items[1]));
        }
        return choices + default_kind(kernel);
    }

private:
    std::string kind_of_task(TokenRange type) const {
        return fmt::format("::ascrig::syntax::task_kind<{}>()", tokens_.spell(type));
    }

    std::string default_kind(const Kernel& kernel) const {
        if (std::string kind = kind_from_qualifiers(tokens_, kernel); !kind.empty()) return kind;
        for (const Kernel& declaration : outline_.kernels) {
            if (!declaration.body.empty() || declaration.qualified_name != kernel.qualified_name) continue;
            if (std::string kind = kind_from_qualifiers(tokens_, declaration); !kind.empty()) return kind;
        }
        // One in a helper function counts for every kernel that has none of its own.
        for (const Kernel* place : {&kernel, static_cast<const Kernel*>(nullptr)}) {
            for (const TokenRange type : task_types_) {
                if (kernel_around(outline_, type.begin) == place) return kind_of_task(type);
            }
        }
        return "::ascrig::KernelKind::vector";
    }

    const Tokens& tokens_;
    const Outline& outline_;
    std::vector<TokenRange> task_types_;
};

void mark_kernel_entries(const Tokens& tokens, const Outline& outline, const RewriteSettings& settings, Edits& edits) {
    const KindFinder kinds(tokens, outline);
    for (const Kernel& kernel : outline.kernels) {
        if (kernel.body.empty()) continue;
        edits.replace(kernel.body.begin, fmt::format("{{ ::ascrig::enter_kernel({{\"{}\", {}, {}, {}}});", kernel.name,
                                                     kinds.kind_of(kernel), settings.architecture, settings.auto_sync));
    }
}

std::string default_tiling(const Tokens& tokens, const Outline& outline, const RewriteSettings& settings, size_t use) {
    if (!settings.tiling_struct.empty()) return settings.tiling_struct;
    const Kernel* kernel = kernel_around(outline, use);
    std::string name = registered_tiling(tokens, kernel == nullptr ? TokenRange{} : kernel->body);
    if (name.empty()) {
        throw CompileError(tokens.line_of(use),
                           "GET_TILING_DATA has no struct to yield: name one with REGISTER_TILING_DEFAULT, or with "
                           "`ascrig launch --tiling STRUCT:field=value,...`");
    }
    return name;
}

// `__ubuf__ float a[8]` asks the compiler for a place in that memory. A parameter of that form is only a pointer.
bool declares_array(const Tokens& tokens, size_t qualifier) {
    size_t at = qualifier + 1;
    while (tokens.is_word(at) || tokens[at] == "::" || (tokens[at] == "<" && tokens.partner(at) != Tokens::kNone)) {
        at = (tokens[at] == "<" ? tokens.partner(at) : at) + 1;
    }
    size_t before = qualifier - 1;
    while (tokens.is_word(before)) --before;
    return tokens[at] == "[" && !is_one_of(tokens[before], {"(", ",", "<"});
}

// [aicore] and [host, aicore], the old spellings of __aicore__. No subscript is followed by a word.
bool is_location_list(const Tokens& tokens, size_t open) {
    if (!is_one_of(tokens[open + 1], {"aicore", "host"})) return false;
    const size_t close = tokens.partner(open);
    return close != Tokens::kNone && tokens.is_word(close + 1) &&
           is_one_of(tokens.spell({open + 1, close}), {"aicore", "host, aicore", "host,aicore", "aicore, host"});
}

// The vendor compiles once for each kind of core, so its g_coreType is a constant. Here it is read at run time.
bool tests_core_type(const Tokens& tokens, size_t keyword) {
    if (tokens[keyword - 1] != "if" || tokens[keyword + 1] != "(") return false;
    const size_t close = tokens.partner(keyword + 1);
    if (close == Tokens::kNone) return false;
    const std::string condition = tokens.spell({keyword + 1, close});
    return contains(condition, "g_coreType") || contains(condition, "AscendC::detail::core_type");
}

void erase_extensions(const Tokens& tokens, const Outline& outline, const RewriteSettings& settings, Edits& edits) {
    for (size_t at = 0; at < tokens.size(); ++at) {
        const std::string_view word = tokens[at];
        if (word == "[" && is_location_list(tokens, at)) edits.erase({at, tokens.partner(at) + 1});
        if (word == "constexpr" && tests_core_type(tokens, at)) edits.erase({at, at + 1});
        if (!word.starts_with("__")) continue;
        if (is_one_of(word, {"__global__", "__vector__", "__cube__"})) {
            edits.erase({at, at + 1});
        } else if (is_one_of(word, {"__ubuf__", "__cbuf__", "__ca__", "__cb__", "__cc__", "__fbuf__", "__ssbuf__"})) {
            if (declares_array(tokens, at)) {
                throw NotModelled(fmt::format("arrays declared {}", word), tokens.line_of(at));
            }
            edits.erase({at, at + 1});
        } else if (is_one_of(word, {"__mix__", kTaskType, kKeyedTaskType, kRegisterTiling})) {
            if (tokens[at + 1] != "(" || tokens.partner(at + 1) == Tokens::kNone) continue;
            edits.erase({at, tokens.partner(at + 1) + 1});
        } else if (word == kDefaultTiling) {
            edits.replace(at, default_tiling(tokens, outline, settings, at));
        } else if (word == "__aicpu__") {
            throw NotModelled("AI CPU kernels (__aicpu__)", tokens.line_of(at));
        } else if (is_one_of(word, {"__simt_vf__", "__simt_callee__"})) {
            throw NotModelled(fmt::format("SIMT functions ({})", word), tokens.line_of(at));
        }
    }
}

}  // namespace

bool uses_cube_cores(const Tokens& tokens, const Outline& outline) {
    const KindFinder kinds(tokens, outline);
    return std::ranges::any_of(outline.kernels, [&](const Kernel& kernel) {
        const std::string kind = kernel.body.empty() ? "" : kinds.kind_of(kernel);
        return contains(kind, "::cube") || contains(kind, "mixed_kind<1") || contains(kind, "_AIC_");
    });
}

std::string registered_tiling(const Tokens& tokens, TokenRange kernel_body) {
    for (const TokenRange range : {kernel_body, TokenRange{0, tokens.size()}}) {
        const std::vector<TokenRange> uses = uses_of(tokens, kRegisterTiling, range);
        if (!uses.empty()) return tokens.spell(uses[0]);
    }
    return {};
}

std::string rewrite(const Tokens& tokens, const Outline& outline, const RewriteSettings& settings) {
    Edits edits(tokens);
    erase_extensions(tokens, outline, settings, edits);
    mark_kernel_entries(tokens, outline, settings, edits);
    rewrite_launches(tokens, outline.kernels, edits);
    return edits.apply();
}

}  // namespace ascrig::driver
