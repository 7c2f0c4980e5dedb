#include "jobs/judge/cases.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "driver/dependencies.h"
#include "jobs/project/includes.h"
#include "report/source_text.h"
#include "support/digest.h"
#include "support/encoding.h"
#include "support/files.h"

namespace ascrig::jobs::judge {
namespace {

namespace fs = std::filesystem;
using driver::append;

constexpr size_t kMostCases = 200000;
constexpr FileLimit kListFile{64, "a list"};
constexpr uintmax_t kLargestDigested = kAnyFile.bytes();  // a larger file is known by its size and times

bool is_there(const std::string& path) {
    std::error_code ignored;
    return fs::exists(path, ignored);
}

Words sources_below(const std::string& folder) {
    std::set<std::string> sources;
    for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
        const driver::InputKind kind = driver::kind_of_input(entry->path());
        std::error_code ignored;
        if (entry->path().filename().string().starts_with('.')) {
            entry.disable_recursion_pending();
        } else if ((kind == driver::InputKind::ascend_c || kind == driver::InputKind::cpp) &&
                   !entry->is_directory(ignored)) {
            sources.insert(entry->path());
        }
    }
    if (sources.empty()) throw Error(folder + " holds no source (.asc, .cpp)");
    return {sources.begin(), sources.end()};
}

// A path alone needs no quotes, and may be spelt as on Windows.
Words words_of(const std::string& line) {
    std::string slashed = line;
    std::ranges::replace(slashed, '\\', '/');
    if (is_there(line)) return {line};
    if (is_there(slashed)) return {slashed};
    Words words = runtime::split_words(line, "the line");
    if (slashed == line || is_there(words[0])) return words;
    const Words others = runtime::split_words(slashed, "the line");
    return is_there(others[0]) ? others : words;
}

std::string with_places(const std::string& word, const fs::path& source) {
    std::string text;
    for (std::string_view rest = word; !rest.empty();) {
        if (rest.starts_with("{dir}")) {
            text += source.has_parent_path() ? source.parent_path().string() : ".";
        } else if (rest.starts_with("{stem}")) {
            text += source.stem().string();
        } else {
            text += rest[0];
            rest.remove_prefix(1);
            continue;
        }
        rest.remove_prefix(rest.find('}') + 1);
    }
    return text;
}

Words contents_of_sources(const LaunchRequest& request) try {
    Words digests;
    for (const auto& [path, text] : includes_of(request.files, request.build.compiler_flags).files) {
        digests.push_back(digest(text));
    }
    return digests;
} catch (const Error& error) {
    return {error.what()};  // one source that cannot be read stops no other
}

class Finder {
public:
    explicit Finder(const Request& request) : request_(request) {}

    // A source or a folder, and then any options of its own.
    void add(Words words) {
        const std::string path = words[0];
        std::error_code ignored;
        for (const std::string& source : fs::is_directory(path, ignored) ? sources_below(path) : Words{path}) {
            words[0] = source.starts_with("./") ? source.substr(2) : source;
            if (words[0].starts_with('-')) words[0].insert(0, "./");
            add_case(words);
        }
    }

    void add_list(const std::string& path) {
        const std::string text = plain_text(read_file(path, kListFile));
        if (text.find('\0') != text.npos) throw Error(path + " is not text: a list has a source on each line");
        size_t number = 0;
        for (const std::string_view whole : lines_in(text)) {
            ++number;
            const std::string line(without_blanks(whole));
            if (line.empty() || line.starts_with('#')) continue;
            try {
                const Words words = words_of(line);
                if (words[0].empty()) continue;  // a spreadsheet's empty cell
                if (words[0].starts_with('-') && !is_there(words[0])) throw Error("a line starts with its source");
                add(words);
            } catch (const Error& error) {
                throw Error(fmt::format("{}:{}: {}", path, number, report::printable(error.what())));
            }
        }
    }

    std::vector<Case> take() { return std::move(cases_); }

private:
    void add_case(const Words& words) {
        Case one{words[0], words[0], request_.options, {}};
        for (size_t at = 1; at < words.size(); ++at) one.name += " " + driver::shell_quote(words[at]);
        if (!names_.insert(one.name).second) return;
        if (names_.size() > kMostCases) throw Error(fmt::format("one call judges at most {} cases", kMostCases));
        one.name = report::printable(plain_text(one.name));

        const auto separator = std::ranges::find(words, "--");
        append(one.command_line, {words.begin() + 1, separator});
        one.command_line.emplace_back("--");
        append(one.command_line, request_.arguments);
        if (separator != words.end()) append(one.command_line, {separator + 1, words.end()});
        for (std::string& word : one.command_line) word = with_places(word, one.source);
        one.command_line.insert(one.command_line.begin(), one.source);
        one.key = key_of(one, request_.parse(one.command_line));
        cases_.push_back(std::move(one));
    }

    std::string key_of(const Case& one, const Trial& trial) {
        const LaunchRequest& request = trial.request;
        Words parts = one.command_line;
        append(parts, {one.name, request_.version, runtime::to_environment(request.options)});
        append(parts, contents_of_sources(request));
        Words files = trial.arguments;  // those that happen to name one
        for (const std::string& argument : trial.arguments) files.push_back(fs::path(trial.folder) / argument);
        append(files, {request.bindings.tiling.file, request.options.chip_path});
        append(files, request.options.suppression_paths);
        for (const tensor::Spec& spec : request.bindings.inputs) files.push_back(spec.path_for(0));
        for (const tensor::Spec& spec : trial.expected) files.push_back(spec.path_for(0));
        for (const std::string& file : files) parts.push_back(contents_of(file));
        return digest(driver::join(parts, {"\0", 1}));
    }

    const std::string& contents_of(const std::string& path) {
        const auto [known, is_new] = digests_.try_emplace(path);
        std::error_code problem;
        const uintmax_t bytes = is_new ? fs::file_size(path, problem) : 0;
        if (!is_new || problem) return known->second;
        try {
            known->second = bytes > kLargestDigested ? driver::stamp_of(path) : digest(read_file(path));
        } catch (const Error& error) {
            known->second = error.what();  // the case's own verdict will say so
        }
        return known->second;
    }

    const Request& request_;
    std::vector<Case> cases_;
    std::set<std::string> names_;
    std::map<std::string, std::string> digests_;  // many cases share their tensors
};

}  // namespace

std::vector<Case> find_cases(const Request& request) {
    Finder finder(request);
    for (const std::string& source : request.sources) {
        if (!is_there(source)) throw Error("there is no file or folder " + source);
        finder.add({source});
    }
    for (const std::string& list : request.lists) finder.add_list(list);
    std::vector<Case> cases = finder.take();
    if (cases.empty()) throw Error("there is nothing to judge: name sources or folders, or a --list of them");
    return cases;
}

}  // namespace ascrig::jobs::judge
