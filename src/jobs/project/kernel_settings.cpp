#include "jobs/project/kernel_settings.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "driver/cache.h"
#include "jobs/project/includes.h"
#include "project/platform.h"
#include "support/error.h"
#include "support/files.h"
#include "support/json_limits.h"

namespace ascrig::jobs {
namespace {

namespace fs = std::filesystem;
using driver::is_one_of;
using driver::Words;

constexpr const char* kTreeConfiguration = "scripts/kernel/binary_config/ascendc_config.json";

Words values(const CMakeCommand& command, std::string_view keyword) {
    return command.after(keyword, {"OP_NAME", "OP_TYPE", "COMPUTE_UNIT", "COMPUTE_UNITS", "OPTIONS", "KERNEL_DIR",
                                   "KERNEL_FILE", "KERNEL_SRC", "AUTO_SYNC", "SIMPLIFIED_KEY", "IMPL_MODE"});
}

bool includes_chip(const Words& units, const chip::Chip& chip) {
    return units.empty() ||
           std::ranges::any_of(units, [&](const auto& unit) { return project::means_chip(unit, chip); });
}

bool applies(const CMakeCommand& command, const std::string& type, const chip::Chip& chip) {
    Words types = values(command, "OP_NAME");
    driver::append(types, values(command, "OP_TYPE"));
    const size_t position = command.name == "npu_op_kernel_options" ? 1 : 0;
    if (types.empty() && command.name.ends_with("_options") && position < command.arguments.size()) {
        types = {command.arguments[position]};
    }
    const bool names_type = types.empty() || std::ranges::count(types, type) + std::ranges::count(types, "ALL") != 0;
    return names_type && includes_chip(values(command, "COMPUTE_UNIT"), chip) &&
           includes_chip(values(command, "COMPUTE_UNITS"), chip);
}

// ops-math keeps its operators' settings in one file.
void read_tree_configuration(const fs::path& file, const std::string& type, const chip::Chip& chip,
                             KernelSettings& settings) try {
    const std::string text = read_file(file);
    for (const nlohmann::json& entry : nlohmann::json::parse(bounded_json(text, file))) {
        if (entry.value("name", "") != type || !includes_chip(entry.value("compute_units", Words{}), chip)) continue;
        const std::string origin = fs::proximate(file);
        nlohmann::json auto_sync = entry.value("auto_sync", nlohmann::json());
        const auto for_chip = [&](const nlohmann::json& by_unit) {
            for (const auto& [unit, value] : by_unit.items()) {
                if (project::means_chip(unit, chip)) return value;
            }
            return nlohmann::json();
        };
        if (auto_sync.is_object()) auto_sync = for_chip(auto_sync);
        if (auto_sync.is_boolean())
            add_kernel_options({auto_sync ? "--cce-auto-sync=on" : "--cce-auto-sync=off"}, origin, settings);
        const nlohmann::json options = for_chip(entry.value("compile_options", nlohmann::json::object()));
        if (options.is_array()) add_kernel_options(options.get<Words>(), origin, settings);
    }
} catch (const nlohmann::json::exception& problem) {
    throw Error(fmt::format("cannot read {}: {}", file.string(), problem.what()));
}

std::string find_kernel_file(const Layout& layout, const project::Definition& definition, const chip::Chip& chip) {
    const Paths files = files_under(layout.kernel, {".cpp", ".asc", ".cc"});
    fs::path best;
    for (const fs::path& file : files) {
        if (file.stem() != definition.kernel_file || file == definition.source) continue;
        if (is_for_other_chip(file.lexically_relative(layout.kernel), chip)) continue;
        if (best.empty() || file.parent_path() == layout.kernel) best = file;
    }
    if (!best.empty()) return best;
    std::string message = fmt::format("{} has no kernel: there is no {}.cpp in {}", definition.type,
                                      definition.kernel_file, fs::proximate(layout.kernel).string());
    if (!definition.is_configured) {
        message += fmt::format(". It is defined for {}, not for {}: see --chip", fmt::join(definition.units, ", "),
                               project::compute_unit_of(chip));
    }
    throw Error(message);
}

// Where `../first/rest` leads once the tree's build has put each operator's op_kernel in a folder of that one's name.
std::optional<fs::path> find_neighbour(const Layout& layout, const fs::path& first, const fs::path& rest) {
    Paths owners;
    std::error_code ignored;
    for (const fs::path& ancestor : layout.ancestors) {
        owners.push_back(ancestor / first);
        for (const fs::path& family : std::set<fs::path>(fs::directory_iterator(ancestor, ignored), {}))
            owners.push_back(family / first);
    }
    for (const fs::path& owner : owners) {
        for (const char* inner : {"op_kernel", "inc/kernel", "include/kernel", "."}) {
            if (fs::is_regular_file(owner / inner / rest, ignored)) return (owner / inner / rest).lexically_normal();
        }
    }
    return std::nullopt;
}

// Such includes are given headers that lead to the real ones.
void add_neighbours(const Layout& layout, project::KernelSource& source) {
    std::map<std::string, std::string> headers{{"1/2/3/.keep", ""}};
    Words roots{source.file};
    for (size_t known = 0; known != headers.size();) {
        known = headers.size();
        for (const std::string& missing : includes_of(roots, source.flags).missing) {
            std::string_view name = missing;
            while (name.starts_with("../")) name.remove_prefix(3);
            const size_t slash = name.find('/');
            if (name == missing || slash == name.npos || headers.contains(std::string(name))) continue;
            const std::optional<fs::path> found = find_neighbour(layout, name.substr(0, slash), name.substr(slash + 1));
            if (!found) continue;
            headers[std::string(name)] = fmt::format("#include \"{}\"\n", found->string());
            roots.push_back(*found);
        }
    }
    if (headers.size() == 1) return;
    const std::string folder = driver::Cache::from_environment().obtain_folder(headers);
    for (const char* depth : {"/1", "/1/2", "/1/2/3"}) source.flags.push_back("-I" + folder + depth);
}

}  // namespace

void add_kernel_options(const Words& options, const std::string& origin, KernelSettings& settings) {
    for (size_t at = 0; at < options.size(); ++at) {
        const std::string& option = options[at];
        if (option.starts_with("--cce-auto-sync")) {
            settings.source.auto_sync = !option.ends_with("=off") && !option.ends_with("=false");
            settings.auto_sync_origin = origin;
        } else if (is_one_of(option, {"-D", "-U", "-I", "-include", "-isystem"}) && at + 1 < options.size()) {
            driver::append(settings.source.flags, {option, options[++at]});
        } else if (is_one_of(option.substr(0, 2), {"-D", "-U", "-I"}) || option.starts_with("-std=") ||
                   is_one_of(option, {"-g", "-O0"})) {
            settings.source.flags.push_back(option);
        }
    }
}

KernelSettings kernel_settings(const Layout& layout, const project::Definition& definition, const chip::Chip& chip) {
    KernelSettings settings;
    for (const fs::path& ancestor : layout.ancestors) {
        if (fs::exists(ancestor / kTreeConfiguration))
            read_tree_configuration(ancestor / kTreeConfiguration, definition.type, chip, settings);
    }
    for (const CMakeCommand& command : layout.commands) {
        const bool is_known = is_one_of(command.name, {"add_ops_compile_options", "npu_op_kernel_options",
                                                       "npu_op_kernel_sources", "add_kernel_sources"});
        if (!is_known || !applies(command, definition.type, chip)) continue;
        add_kernel_options(values(command, "OPTIONS"), command.place(), settings);
        for (const std::string& value : values(command, "AUTO_SYNC")) {
            const bool is_off = is_one_of(value, {"false", "FALSE", "False", "OFF"});
            add_kernel_options({is_off ? "--cce-auto-sync=off" : "--cce-auto-sync=on"}, command.place(), settings);
        }
        Words names = values(command, "KERNEL_FILE");
        driver::append(names, values(command, "KERNEL_SRC"));
        for (const std::string& name : names) {
            const fs::path file = layout.kernel / driver::join(values(command, "KERNEL_DIR"), "") / name;
            if (fs::exists(file)) settings.source.file = file.lexically_normal();
        }
    }
    if (settings.source.file.empty()) settings.source.file = find_kernel_file(layout, definition, chip);
    driver::append(settings.source.flags, layout.include_flags(layout.kernel));
    add_neighbours(layout, settings.source);
    return settings;
}

}  // namespace ascrig::jobs
