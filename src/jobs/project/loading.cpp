#include "jobs/project/loading.h"

#include <fmt/format.h>

#include "jobs/project/host_library.h"
#include "jobs/project/kernel_settings.h"
#include "jobs/project/traps.h"
#include "jobs/scaffold/review.h"
#include "project/platform.h"
#include "runtime/ending.h"
#include "runtime/session.h"

namespace ascrig::jobs {
namespace {

std::string find_type(const project::Registry& registry, const std::string& name) {
    const Words types = registry.types();
    for (const std::string& type : types) {
        if (type == name || project::snake_case(type) == name) return type;
    }
    throw Error(fmt::format("the project has no operator \"{}\", only {}", name, fmt::join(types, ", ")));
}

}  // namespace

BuiltProject build_project(const OperatorRequest& request, const chip::Chip& chip, const driver::BuildRequest& wanted) {
    BuiltProject built{find_layout(request.project, request.name), {}, wanted.compile.flags};
    if (!request.is_built_in) print_review(built.layout.folder, request.house_rules);
    built.library = build_host_library(built.layout, chip, wanted);
    return built;
}

std::shared_ptr<const project::Operator> load_operator(const OperatorRequest& request, const BuiltProject& built) {
    const chip::Chip& chip = runtime::session_chip();
    const project::Registry& registry = project::load_registry(built.library);
    const project::Definition definition = registry.define(find_type(registry, request.name), &chip);
    KernelSettings settings = kernel_settings(built.layout, definition, chip);
    settings.source.flags.insert(settings.source.flags.begin(), built.flags.begin(), built.flags.end());
    // The user's folders come before the project's, and the user's macros after.
    std::ranges::copy_if(built.flags, std::back_inserter(settings.source.flags), [](const std::string& flag) {
        return flag.starts_with("-D") || flag.starts_with("-U") || flag.starts_with("-O");
    });
    if (request.options.auto_sync) {
        settings.source.auto_sync = *request.options.auto_sync;
        settings.auto_sync_origin = "--cce-auto-sync";
    }
    const bool may_be_shadowed = !request.is_built_in && is_custom_package(built.layout);
    for (const std::string& warning :
         {folder_warning(built.layout, definition.type), may_be_shadowed ? shadow_warning(definition.type) : ""}) {
        if (!warning.empty()) fmt::print(stderr, "ascrig: warning: {}\n", warning);
    }
    if (!definition.is_configured) {
        runtime::print_note(fmt::format("{} has no AddConfig for {}, only for {}", definition.type,
                                        project::compute_unit_of(chip),
                                        definition.units.empty() ? "none" : driver::join(definition.units, ", ")));
    }
    if (!request.is_built_in) {
        runtime::print_note(fmt::format("auto-sync is {}, from {}", settings.source.auto_sync ? "on" : "off",
                                        settings.auto_sync_origin));
    }
    return std::make_shared<project::Operator>(project::Operator{definition, settings.source});
}

}  // namespace ascrig::jobs
