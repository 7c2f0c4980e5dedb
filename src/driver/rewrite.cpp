// The words read here are those that basic_api/language.h and basic_api/kernel_tiling.h let through.
#include "driver/rewrite.h"

#include <fmt/core.h>

#include <algorithm>

#include "driver/build_error.h"
#include "driver/edits.h"
#include "driver/graph_types.h"
#include "driver/launches.h"
#include "driver/text.h"

namespace ascrig::driver {
namespace {

constexpr std::string_view kRegisterTiling = "__ascrig_register_tiling";
constexpr std::string_view kDefaultTiling = "__ascrig_default_tiling";

std::string split_workspace(const Tokens& tokens, const Kernel& kernel, unsigned from_end) {
    if (from_end == 0) return {};
    const size_t count = kernel.parameters.size();
    if (count < from_end || !contains(kernel.parameters[count - from_end].type, "*")) {
        throw CompileError(tokens.line_of(kernel.body.begin),
                           fmt::format("HAVE_WORKSPACE makes the last parameter{} of {} its workspace, a pointer",
                                       from_end == 1 ? "" : " but one", kernel.name));
    }
    const std::string& name = kernel.parameters[count - from_end].name;
    return name.empty() ? "" : fmt::format(" {0} = (decltype({0}))::ascrig::api::split_workspace({0});", name);
}

void mark_kernel_entries(const Tokens& tokens, const Outline& outline, const RewriteSettings& settings, Edits& edits) {
    const KindFinder kinds(tokens, outline, settings.own_headers, settings.cube_side);
    for (const Kernel& kernel : outline.kernels) {
        if (kernel.body.empty()) continue;
        std::string entry = "{";
        if (settings.side == Side::cube) {
            entry += offer_cube_side(tokens, kernel, settings.source_key);
        } else {
            entry += fmt::format(" ::ascrig::enter_kernel({{\"{}\", {}, {}, {}}});", kernel.name, kinds.kind_of(kernel),
                                 settings.architecture, settings.auto_sync);
            for (const KernelParameter& parameter : kernel.parameters) {
                if (!parameter.is_system_workspace) continue;
                entry += fmt::format(" ::ascrig::api::system_workspace() = (uint8_t*){};", parameter.name);
            }
            entry += split_workspace(tokens, kernel, settings.workspace_from_end);
            if (settings.cube_side != nullptr) entry += enter_cube_side(tokens, kernel, settings.source_key);
        }
        edits.replace(kernel.body.begin, entry);
    }
}

std::string default_tiling(const Tokens& tokens, const Outline& outline, const RewriteSettings& settings, size_t use) {
    if (!settings.tiling_struct.empty()) return settings.tiling_struct;
    const Kernel* kernel = outline.kernel_around(use);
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

// Makes `__ubuf__ float a[8];` in a function a reference to UB. False for any other form.
bool place_array(const Tokens& tokens, const Outline& outline, size_t qualifier, Edits& edits) {
    const auto starts_here = [&](TokenRange declaration) { return declaration.begin == qualifier; };
    if (!is_one_of(tokens[qualifier - 1], {"{", ";", "}"}) || std::ranges::any_of(outline.declarations, starts_here)) {
        return false;
    }
    size_t end = qualifier;
    while (tokens[end] != "[") end = (tokens[end] == "<" ? tokens.partner(end) : end) + 1;
    const size_t name = end - 1;
    while (tokens[end] == "[" && tokens.partner(end) != Tokens::kNone) end = tokens.partner(end) + 1;
    if (tokens[end] != ";") return false;
    edits.replace(name, fmt::format("(&{})", tokens[name]));
    edits.insert_before(end, fmt::format(" = ::ascrig::reg::UbArray{{{}}}", name));
    return true;
}

// `__BLOCK_LOCAL__ __inline__ T* name;` becomes `inline BlockLocal<T*> name;`.
void make_block_local(const Tokens& tokens, size_t qualifier, Edits& edits) {
    const size_t type = qualifier + (is_one_of(tokens[qualifier + 1], {"__inline__", "inline", "static"}) ? 2 : 1);
    size_t end = type;
    while (end < tokens.size() && !is_one_of(tokens[end], {";", "=", "[", "{", "("})) ++end;
    const bool is_scalar =
        end >= type + 2 && (tokens[end - 2] == "*" || tokens[end - 2].ends_with("_t") ||
                            is_one_of(tokens[end - 2], {"int", "unsigned", "long", "bool", "float"}));
    if (tokens[end] != ";" || !is_scalar) {
        throw NotModelled("a __BLOCK_LOCAL__ variable that has an initial value, or is no number or pointer",
                          tokens.line_of(qualifier));
    }
    edits.erase({qualifier, qualifier + 1});
    edits.insert_before(type, "::ascrig::BlockLocal<");
    edits.insert_before(end - 1, "> ");
}

// A kernel may call a __simd_vf__ function directly, so its body has to say that it is one.
void mark_register_function(const Tokens& tokens, size_t qualifier, Edits& edits) {
    size_t at = qualifier;
    while (at < tokens.size() && !is_one_of(tokens[at], {"{", ";"})) {
        at = (tokens.opens(at) && tokens.partner(at) != Tokens::kNone ? tokens.partner(at) : at) + 1;
    }
    if (tokens[at] != "{") return;
    edits.replace(at, "{ const ::ascrig::reg::Scope ascrig_function; if (!ascrig_function.runs()) return;");
}

void erase_extensions(const Tokens& tokens, const Outline& outline, const RewriteSettings& settings, Edits& edits) {
    bool has_registers = false;
    for (size_t at = 0; at < tokens.size(); ++at) {
        const std::string_view word = tokens[at];
        has_registers |= word == "asc_vf_call";
        if (word == "[" && is_location_list(tokens, at)) edits.erase({at, tokens.partner(at) + 1});
        if (!word.starts_with("__")) continue;
        if (is_one_of(word, {"__global__", "__vector__", "__cube__", "__kfc_workspace__"})) {
            edits.erase({at, at + 1});
        } else if (is_one_of(word, {"__ubuf__", "__cbuf__", "__ca__", "__cb__", "__cc__", "__fbuf__", "__ssbuf__"})) {
            if (declares_array(tokens, at) &&
                !(word == "__ubuf__" && has_registers && place_array(tokens, outline, at, edits))) {
                throw NotModelled(fmt::format("arrays declared {}", word), tokens.line_of(at));
            }
            edits.erase({at, at + 1});
        } else if (is_one_of(word, {"__mix__", kTaskType, kKeyedTaskType, kRegisterTiling})) {
            if (tokens[at + 1] != "(" || tokens.partner(at + 1) == Tokens::kNone) continue;
            edits.erase({at, tokens.partner(at + 1) + 1});
        } else if (word == "__simd_vf__") {
            edits.erase({at, at + 1});
            if (has_registers) mark_register_function(tokens, at, edits);
        } else if (word == "__BLOCK_LOCAL__") {
            make_block_local(tokens, at, edits);
        } else if (word == kDefaultTiling) {
            edits.replace(at, default_tiling(tokens, outline, settings, at));
        } else if (word == "__ascrig_selected_cube_type") {
            throw NotModelled("a kernel type with cube cores in ASCENDC_TPL_SEL, outside `ascrig op --project`",
                              tokens.line_of(at));
        } else if (word == "__aicpu__") {
            throw NotModelled("AI CPU kernels (__aicpu__)", tokens.line_of(at));
        } else if (is_one_of(word, {"__simt_vf__", "__simt_callee__"})) {
            throw NotModelled(fmt::format("SIMT functions ({})", word), tokens.line_of(at));
        }
    }
}

}  // namespace

std::string registered_tiling(const Tokens& tokens, TokenRange kernel_body) {
    for (const TokenRange range : {kernel_body, TokenRange{0, tokens.size()}}) {
        const std::vector<TokenRange> uses = tokens.uses_of(kRegisterTiling, range);
        if (!uses.empty()) return tokens.spell(uses[0]);
    }
    return {};
}

std::string rewrite(const Tokens& tokens, const Outline& outline, const RewriteSettings& settings) {
    Edits edits(tokens);
    erase_extensions(tokens, outline, settings, edits);
    settle_core_type(tokens, settings.own_headers, settings.side, edits);
    restore_graph_type_names(tokens, edits);
    mark_kernel_entries(tokens, outline, settings, edits);
    rewrite_launches(tokens, outline.kernels, edits);
    return edits.apply();
}

}  // namespace ascrig::driver
