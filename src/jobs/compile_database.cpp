#include "jobs/compile_database.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "driver/vendor_command.h"
#include "runtime/options.h"
#include "support/error.h"
#include "support/files.h"
#include "support/json_limits.h"

namespace ascrig::jobs {
namespace {

namespace fs = std::filesystem;
using driver::InputKind;
using driver::Words;
using Json = nlohmann::json;

fs::path source_of(const Json& entry) {
    return (fs::path(entry.at("directory").get<std::string>()) / entry.at("file").get<std::string>())
        .lexically_normal();
}

Words arguments_of(const Json& entry) {
    return entry.contains("arguments")
               ? entry["arguments"].get<Words>()
               : runtime::split_words(entry.at("command").get<std::string>(), source_of(entry).string());
}

Json read_entries(const std::string& path) try {
    Json entries = Json::parse(bounded_json(read_file(path), path));
    if (!entries.is_array()) throw Error(path + " is no compilation database: it is not a list");
    for (const Json& entry : entries) {
        if (source_of(entry).empty() || arguments_of(entry).empty()) throw Error(path + " has an empty entry");
    }
    return entries;
} catch (const Json::exception& problem) {
    throw Error(fmt::format("{} is no compilation database: {}", path, problem.what()));
}

Json entry_for(const fs::path& folder, const fs::path& source, const Words& arguments) {
    return {{"directory", folder.string()}, {"file", source.string()}, {"arguments", arguments}};
}

bool is_bisheng(const std::string& program) { return fs::path(program).filename() == "bisheng"; }

// Other compilers' entries stay as they are.
Json for_editor(const Json& entry, const Words& more_flags) {
    const Words arguments = arguments_of(entry);
    if (!is_bisheng(arguments[0])) return entry;
    driver::VendorCommand command = driver::parse_vendor_command({arguments.begin() + 1, arguments.end()});
    command.compile.is_host_code =
        std::ranges::count(command.items, InputKind::ascend_c, &driver::VendorCommand::Item::kind) == 0;
    driver::append(command.compile.flags, more_flags);
    const fs::path source = source_of(entry);
    return entry_for(entry["directory"].get<std::string>(), source,
                     driver::editor_command(source, command.compile, true));
}

void replace_all(std::string& text, std::string_view from, std::string_view to) {
    for (size_t at = text.find(from); at != text.npos; at = text.find(from, at + to.size())) {
        text.replace(at, from.size(), to);
    }
}

// A recipe of a target's build.make, with the variables of its flags.make put in.
Words expand_recipe(std::string recipe, const fs::path& target) {
    const std::string variables = read_file(target / "flags.make");
    for (const std::string_view line : driver::split_at(variables, "\n")) {
        const size_t equals = line.find(" = ");
        if (!line.starts_with("ASC_") || equals == line.npos) continue;
        replace_all(recipe, fmt::format("$({})", line.substr(0, equals)), line.substr(equals + 3));
    }
    replace_all(recipe, "\\$$", "$");
    replace_all(recipe, "\\#", "#");
    return runtime::split_words(recipe, (target / "build.make").string());
}

// With Makefiles, CMake leaves out of its database every language that it does not know itself.
void add_kernels_of_makefiles(const fs::path& build, Json& entries) {
    const fs::path list = build / "CMakeFiles/TargetDirectories.txt";
    const std::string targets = fs::exists(list) ? read_file(list) : "";
    for (const fs::path target : driver::split_at(targets, "\n")) {
        if (!fs::exists(target / "flags.make")) continue;
        const std::string rules = read_file(target / "build.make");
        for (const std::string_view line : driver::split_at(rules, "\n")) {
            if (!driver::contains(line, " -c -x asc ")) continue;
            Words words = expand_recipe(std::string(line), target);
            // A launcher, or `cd FOLDER &&`, may come first.
            words.erase(words.begin(), std::ranges::find_if(words, is_bisheng));
            if (!words.empty()) entries.push_back(entry_for(target.parent_path().parent_path(), words.back(), words));
        }
    }
}

Json entries_for(const std::string& input, const driver::CompileOptions& options) {
    if (!fs::is_directory(input)) {
        const fs::path source = fs::absolute(input).lexically_normal();
        const InputKind kind = driver::kind_of_input(input);
        if (kind != InputKind::ascend_c && kind != InputKind::cpp &&
            !driver::is_one_of(source.extension().c_str(), {".h", ".hpp"})) {
            throw Error(input + " is no source (.asc, .cpp), header or build folder");
        }
        const Words command = driver::editor_command(source, options, kind != InputKind::cpp);
        return Json::array({entry_for(fs::current_path(), source, command)});
    }
    const fs::path database = fs::path(input) / "compile_commands.json";
    Json entries = fs::exists(database) ? read_entries(database) : Json::array();
    add_kernels_of_makefiles(input, entries);
    if (entries.empty()) {
        throw Error(
            fmt::format("there is no {}: name sources, or for a CMake project first run `cmake -B {} "
                        "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON`",
                        database.string(), driver::shell_quote(input)));
    }
    for (Json& entry : entries) entry = for_editor(entry, options.flags);
    return entries;
}

}  // namespace

size_t update_compile_database(const std::string& path, const Words& inputs, const driver::CompileOptions& options) {
    std::map<fs::path, Json> by_source;
    const auto add = [&](const Json& entries) {
        for (const Json& entry : entries) by_source[source_of(entry)] = entry;
    };
    if (fs::is_regular_file(path) && !fs::is_empty(path)) add(read_entries(path));
    for (const std::string& input : inputs) add(entries_for(input, options));

    Json all = Json::array();
    for (const auto& [source, entry] : by_source) all.push_back(entry);
    try {
        write_file(path, all.dump(2) + "\n");
    } catch (const Json::type_error&) {
        throw Error("a path or a flag is not in UTF-8, which is all that " + path + " can hold");
    }
    return all.size();
}

}  // namespace ascrig::jobs
