#include "jobs/project/traps.h"

#include <fmt/core.h>

#include "project/registry.h"

namespace ascrig::jobs {
namespace {

constexpr std::string_view kBuiltIns =
#include "jobs/project/built_in_operators.def"
    ;

}  // namespace

bool is_custom_package(const Layout& layout) {
    return std::ranges::count(layout.commands, "npu_op_package", &CMakeCommand::name) != 0;
}

std::string shadow_warning(const std::string& type) {
    if (!driver::contains(kBuiltIns, " " + type + " ")) return {};
    return fmt::format(
        "CANN has a built-in {0}, which on a device may run in place of this one with no message: rename the class, as "
        "in {0}Custom",
        type);
}

// A project of its own may have any name. A tree's build finds an operator by its folder.
std::string folder_warning(const Layout& layout, const std::string& type) {
    const auto calls = [&](std::string_view ending) {
        return std::ranges::any_of(layout.commands,
                                   [&](const CMakeCommand& command) { return command.name.ends_with(ending); });
    };
    const bool is_in_tree = !calls("project") && (calls("modules_sources") || calls("add_ops_compile_options") ||
                                                  (!layout.ancestors.empty() && calls("add_subdirectory")));
    const std::string expected = project::snake_case(type);
    if (!is_in_tree || layout.folder.filename() == expected) return {};
    return fmt::format("the folder of {} is called {}, and its tree's build looks for {}", type,
                       layout.folder.filename().string(), expected);
}

}  // namespace ascrig::jobs
