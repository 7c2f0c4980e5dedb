#include "jobs/launch/tiling_struct.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <set>

#include "jobs/launch/values.h"
#include "support/encoding.h"
#include "support/error.h"
#include "support/files.h"

namespace ascrig::jobs {
namespace {

namespace fs = std::filesystem;
using driver::is_one_of;
using driver::TokenRange;
using driver::Tokens;

// The header is not compiled, so a constant that it defines is replaced by its value.
std::string extent_of(const Tokens& tokens, TokenRange count) {
    std::string extent;
    for (size_t word = count.begin; word < count.end; ++word) {
        std::string_view value = tokens[word];
        for (size_t at = 0; at < count.begin && tokens.is_name(word); ++at) {
            if (tokens[at] != tokens[word]) continue;
            if (tokens[at - 1] == "define") value = tokens[at + 1];
            if (tokens[at + 1] == "=" && tokens[at + 3] == ";") value = tokens[at + 2];
        }
        extent += value;
    }
    return "[" + extent + "]";
}

void read_definitions(const fs::path& header, std::vector<TilingStruct>& structs) {
    std::string text = plain_text(read_file(header));
    std::ranges::replace(text, '#', ' ');  // so that a #define has tokens
    const Tokens tokens(text);
    for (size_t at = 0; at < tokens.size(); ++at) {
        if (tokens[at + 1] != "(" || tokens[at - 1] == "define" || tokens.partner(at + 1) == Tokens::kNone) continue;
        const std::vector<TokenRange> items = tokens.split({at + 2, tokens.partner(at + 1)});
        if (tokens[at] == "BEGIN_TILING_DATA_DEF" && items.size() == 1) {
            structs.push_back({tokens.spell(items[0]), {}});
        } else if (tokens[at].starts_with("TILING_DATA_FIELD_DEF") && items.size() >= 2 && !structs.empty()) {
            structs.back().members.push_back({tokens.spell(items[0]), tokens.spell(items.back()),
                                              items.size() == 3 ? extent_of(tokens, items[1]) : ""});
        }
    }
}

std::string spell(const TilingStruct& definition) {
    std::string members;
    for (const auto& [type, name, extent] : definition.members) members += fmt::format(" {} {}{};", type, name, extent);
    return fmt::format("struct {} {{{} }};", definition.name, members);
}

// With the structs that it holds, each before its first use.
std::string spell_with_parts(const std::string& name, const std::vector<TilingStruct>& all,
                             std::set<std::string>& done) {
    const auto definition = std::ranges::find(all, name, &TilingStruct::name);
    if (definition == all.end() || !done.insert(name).second) return "";
    std::string text;
    for (const TilingStruct::Member& member : definition->members) text += spell_with_parts(member.type, all, done);
    return text + spell(*definition) + "\n";
}

std::string spell_from_values(const std::string& name, const Bindings& bindings) {
    const std::string missing = fmt::format("the source declares no struct {}: --include a header that does", name);
    if (!bindings.tiling.file.empty()) throw Error(missing);
    TilingStruct guess{name, {}};
    for (const Assignment& one : bindings.assignments) {
        if (!one.parameter.empty()) continue;
        if (one.field.find_first_of(".[") != one.field.npos) throw Error(missing);
        const std::string type = type_holding(one.value);
        const size_t extent = std::min(type.find('['), type.size());
        guess.members.push_back({type.substr(0, extent), one.field, type.substr(extent)});
    }
    std::string text = spell(guess);
    std::fprintf(stderr, "ascrig: note: nothing declares %s, so it is taken to be: %s\n", name.c_str(), text.c_str());
    return text;
}

}  // namespace

std::vector<TilingStruct> host_tiling_structs(const std::string& source) {
    const fs::path beside = fs::absolute(source).parent_path();
    std::vector<TilingStruct> structs;
    const fs::path host = beside / ".." / "op_host";
    for (const fs::path& folder : {beside, host, host / "arch22", host / "arch32", host / "arch35"}) {
        std::error_code ignored;
        for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(folder, ignored), {})) {
            if (file.extension() == ".h" && fs::is_regular_file(file, ignored)) read_definitions(file, structs);
        }
    }
    return structs;
}

bool declares_type(const Tokens& tokens, const std::string& type) {
    if (driver::contains(type, "<")) return true;
    const std::string_view name = driver::split_at(type, ":").back();
    for (size_t at = 0; at < tokens.size(); ++at) {
        if (tokens[at] != name) continue;
        const std::string_view before = tokens[at - 1];
        const std::string_view after = tokens[at + 1];
        const bool defined =
            is_one_of(before, {"struct", "class", "union", ")", "]"}) && is_one_of(after, {"{", ":", "final"});
        const bool ends_typedef = after == ";" && (is_one_of(before, {"}", ">"}) || tokens.is_name(at - 1));
        if (defined || ends_typedef || before == "using") return true;
    }
    return false;
}

driver::Words undeclared_host_structs(const Tokens& tokens, const std::string& source) {
    driver::Words names;
    for (const TilingStruct& definition : host_tiling_structs(source)) {
        size_t at = 0;
        while (at < tokens.size() && tokens[at] != definition.name) ++at;
        if (at < tokens.size() && !declares_type(tokens, definition.name)) names.push_back(definition.name);
    }
    return names;
}

std::string declare_tiling_struct(const std::string& source, const Bindings& bindings, const driver::Words& others) {
    const std::string& type = bindings.tiling.type;
    const std::vector<std::string_view> parts = driver::split_at(type, ":");
    const std::string name(parts.back());
    std::set<std::string> done;
    const std::vector<TilingStruct> structs = host_tiling_structs(source);
    std::string text = spell_with_parts(name, structs, done);
    if (text.empty()) text = spell_from_values(name, bindings);
    for (const std::string& other : others) text += spell_with_parts(other, structs, done);
    // The kernel knows it by its plain name, whatever the host's namespace.
    if (parts.size() > 1) {
        const driver::Words scopes(parts.begin(), parts.end() - 1);
        text += fmt::format("\nnamespace {} {{ using ::{}; }}", driver::join(scopes, "::"), name);
    }
    return text + "\n";
}

}  // namespace ascrig::jobs
