#include "driver/graph_types.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <set>
#include <vector>

namespace ascrig::driver {
namespace {

struct GraphType {
    std::optional<ElementType> element;
    std::string_view name;
    int number;
};

// The graph engine's numbers for the types.
constexpr GraphType kGraphTypes[] = {
    {ElementType::float32, "DT_FLOAT", 0},
    {ElementType::float16, "DT_FLOAT16", 1},
    {ElementType::int8, "DT_INT8", 2},
    {ElementType::int32, "DT_INT32", 3},
    {ElementType::uint8, "DT_UINT8", 4},
    {ElementType::int16, "DT_INT16", 6},
    {ElementType::uint16, "DT_UINT16", 7},
    {ElementType::uint32, "DT_UINT32", 8},
    {ElementType::int64, "DT_INT64", 9},
    {ElementType::uint64, "DT_UINT64", 10},
    {ElementType::float64, "DT_DOUBLE", 11},
    {ElementType::boolean, "DT_BOOL", 12},
    {ElementType::complex64, "DT_COMPLEX64", 16},
    {ElementType::bfloat16, "DT_BF16", 27},
    {ElementType::int4, "DT_INT4", 29},
    {std::nullopt, "DT_UINT1", 30},
    {ElementType::complex32, "DT_COMPLEX32", 33},
    {ElementType::hifloat8, "DT_HIFLOAT8", 34},
    {ElementType::float8_e5m2, "DT_FLOAT8_E5M2", 35},
    {ElementType::float8_e4m3, "DT_FLOAT8_E4M3FN", 36},
    {ElementType::float8_e8m0, "DT_FLOAT8_E8M0", 37},
    {ElementType::float4x2_e2m1, "DT_FLOAT4_E2M1", 40},
    {ElementType::float4x2_e1m2, "DT_FLOAT4_E1M2", 41},
};

// More zeros than a number of 64 bits has digits.
constexpr std::string_view kPadding = "0x00000000000000000";

std::string spelling_of(const GraphType& type) { return fmt::format("{}{:02x}", kPadding, type.number); }

struct Enumeration {
    TokenRange body;
    bool is_scoped = false;
};

// No body, if the keyword only names a type.
Enumeration enumeration_at(const Tokens& tokens, size_t keyword) {
    size_t brace = keyword + 1;
    while (tokens.is_word(brace) || is_one_of(tokens[brace], {":", "::"})) ++brace;
    if (tokens[brace] != "{" || tokens.partner(brace) == Tokens::kNone) return {};
    return {{brace, tokens.partner(brace)}, is_one_of(tokens[keyword + 1], {"class", "struct"})};
}

}  // namespace

std::string_view graph_type_name(ElementType element) {
    const auto* type = std::ranges::find(kGraphTypes, std::optional(element), &GraphType::element);
    return type == std::end(kGraphTypes) ? "" : type->name;
}

Words graph_type_macros() {
    Words flags;
    for (const GraphType& type : kGraphTypes) flags.push_back(fmt::format("-D{}={}", type.name, spelling_of(type)));
    return flags;
}

void restore_graph_type_names(const Tokens& tokens, Edits& edits) {
    Enumeration latest;
    std::set<std::string_view> in_latest;
    std::set<std::string_view> unscoped;
    // The graph engine's own enumerators come with tiling_api.h, and must not hide the numbers from a kernel beside it.
    std::set<std::string_view> in_engine;
    TokenRange engine_body;
    bool uses_engine = false;
    for (size_t at = 0; at < tokens.size(); ++at) {
        if (tokens[at] == "namespace" && tokens[at + (tokens[at + 1] == "::" ? 2 : 1)] == "ge") {
            uses_engine |= tokens[at - 1] == "using";
            size_t brace = at + 2;
            while (tokens[brace] == "::") brace += 2;
            if (tokens[brace] == "{" && !engine_body.contains(at)) engine_body = {brace, tokens.partner(brace)};
        }
        if (tokens[at] == "enum") {
            latest = enumeration_at(tokens, at);
            in_latest.clear();
        }
        if (!tokens[at].starts_with(kPadding)) continue;
        const auto* type = std::ranges::find(kGraphTypes, tokens[at], spelling_of);
        if (type == std::end(kGraphTypes)) continue;
        const bool in_enumeration = latest.body.contains(at);
        if (tokens[at + 1] == "=" || (in_enumeration && is_one_of(tokens[at - 1], {"{", ","}))) {
            auto& names = engine_body.contains(at) ? in_engine : unscoped;
            (in_enumeration && latest.is_scoped ? in_latest : names).insert(type->name);
        }
        if (tokens[at - 3] == "using" && tokens[at - 1] == "::") unscoped.insert(type->name);
        const bool sees_engine = uses_engine || engine_body.contains(at);
        if (unscoped.contains(type->name) || (sees_engine && in_engine.contains(type->name)) ||
            (in_enumeration && in_latest.contains(type->name)) || is_one_of(tokens[at - 1], {"::", ".", "->"})) {
            edits.replace(at, std::string(type->name));
        }
    }
}

}  // namespace ascrig::driver
