#include "jobs/project/includes.h"

#include <algorithm>

#include "driver/dependencies.h"
#include "support/files.h"

namespace ascrig::jobs {
namespace {

namespace fs = std::filesystem;
using driver::Words;

// A header that includes itself through a link to its own folder has no end of names.
constexpr size_t kMostFiles = 5000;

Words names_included(const std::string& text) {
    Words names;
    for (const std::string_view line : driver::split_at(text, "\r\n")) {
        const size_t word = line.find_first_not_of(" \t#\xEF\xBB\xBF");
        if (word == line.npos || line.find('#') > word || !line.substr(word).starts_with("include")) continue;
        const size_t open = line.find_first_of("\"<", word);
        const size_t close = open == line.npos ? open : line.find_first_of("\">", open + 1);
        if (close != line.npos) names.emplace_back(line.substr(open + 1, close - open - 1));
    }
    return names;
}

}  // namespace

Includes includes_of(const Words& roots, const Words& flags) {
    Words folders{""};
    for (const char* option : {"-I", "-isystem"}) driver::append(folders, driver::values_of(flags, option));
    Words waiting = roots;
    driver::append(waiting, driver::values_of(flags, "-include"));
    Includes includes;
    std::error_code ignored;
    while (!waiting.empty() && includes.files.size() < kMostFiles) {
        const fs::path file = fs::absolute(waiting.back()).lexically_normal();
        waiting.pop_back();
        if (includes.files.contains(file) || !fs::is_regular_file(file, ignored)) continue;
        folders[0] = file.parent_path();
        for (const std::string& name : names_included(includes.files[file] = read_file(file, kSourceFile))) {
            const auto found = std::ranges::find_if(folders, [&](const std::string& folder) {
                return fs::is_regular_file(fs::path(folder) / name, ignored);
            });
            if (found == folders.end()) {
                includes.missing.push_back(name);
            } else {
                waiting.push_back(fs::path(*found) / name);
            }
        }
    }
    return includes;
}

}  // namespace ascrig::jobs
