#include "jobs/project/layout.h"

#include <fmt/core.h>

#include <algorithm>

#include "project/registry.h"
#include "support/error.h"

namespace ascrig::jobs {
namespace {

namespace fs = std::filesystem;
using driver::is_one_of;
using driver::Words;

constexpr size_t kMostAncestors = 5;
constexpr int kDeepestFolder = 6;
constexpr size_t kMostEntries = 50000;

// Where the large trees keep what their operators share.
constexpr const char* kSharedFolders[] = {"common",
                                          "common/inc",
                                          "common/inc/external",
                                          "common/inc/kernel",
                                          "common/inc/op_api",
                                          "common/include",
                                          "common/include/external",
                                          "common/include/kernel",
                                          "common/op_host",
                                          "common/op_kernel",
                                          "utils/inc",
                                          "utils/inc/kernel",
                                          "3rd",
                                          "."};

bool is_folder(const fs::path& path) {
    std::error_code ignored;
    return fs::is_directory(path, ignored);
}

bool has(const fs::path& folder, const char* name) {
    std::error_code ignored;
    return fs::exists(folder / name, ignored);
}

Paths ancestors_of(fs::path folder) {
    Paths ancestors;
    size_t in_tree = 0;
    while (ancestors.size() < kMostAncestors && !has(folder, ".git") && folder.has_relative_path()) {
        folder = ancestors.emplace_back(folder.parent_path());
        if (has(folder, "CMakeLists.txt") || is_folder(folder / "common")) in_tree = ancestors.size();
    }
    ancestors.resize(in_tree);
    return ancestors;
}

}  // namespace

Paths files_under(const fs::path& folder, std::initializer_list<std::string_view> extensions) {
    Paths files;
    size_t seen = 0;
    std::error_code problem;
    fs::recursive_directory_iterator walk(folder, fs::directory_options::skip_permission_denied, problem);
    for (; !problem && walk != fs::recursive_directory_iterator(); walk.increment(problem)) {
        if (++seen > kMostEntries) {
            throw Error(
                fmt::format("{} has more than {} files: name one operator's folder", folder.string(), kMostEntries));
        }
        const fs::path& path = walk->path();
        const std::string name = path.filename();
        if (is_folder(path)) {
            const bool is_apart = name.starts_with('.') || has(path, "CMakeCache.txt") ||
                                  is_one_of(name, {"test", "tests", "examples", "framework", "build_out"});
            if (is_apart || walk.depth() >= kDeepestFolder) walk.disable_recursion_pending();
        } else if (!name.starts_with('.') && is_one_of(path.extension().c_str(), extensions)) {
            files.push_back(path);
        }
    }
    std::ranges::sort(files);
    return files;
}

bool is_for_other_chip(const fs::path& relative, const chip::Chip& chip) {
    const std::string text = relative;
    for (size_t at = text.find("arch"); at != text.npos; at = text.find("arch", at + 1)) {
        const std::string number = text.substr(at + 4, 2);
        if (number.size() < 2 || !std::ranges::all_of(number, driver::is_digit)) continue;
        // The 910B's folder has been called both arch22 and arch32.
        if (std::stoul(number == "32" ? "22" : number) != chip.architecture.number / 100) return true;
    }
    return false;
}

Layout find_layout(const fs::path& folder, const std::string& name) {
    if (!is_folder(folder)) throw Error(fmt::format("--project: {} is not a folder", folder.string()));
    Layout layout;
    layout.folder = fs::canonical(folder);
    if (is_one_of(layout.folder.filename().c_str(), {"op_host", "op_kernel"}))
        layout.folder = layout.folder.parent_path();
    if (const fs::path own = layout.folder / project::snake_case(name);
        !is_folder(layout.folder / "op_host") && is_folder(own)) {
        layout.folder = own;
    }
    layout.host = is_folder(layout.folder / "op_host") ? layout.folder / "op_host" : layout.folder;
    layout.kernel = is_folder(layout.folder / "op_kernel") ? layout.folder / "op_kernel" : layout.folder;
    layout.ancestors = ancestors_of(layout.folder);
    Paths places{layout.folder};
    for (const fs::path& part : {layout.host, layout.kernel}) {
        if (part != layout.folder) places.push_back(part);
    }
    for (const fs::path& place : places) {
        std::ranges::move(read_cmake(place / "CMakeLists.txt"), std::back_inserter(layout.commands));
    }
    return layout;
}

Words Layout::include_flags(const fs::path& own) const {
    Paths folders{own, folder};
    if (own == host) folders.push_back(kernel);
    for (const CMakeCommand& command : commands) {
        if (!is_one_of(command.name, {"include_directories", "target_include_directories"})) continue;
        for (const std::string& argument : command.arguments) folders.push_back(command.file.parent_path() / argument);
    }
    for (const char* shared : kSharedFolders) folders.push_back(folder / shared);
    for (const fs::path& ancestor : ancestors) {
        for (const char* shared : kSharedFolders) folders.push_back(ancestor / shared);
    }
    Words flags;
    for (const fs::path& one : folders) {
        if (!is_folder(one)) continue;
        const std::string flag = "-I" + fs::canonical(one).string();
        if (std::ranges::count(flags, flag) == 0) flags.push_back(flag);
    }
    return flags;
}

}  // namespace ascrig::jobs
