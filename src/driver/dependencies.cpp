#include "driver/dependencies.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <set>

#include "support/files.h"

namespace ascrig::driver {
namespace {

namespace fs = std::filesystem;

Words names_asked_about(const std::string& file) {
    const std::string text = read_file(file);
    Words names;
    for (size_t at = 0; (at = text.find("__has_include", at)) != text.npos; ++at) {
        const size_t open = text.find_first_of("<\"\n", at);
        if (open == text.npos || text[open] == '\n') continue;
        names.push_back(text.substr(open + 1, text.find_first_of(">\"\n", open + 1) - open - 1));
    }
    return names;
}

}  // namespace

std::string stamp_of(const std::string& path) {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0) return std::string(kAbsentStamp);
    return fmt::format("{}:{}:{}.{}:{}.{}", status.st_ino, status.st_size, status.st_mtim.tv_sec,
                       status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

Words parse_make_rule(std::string_view rule) {
    Words files(1);
    for (size_t at = rule.find(':') + 1; at < rule.size(); ++at) {
        const std::string_view pair = rule.substr(at, 2);
        if (is_one_of(pair, {"\\ ", "\\\t", "\\#", "\\:", "$$"})) {
            files.back() += rule[++at];
        } else if (pair == "\\\n" || rule[at] == ' ' || rule[at] == '\n') {
            if (!files.back().empty()) files.emplace_back();
        } else {
            files.back() += rule[at];
        }
    }
    if (files.back().empty()) files.pop_back();
    return files;
}

Words shadowing_paths(const Words& headers, const Words& own_files, Words search_folders) {
    // How an #include spelt a header is not recorded, so every tail of its path counts.
    std::set<std::string> spellings;
    for (const std::string& header : headers) {
        for (size_t at = 0; (at = header.find('/', at)) != header.npos;) spellings.insert(header.substr(++at));
    }
    for (const std::string& file : own_files) {
        const fs::path folder = fs::path(file).parent_path();
        search_folders.push_back(folder.empty() ? "." : folder);
        spellings.insert(fs::path(file).filename());
        for (const std::string& name : names_asked_about(file)) spellings.insert(name);
    }
    // One missing folder stands for everything that could be in it.
    std::set<std::string> absent;
    for (const std::string& folder : std::set<std::string>(search_folders.begin(), search_folders.end())) {
        for (const std::string& spelling : spellings) {
            const std::string path = fmt::format("{}/{}/", folder, spelling);
            for (size_t end = folder.size(); end != path.npos; end = path.find('/', end + 1)) {
                const std::string part = path.substr(0, end);
                if (!absent.contains(part) && access(part.c_str(), F_OK) == 0) continue;
                absent.insert(part);
                break;
            }
        }
    }
    return {absent.begin(), absent.end()};
}

Words values_of(const Words& flags, std::string_view option) {
    Words values;
    for (size_t at = 0; at < flags.size(); ++at) {
        if (flags[at] == option && at + 1 < flags.size()) {
            values.push_back(flags[++at]);
        } else if (flags[at].starts_with(option)) {
            values.push_back(flags[at].substr(option.size()));
        }
    }
    return values;
}

}  // namespace ascrig::driver
