#include "jobs/scaffold/new.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "driver/installation.h"
#include "driver/process.h"
#include "driver/text.h"
#include "driver/tokens.h"
#include "jobs/project/traps.h"
#include "jobs/scaffold/shared_files.h"
#include "project/registry.h"
#include "support/error.h"
#include "support/files.h"

namespace ascrig::jobs {
namespace {

namespace fs = std::filesystem;
using driver::is_one_of;
using Files = std::map<std::string, std::string>;  // by their paths within the project

constexpr size_t kLongestName = 64;

struct Template {
    std::string_view name;
    const char* folder;
    bool uses_shared_code;
};

constexpr Template kTemplates[] = {{"add", "add_custom", false},
                                   {"all_gather_matmul", "all_gather_matmul", true},
                                   {"matmul_reduce_scatter", "matmul_reduce_scatter", true},
                                   {"matmul_all_reduce", "matmul_all_reduce", true}};

// In ops/ the shared folder lies beside a project, and in a new one it lies inside.
constexpr std::string_view kSharedCodeBeside = "set(MC2_PARENT ${CMAKE_CURRENT_SOURCE_DIR}/..)";
constexpr std::string_view kSharedCodeInside = "set(MC2_PARENT ${CMAKE_CURRENT_SOURCE_DIR})";

constexpr std::string_view kKeywords =
    "alignas alignof and and_eq asm auto bitand bitor bool break case catch char class compl concept const const_cast "
    "consteval constexpr constinit continue decltype default delete do double dynamic_cast else enum explicit export "
    "extern false float for friend goto half if inline int linux long main matmul mutable namespace new noexcept not "
    "not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires return short signed "
    "sizeof static static_assert static_cast std struct switch template this thread_local throw true try typedef "
    "typeid typename union unix unsigned using virtual void volatile while xor xor_eq";

struct Name {
    std::string snake;
    std::string camel;
};

Name name_from_snake(std::string_view snake) {
    Name name{std::string(snake), {}};
    for (const std::string_view word : driver::split_at(snake, "_")) {
        name.camel += static_cast<char>(std::toupper(word[0]));
        name.camel += word.substr(1);
    }
    return name;
}

Name parse_name(const std::string& text) {
    const auto is_plain = [](unsigned char letter) {
        return letter < 0x80 && (std::isalnum(letter) != 0 || letter == '_');
    };
    if (text.empty() || text.size() > kLongestName || !std::ranges::all_of(text, is_plain) ||
        std::isalpha(text[0]) == 0) {
        throw Error(
            fmt::format("\"{}\" cannot name an operator: use up to {} letters, digits and underscores, as in "
                        "my_op or MyOp",
                        text.substr(0, 2 * kLongestName), kLongestName));
    }
    Name name = name_from_snake(project::snake_case(text));
    if (std::isupper(text[0]) != 0 && !driver::contains(text, "_")) name.camel = text;
    // The vendor's build finds an operator's files and kernel from its class.
    if (const std::string derived = project::snake_case(name.camel); derived != name.snake) {
        throw Error(fmt::format("the class of {} would be {}, whose files must be named {}: use that name", text,
                                name.camel, derived));
    }
    return name;
}

void check_is_free(const Name& name, const Files& files) {
    if (!shadow_warning(name.camel).empty()) {
        throw Error(fmt::format("CANN has a built-in {0}, which would run in place of yours: try {1}_custom",
                                name.camel, name.snake));
    }
    bool is_taken = std::ranges::count(driver::split_at(kKeywords, " "), name.snake) != 0 ||
                    dlsym(RTLD_DEFAULT, name.snake.c_str()) != nullptr;
    for (const auto& [path, text] : files) {
        if (!path.starts_with("op_")) continue;
        const driver::Tokens tokens(text);
        for (size_t at = 0; at < tokens.size(); ++at) {
            is_taken |= tokens[at] == name.snake && path.starts_with("op_kernel");
            is_taken |= tokens[at] == name.camel && path.starts_with("op_host");
        }
    }
    if (is_taken) {
        throw Error(
            fmt::format("{0} already means something in C++ or in the project's code: try {0}_custom", name.snake));
    }
}

Files read_folder(const fs::path& folder) {
    Files files;
    for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
        if (is_one_of(entry->path().filename().native(), {"__pycache__", "build", "build_out"})) {
            entry.disable_recursion_pending();
        } else if (entry->is_regular_file()) {
            files[entry->path().lexically_relative(folder)] = read_file(entry->path());
        }
    }
    return files;
}

// In one pass, since the new name may contain the old.
std::string renamed(std::string_view text, const Name& from, const Name& to) {
    const std::pair<std::string_view, std::string_view> changes[] = {
        {from.snake, to.snake}, {from.camel, to.camel}, {kSharedCodeBeside, kSharedCodeInside}};
    std::string result;
    while (!text.empty()) {
        const auto* change =
            std::ranges::find_if(changes, [&](const auto& one) { return text.starts_with(one.first); });
        const bool matches = change != std::end(changes);
        result += matches ? change->second : text.substr(0, 1);
        text.remove_prefix(matches ? change->first.size() : 1);
    }
    return result;
}

Files project_files(const Template& source, const Name& name) {
    const fs::path operators = driver::operators_folder();
    const Files originals = read_folder(operators / source.folder);
    const Name old = name_from_snake(source.folder);
    check_is_free(name, name.snake == old.snake ? Files{} : originals);
    Files files;
    for (const auto& [path, text] : originals) files[renamed(path, old, name)] = renamed(text, old, name);
    if (!source.uses_shared_code) return files;
    for (const auto& [path, text] : read_folder(operators / kSharedFolder)) {
        files[fs::path(kSharedFolder) / path] = text;
        files[fs::path(kSharedFolder) / kChecksumFile] += checksum_line(path, text);
    }
    return files;
}

void write_folder(const fs::path& folder, const Files& files) {
    std::error_code ignored;
    if (fs::exists(fs::symlink_status(folder, ignored)) && !(fs::is_directory(folder) && fs::is_empty(folder))) {
        throw Error(fmt::format("{} already exists, and is left as it is", folder.string()));
    }
    const fs::path draft = temporary_name_beside(folder);
    try {
        for (const auto& [path, text] : files) {
            fs::create_directories((draft / path).parent_path());
            write_file(draft / path, text);
        }
        fs::rename(draft, folder);
    } catch (const fs::filesystem_error& problem) {
        fs::remove_all(draft, ignored);
        throw Error(fmt::format("cannot write {}: {}", folder.string(), problem.code().message()));
    } catch (const Error&) {
        fs::remove_all(draft, ignored);
        throw;
    }
}

// A project's test runs the ascrig on the PATH, unless told of another.
std::string setting_for_tests() {
    const fs::path own = driver::installation().executable;
    const std::optional<fs::path> on_path = driver::find_program("ascrig");
    std::error_code ignored;
    return on_path && fs::equivalent(*on_path, own, ignored) ? "" : "ASCRIG=" + driver::shell_quote(own.string()) + " ";
}

}  // namespace

std::string template_names() {
    driver::Words names;
    for (const Template& one : kTemplates) names.emplace_back(one.name);
    return driver::join(names, ", ");
}

void write_new_project(const NewRequest& request) {
    const auto* source = std::ranges::find(kTemplates, request.from, &Template::name);
    if (source == std::end(kTemplates)) {
        throw Error(fmt::format("--from: there is no \"{}\": use one of {}", request.from, template_names()));
    }
    fs::path path = request.path;
    if (!path.has_filename()) path = path.parent_path();
    const Name name = parse_name(path.filename());
    const fs::path folder = path.parent_path() / name.snake;
    write_folder(folder, project_files(*source, name));
    fmt::print("Wrote the operator {} in {}. To test it, with NumPy installed:\n    {}python3 {}\n", name.camel,
               folder.string(), setting_for_tests(),
               driver::shell_quote((folder / "tests" / ("test_" + name.snake + ".py")).string()));
}

void write_generated_project(const std::string& folder, const std::vector<std::string>& parameters,
                             const std::string& compute_unit, const Generator& generate) {
    for (const std::string& parameter : parameters) {
        if (std::ranges::count(driver::split_at(kKeywords, " "), parameter) != 0)
            throw Error(
                fmt::format("--emit: {} means something in C++, and cannot name an operator's tensor", parameter));
    }
    fs::path path = fs::absolute(folder).lexically_normal();
    if (!path.has_filename()) path = path.parent_path();
    const Name fallback = name_from_snake("fused_op");
    Files files = generate(fallback.snake, fallback.camel);
    Name name = fallback;
    try {
        name = parse_name(path.filename());
        check_is_free(name, files);
        files = generate(name.snake, name.camel);
    } catch (const Error&) {
        name = fallback;
    }
    for (auto [file, text] : read_folder(driver::operators_folder() / kTemplates[0].folder)) {
        if (!file.ends_with("CMakeLists.txt")) continue;
        if (const size_t start = text.find("ascend910b "); start != std::string::npos)
            text.replace(start, text.find(" CACHE", start) - start, compute_unit);
        files[file] = renamed(text, name_from_snake(kTemplates[0].folder), name);
    }
    write_folder(path, files);
    fmt::print(stderr, "Wrote the operator {} in {}. To test it:\n    python3 {}\n", name.camel, folder,
               driver::shell_quote((fs::path(folder) / "tests" / ("test_" + name.snake + ".py")).string()));
}

}  // namespace ascrig::jobs
