#include "driver/needs.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "driver/apis.h"
#include "driver/build_error.h"
#include "driver/dependencies.h"
#include "driver/diagnosis.h"
#include "driver/installation.h"
#include "driver/vendor_names.h"
#include "support/files.h"

namespace ascrig::driver {
namespace {

namespace fs = std::filesystem;

using WordSet = std::set<std::string_view>;

// Empty files in place of the headers that are missing, so that the preprocessor reads on.
class StandIns {
public:
    void add(const std::string& header) {
        const fs::path path = (fs::path(folder()) / header).lexically_normal();
        if (!path.string().starts_with(scratch_.file(""))) return;
        fs::create_directories(path.parent_path());
        write_file(path, "");
    }

    // Deep, for headers whose names begin with "../".
    std::string folder() const { return scratch_.file("1/2/3/4/5/6/7/8"); }

private:
    ScratchFolder scratch_;
};

report::SourceLine place_of_include(const std::string& header, const Words& files) {
    for (const std::string& file : files) {
        const std::string text = read_file(file);
        const size_t at = std::min(text.find('"' + header + '"'), text.find('<' + header + '>'));
        if (at != text.npos) return {file, 1 + static_cast<int>(std::count(text.data(), &text[at], '\n')), {}};
    }
    return {};
}

WordSet words_of(const Tokens& tokens) {
    WordSet words;
    for (size_t at = 0; at < tokens.size(); ++at) {
        if (tokens.is_word(at)) words.insert(tokens[at]);
    }
    return words;
}

// Whether the word at this place is being declared, as far as its neighbours tell.
bool is_declaration(const Tokens& tokens, size_t at) {
    const std::string_view before = tokens[at - 1];
    const std::string_view after = tokens[at + 1];
    if (before == "namespace") return tokens[at - 2] != "using";
    if (is_one_of(before, {"using", "typename"})) return is_one_of(after, {"=", ",", ">"});
    if (is_one_of(before, {">", "*", "&"})) {
        const bool has_body = after == "(" && is_one_of(tokens[tokens.partner(at + 1) + 1], {"{", "const"});
        return has_body || is_one_of(after, {"=", "["});
    }
    return tokens.is_word(at - 1) && !before.starts_with("__") &&
           !is_one_of(before, {"return", "else", "case", "new", "do", "const", "constexpr", "volatile", "static",
                               "inline", "extern", "typedef", "template", "public", "protected", "private", "friend"});
}

WordSet declared_words(const Tokens& tokens) {
    WordSet words;
    for (size_t at = 0; at < tokens.size(); ++at) {
        if (tokens.is_word(at) && is_declaration(tokens, at)) words.insert(tokens[at]);
        if (tokens[at] == "namespace" && tokens[at - 1] != "using") {
            for (size_t inner = at + 2; tokens[inner] == "::"; inner += 2) words.insert(tokens[inner + 1]);
        }
        if (tokens[at] != "enum") continue;
        size_t open = at;
        while (!is_one_of(tokens[open], {"{", ";", ""})) ++open;
        if (tokens[open] != "{" || tokens.partner(open) == Tokens::kNone) continue;
        for (const TokenRange item : tokens.split({open + 1, tokens.partner(open)})) words.insert(tokens[item.begin]);
    }
    return words;
}

// The inner namespace of the table that a qualifier stands for.
std::string_view scope_of(std::string_view qualifier) {
    return qualifier == "MicroAPI" ? "Reg" : qualifier == "AscendC" ? "" : qualifier;
}

// Whether or not the source includes the one that has it.
bool is_in_own_headers(std::string_view word) {
    static const auto words = words_in_own_headers();
    return words.contains(word);
}

class Reader {
public:
    Reader(std::string_view preprocessed, std::string_view chip, std::vector<Need>& needs)
        : parts_(split_by_owner(preprocessed, (installation().include / "ascendc/").string())),
          chip_(chip),
          needs_(needs) {}

    void read() {
        std::set<std::pair<std::string_view, std::string_view>> seen;
        for (size_t at = 0; at < tokens_.size(); ++at) {
            if (!tokens_.is_word(at)) continue;
            const size_t before = at - (tokens_[at - 1] == "template" ? 2 : 1);
            const bool is_member = is_one_of(tokens_[before], {".", "->"});
            const bool is_qualified = tokens_[before] == "::" && !is_one_of(tokens_[before - 1], {"(", "{", ";", ","});
            const std::string_view qualifier = is_member ? "." : is_qualified ? tokens_[before - 1] : "";
            if (seen.emplace(qualifier, tokens_[at]).second) judge(at, qualifier);
        }
    }

private:
    // Those of the table that the word can mean here.
    std::vector<const Api*> meanings_of(std::string_view word, std::string_view qualifier) const {
        std::vector<const Api*> apis = apis_named(word);
        std::erase_if(apis, [&](const Api* api) {
            if (qualifier != ".") return api->scope != scope_of(qualifier);
            const auto owner = used_.lower_bound(api->scope);
            return api->scope.empty() || owner == used_.end() || !owner->starts_with(api->scope);
        });
        return apis;
    }

    void judge(size_t at, std::string_view qualifier) {
        const std::string_view word = tokens_[at];
        const bool is_vendors = is_one_of(qualifier, {"AscendC", "Reg", "MicroAPI", "Std"});
        const std::vector<const Api*> apis = meanings_of(word, qualifier);
        if (declared_.contains(word) && (!is_vendors || (apis.empty() && family_of_name(word).empty()))) return;
        if (!apis.empty()) return judge_api(at, apis);
        if (own_.contains(word) || is_in_own_headers(word) || (!qualifier.empty() && !is_vendors)) return;
        if (const std::string_view family = family_of_name(word); !family.empty()) {
            add(true, fmt::format("ascrig does not model {} ({})", word, family), at);
        } else if (is_vendors) {
            add(true, fmt::format("ascrig does not declare {}::{}", qualifier, word), at);
        }
    }

    void judge_api(size_t at, const std::vector<const Api*>& apis) {
        const std::string name = apis[0]->full_name();
        if (std::ranges::all_of(apis, [](const Api* api) { return api->coverage == Coverage::absent; })) {
            return add(true, fmt::format("ascrig does not model {} ({})", name, apis[0]->family), at);
        }
        if (std::ranges::none_of(apis, [&](const Api* api) { return api->is_on(chip_); })) {
            add(false, fmt::format("the vendor's reference does not give the {} {}", chip_, name), at);
        }
        for (const Api* api : apis) {
            if (api->coverage != Coverage::partly) continue;
            add(false, fmt::format("{} is partly modelled; missing: {}", api->full_name(), join(api->gaps, "; ")), at);
        }
    }

    void add(bool is_absent, std::string message, size_t at) {
        if (std::ranges::count(needs_, message, &Need::message) != 0) return;
        needs_.push_back({is_absent, std::move(message), tokens_.line_of(at)});
    }

    const OwnedText parts_;
    const Tokens tokens_{parts_.users};
    const WordSet used_ = words_of(tokens_);
    const WordSet declared_ = declared_words(tokens_);
    const WordSet own_ = words_of(Tokens(parts_.systems));
    std::string_view chip_;
    std::vector<Need>& needs_;
};

// The extensions of the language that the rewriter refuses. It stops at the first.
void add_refused_extension(const std::string& preprocessed, const CompileOptions& options,
                           std::vector<Need>& needs) try {
    const Tokens tokens(preprocessed);
    rewrite(tokens, outline_of(tokens), {options.architecture->number, true, "Tiling"});
} catch (const NotModelled& gap) {
    const report::Finding& finding = gap.findings().front();
    if (std::ranges::count(needs, finding.message, &Need::message) != 0) return;
    needs.push_back(
        {true, finding.message, finding.locations.empty() ? report::SourceLine{} : finding.locations[0].stack[0]});
} catch (const CompileError&) {  // NOLINT(bugprone-empty-catch): a mistake in the source is for a build to report
}

}  // namespace

std::vector<Need> unmet_needs(const std::string& source, const CompileOptions& options, std::string_view chip) {
    const Toolchain toolchain;
    std::vector<Need> needs;
    for (const Side side : {Side::vector, Side::cube}) {
        Words missing = parse_make_rule(
            toolchain.preprocess({.source = source, .preprocessor_flags = {"-M", "-MG"}}, options, side));
        std::erase_if(missing, [](const std::string& header) { return fs::exists(header); });
        StandIns stand_ins;
        fs::create_directories(stand_ins.folder());
        for (const std::string& header : missing) stand_ins.add(header);
        const std::string text = toolchain.preprocess(
            {.source = source, .preprocessor_flags = {"-w", "-idirafter", stand_ins.folder()}}, options, side);

        for (const std::string& header : missing) {
            const std::string_view family = family_of_header(header);
            const std::string message =
                family.empty()
                    ? fmt::format("the header {} was not found, so it was not read: add its folder with -I", header)
                    : fmt::format("ascrig does not model the header {} ({})", header, family);
            if (std::ranges::count(needs, message, &Need::message) != 0) continue;
            needs.push_back({!family.empty(), message, place_of_include(header, user_files(text))});
        }
        add_refused_extension(text, options, needs);
        Reader(text, chip, needs).read();
    }
    return needs;
}

}  // namespace ascrig::driver
