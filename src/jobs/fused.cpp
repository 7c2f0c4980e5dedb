#include "jobs/fused.h"

#include <fmt/core.h>

#include <algorithm>

#include "driver/cache.h"
#include "driver/installation.h"
#include "jobs/project/aclnn_source.h"
#include "jobs/project/host_library.h"
#include "jobs/project/kernel_settings.h"
#include "jobs/project/run.h"
#include "project/bundle.h"
#include "project/platform.h"
#include "support/files.h"

namespace ascrig::jobs {
namespace {

namespace fs = std::filesystem;

constexpr const char* kApiLibraryPath = "op_api/lib/libcust_opapi.so";

std::string api_library(const Layout& layout, const project::Definition& definition) {
    const AclnnSource inner = aclnn_source(definition, "aclnnInner");
    const fs::path generated = driver::Cache::from_environment().obtain_folder(
        {{inner.stem + ".h", inner.header}, {inner.stem + ".cpp", inner.body}});
    const fs::path own = layout.folder / "op_api" / fmt::format("aclnn_{}.cpp", layout.folder.filename().string());
    Words flags = layout.include_flags(layout.host);
    flags.push_back("-I" + generated.string());
    return build_host_library({own, generated / (inner.stem + ".cpp")}, flags);
}

// What the project's CMake would lay out as vendors/<name>.
fs::path package(const std::string& name) {
    const Layout layout = find_layout(driver::operators_folder() / name, name);
    const std::string host = build_host_library(layout, chip::ascend_910b(), build_request({}, {}, {}));
    const project::Registry& registry = project::load_registry(host);
    const std::string type = registry.types().at(0);
    project::Bundle bundle;
    for (const chip::Chip& chip : chip::all_chips()) {
        const auto [kernel, is_new] = bundle.kernels[type].try_emplace(project::compute_unit_of(chip));
        if (is_new) kernel->second.source = kernel_settings(layout, registry.define(type, &chip), chip).source;
    }
    return driver::Cache::from_environment().obtain_folder(
        {{kApiLibraryPath, read_file(api_library(layout, registry.define(type, nullptr)))},
         {project::kTilingLibraryPath, read_file(host)},
         {project::kBundlePath, pack(bundle)}});
}

}  // namespace

bool is_fused_operator(std::string_view name) { return std::ranges::count(kFusedOperators, name) != 0; }

void run_fused_operator(OperatorRequest request) {
    request.project = driver::operators_folder() / request.name;
    request.is_built_in = true;
    run_project(request);
}

int serve_operator_order() {
    driver::end_with_parent();
    return conclude([] {
        try {
            const std::string name = read_file("/dev/stdin");
            if (!is_fused_operator(name)) throw Error("there is no such built-in operator");
            fmt::print("{}", (package(name) / kApiLibraryPath).string());
        } catch (const Error& error) {
            fmt::print("{}", error.what());
            throw;
        }
        return report::Report{};
    });
}

}  // namespace ascrig::jobs
