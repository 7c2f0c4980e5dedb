#include "jobs/scaffold/review.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <list>
#include <map>
#include <optional>
#include <set>

#include "driver/text.h"
#include "driver/tokens.h"
#include "jobs/scaffold/shared_files.h"
#include "support/files.h"

namespace ascrig::jobs {
namespace {

namespace fs = std::filesystem;
using driver::is_one_of;
using driver::TokenRange;

constexpr uintmax_t kLargestSourceBytes = 4 << 20;

struct Remark {
    fs::path file;
    int line = 0;  // 0: the whole file
    std::string kind;
    std::string message;
};

struct Source {
    explicit Source(const fs::path& file) : path(file), text(read_file(file)), tokens(text) {}

    // The first argument of each `word(...)`, as the index of its token.
    std::vector<size_t> first_arguments(std::string_view word) const {
        std::vector<size_t> found;
        for (const TokenRange use : tokens.uses_of(word, {0, tokens.size()})) {
            if (!use.empty()) found.push_back(use.begin);
        }
        return found;
    }

    fs::path path;
    std::string text;
    driver::Tokens tokens;
};

using Sources = std::list<Source>;  // tokens point into their text, so a Source never moves

Sources sources_in(const fs::path& folder) {
    std::set<fs::path> files;
    std::error_code problem;
    for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, problem), end;
         entry != end; entry.increment(problem)) {
        std::error_code unreadable;
        if (is_one_of(entry->path().extension().native(), {".h", ".hpp", ".cc", ".cpp", ".asc"}) &&
            entry->is_regular_file(unreadable) && entry->file_size(unreadable) <= kLargestSourceBytes) {
            files.insert(entry->path());
        }
    }
    return {files.begin(), files.end()};
}

// So that MyOp, my_op and MY_OP are one name.
std::string letters_of(std::string_view name) {
    std::string letters;
    for (const unsigned char letter : name) {
        if (std::isalnum(letter) != 0) letters += static_cast<char>(std::tolower(letter));
    }
    return letters;
}

// Whether `constant` is named for `attribute`, as kGroup, ATTR_GROUP_INDEX and groupIdx are for "group".
bool is_named_for(std::string_view constant, std::string_view attribute) {
    const std::string whole = letters_of(constant);
    const std::string core = letters_of(attribute);
    for (size_t at = whole.find(core); at != whole.npos && !core.empty(); at = whole.find(core, at + 1)) {
        if (is_one_of(whole.substr(0, at), {"", "k", "attr", "kattr", "index", "indexattr", "attrindex"}) &&
            is_one_of(whole.substr(at + core.size()), {"", "index", "idx", "slot", "attrindex", "attridx"})) {
            return true;
        }
    }
    return false;
}

std::optional<size_t> number_in(std::string_view text) {
    size_t value = 0;
    if (std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc{}) return std::nullopt;
    return value;
}

// The enumerators and the `NAME = 3;` of a source, as far as their values are plain.
std::map<std::string_view, size_t> constants_of(const driver::Tokens& tokens) {
    std::map<std::string_view, size_t> constants;
    for (size_t at = 0; at < tokens.size(); ++at) {
        if (const auto value = number_in(tokens[at + 2]); value && tokens[at + 1] == "=" && tokens[at + 3] == ";") {
            constants.emplace(tokens[at], *value);
        }
        if (tokens[at] != "enum") continue;
        while (at < tokens.size() && !is_one_of(tokens[at], {"{", ";"})) ++at;
        if (tokens.partner(at) == tokens.kNone) continue;
        std::optional<size_t> next = 0;
        for (const TokenRange item : tokens.split({at + 1, tokens.partner(at)})) {
            if (item.size() > 1) next = item.size() == 3 ? number_in(tokens[item.begin + 2]) : std::nullopt;
            if (next) constants.emplace(tokens[item.begin], (*next)++);
        }
    }
    return constants;
}

class Review {
public:
    explicit Review(const fs::path& project)
        : project_(project),
          host_(sources_in(project / "op_host")),
          kernel_(sources_in(project / "op_kernel")),
          api_(sources_in(project / "op_api")) {
        for (const Source& source : host_) {
            for (const size_t at : source.first_arguments("OP_ADD")) operators_.push_back({&source, at});
        }
    }

    std::vector<Remark> remarks(bool house_rules) {
        check_shared_files();
        check_kernel_names();
        check_registrations();
        check_aclnn_names();
        for (const Source& source : host_) check_slots(source);
        for (const Source& source : kernel_) {
            check_set_up(source);
            if (house_rules) check_house_rules(source);
        }
        return remarks_;
    }

private:
    struct Operator {
        const Source* source;
        size_t token;

        std::string_view name() const { return source->tokens[token]; }
    };

    void remark(const Source& source, size_t token, const char* kind, const std::string& message) {
        remarks_.push_back({source.path, source.tokens.line_of(token).line, kind, message});
    }

    bool is_operator(std::string_view name) const { return std::ranges::count(operators_, name, &Operator::name) != 0; }

    void check_shared_files() {
        for (const fs::path& file : changed_shared_files(project_)) {
            remarks_.push_back(
                {file, 0, "shared-file",
                 fmt::format("this shared file has been edited or removed; keep an operator's changes in "
                             "its own folders, or take the file's line out of {}/{}",
                             kSharedFolder, kChecksumFile)});
        }
    }

    void check_kernel_names() {
        std::set<std::string> called;
        bool has_kernel = false;
        for (const Source& source : kernel_) {
            for (size_t at = 0; at < source.tokens.size(); ++at) {
                has_kernel |= source.tokens[at] == "__global__";
                if (source.tokens[at + 1] == "(") called.insert(letters_of(source.tokens[at]));
            }
        }
        for (const Operator& op : operators_) {
            const bool names_its_kernel = driver::contains(op.source->text, "opInterface.value") ||
                                          driver::contains(op.source->text, "opFile.value");
            if (!has_kernel || names_its_kernel || called.contains(letters_of(op.name()))) continue;
            remark(*op.source, op.token, "names", fmt::format("no kernel in op_kernel is named after {}", op.name()));
        }
    }

    void check_registrations() {
        if (operators_.empty()) return;
        for (const Source& source : host_) {
            for (const char* macro : {"IMPL_OP", "IMPL_OP_OPTILING", "IMPL_OP_INFERSHAPE"}) {
                for (const size_t at : source.first_arguments(macro)) {
                    if (is_operator(source.tokens[at])) continue;
                    remark(source, at, "names",
                           fmt::format("{} registers {}, which no OP_ADD here defines", macro, source.tokens[at]));
                }
            }
        }
    }

    // A function that keeps the name of a built-in one may lose to it, with no message.
    void check_aclnn_names() {
        constexpr std::string_view kInner = "aclnnInner";
        constexpr std::string_view kFirstPhase = "GetWorkspaceSize";
        if (operators_.size() != 1) return;
        const std::string_view name = operators_[0].name();
        std::optional<std::pair<const Source*, size_t>> stranger;
        bool has_own_function = false;
        for (const Source& source : api_) {
            for (size_t at = 0; at < source.tokens.size(); ++at) {
                const std::string_view word = source.tokens[at];
                if (!word.starts_with("aclnn") || !word.ends_with(kFirstPhase) || word.starts_with(kInner)) continue;
                has_own_function |= driver::contains(letters_of(word), letters_of(name));
                if (!stranger && driver::contains(source.text, kInner)) stranger = {&source, at};
            }
        }
        if (has_own_function || !stranger) return;
        const auto [source, at] = *stranger;
        remark(*source, at, "names",
               fmt::format("{} is not named after the operator, {}; a built-in function of its name may run instead",
                           source->tokens[at], name));
    }

    // Of the operator that a source defines, or else of the project's only one.
    std::vector<std::string_view> attributes_for(const Source& source) const {
        const auto defined_here = std::ranges::count(operators_, &source, &Operator::source);
        if (defined_here != 1 && operators_.size() != 1) return {};
        const Source& definition = defined_here == 1 ? source : *operators_[0].source;
        std::vector<std::string_view> names;
        for (const size_t at : definition.first_arguments("Attr")) {
            const std::string_view literal = definition.tokens[at];
            if (literal.size() < 2 || !literal.starts_with('"')) return {};
            const std::string_view name = literal.substr(1, literal.size() - 2);
            if (std::ranges::count(names, name) == 0) names.push_back(name);
        }
        return names;
    }

    void check_slots(const Source& source) {
        const std::vector<std::string_view> attributes = attributes_for(source);
        const driver::Tokens& tokens = source.tokens;
        std::map<std::string_view, size_t> constants = constants_of(tokens);
        for (size_t at = 0; at < tokens.size(); ++at) {
            if (!is_one_of(tokens[at], {"GetAttrPointer", "GetInt", "GetBool", "GetFloat", "GetStr", "GetListInt",
                                        "GetListFloat", "GetListListInt"})) {
                continue;
            }
            const size_t open = tokens[at + 1] == "<" ? tokens.partner(at + 1) + 1 : at + 1;
            if (tokens[open] != "(" || tokens.partner(open) == tokens.kNone) continue;
            const size_t last = tokens.partner(open) - 1;
            const auto constant = constants.find(tokens[last]);
            if (constant == constants.end() || !is_one_of(tokens[last - 1], {"(", "::"})) continue;
            const auto [name, slot] = *constant;
            constants.erase(constant);
            const auto is_meant = [name = name](std::string_view attribute) { return is_named_for(name, attribute); };
            const auto meant = std::ranges::find_if(attributes, is_meant);
            if (meant == attributes.end() || (slot < attributes.size() && is_meant(attributes[slot]))) continue;
            remark(source, last, "attribute-slot",
                   fmt::format("{} is {}, so this reads {}: the definition has \"{}\" in slot {}", name, slot,
                               slot < attributes.size() ? fmt::format("\"{}\"", attributes[slot]) : "no attribute",
                               *meant, meant - attributes.begin()));
        }
    }

    void check_set_up(const Source& source) {
        const driver::Tokens& tokens = source.tokens;
        std::set<std::string_view> objects;
        for (size_t at = 0; at < tokens.size(); ++at) {
            if (tokens[at] == "Hccl") {
                size_t name = tokens[at + 1] == "<" ? tokens.partner(at + 1) + 1 : at + 1;
                if (is_one_of(tokens[name], {"&", "*"})) ++name;
                if (tokens.is_name(name)) objects.insert(tokens[name]);
            }
        }
        for (size_t at = 0; at < tokens.size(); ++at) {
            if (!is_one_of(tokens[at - 1], {".", "->"}) || tokens[at + 1] != "(") continue;
            if (tokens[at] == "SetCcTiling" || (tokens[at] == "Init" && objects.contains(tokens[at - 2]))) {
                remark(source, at, "hccl-v1", fmt::format("Hccl::{0} is deprecated: use {0}V2", tokens[at]));
            }
        }
    }

    static const char* ban_on(std::string_view word) {
        if (word.starts_with("shmem_") || word.starts_with("aclshmem")) return "SHMEM";
        if (word.starts_with("Hcomm")) return "Hcomm";
        if (word == "Blaze") return "Blaze";
        if (is_one_of(word, {"GetWindowsInAddr", "GetWindowsOutAddr", "windowsIn", "windowsOut"})) {
            return "copies through windows";
        }
        const bool quantises =
            is_one_of(word, {"AscendQuant", "AscendDequant", "AscendAntiQuant", "SetQuantScalar", "SetQuantVector",
                             "SetAntiQuantScalar", "SetAntiQuantVector", "Quantize", "Dequantize", "AntiQuantize"});
        return quantises ? "quantisation" : nullptr;
    }

    void check_house_rules(const Source& source) {
        std::set<std::string_view> seen;
        for (size_t at = 0; at < source.tokens.size(); ++at) {
            const char* ban = ban_on(source.tokens[at]);
            if (ban == nullptr || !seen.insert(ban).second) continue;
            remark(source, at, "house-rule", fmt::format("{}: the house rules ban {}", source.tokens[at], ban));
        }
    }

    fs::path project_;
    Sources host_;
    Sources kernel_;
    Sources api_;
    std::vector<Operator> operators_;
    std::vector<Remark> remarks_;
};

}  // namespace

void print_review(const fs::path& project, bool house_rules) {
    house_rules |= driver::environment_variable("ASCRIG_HOUSE_RULES") == "1";
    for (const Remark& remark : Review(project).remarks(house_rules)) {
        fmt::print(stderr, "{}{}: warning: {} [{}]\n", fs::proximate(remark.file).string(),
                   remark.line == 0 ? "" : fmt::format(":{}", remark.line), remark.message, remark.kind);
    }
}

}  // namespace ascrig::jobs
