#include "project/packages.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <mutex>
#include <optional>
#include <sstream>

#include "ascrig/aclnn_call.h"
#include "project/bundle.h"
#include "project/platform.h"
#include "project/refusal.h"
#include "runtime/session.h"
#include "support/digest.h"
#include "support/files.h"

namespace ascrig::project {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

constexpr const char* kSearchVariable = "ASCEND_CUSTOM_OPP_PATH";

struct Package {
    fs::path folder;  // empty if it is linked into the program
    Bundle bundle;
};

// Never destroyed, and filled before main.
std::vector<std::string_view>& linked_bundles() {
    static auto* const kBundles = new std::vector<std::string_view>;
    return *kBundles;
}

void warn(const std::string& message, const std::string& hint) {
    runtime::session_machine().flag(report::Rule::acl_error, message, hint);
}

bool exists(const std::string& path) {
    std::error_code ignored;
    return fs::exists(fs::path(path), ignored);
}

std::vector<std::string> items_of(const std::string& text, char separator) {
    std::vector<std::string> items;
    std::istringstream stream(text);
    for (std::string item; std::getline(stream, item, separator);) {
        if (!item.empty()) items.push_back(item);
    }
    return items;
}

std::string variable(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
}

Paths search_path() {
    Paths folders;
    for (const std::string& folder : items_of(variable(kSearchVariable), ':')) folders.emplace_back(folder);
    const fs::path vendors = fs::path(variable("ASCEND_OPP_PATH")) / "vendors";
    if (!vendors.is_absolute() || !exists((vendors / "config.ini").string())) return folders;
    constexpr std::string_view kKey = "load_priority=";
    for (std::string line : items_of(read_file(vendors / "config.ini"), '\n')) {
        std::erase_if(line, [](char letter) { return letter == '\r' || letter == ' '; });
        const size_t key = line.find(kKey);
        if (key == line.npos) continue;
        for (const std::string& name : items_of(line.substr(key + kKey.size()), ',')) folders.push_back(vendors / name);
    }
    return folders;
}

std::optional<Package> open_package(const fs::path& folder, const std::string& type) try {
    if (folder.empty() || !exists((folder / kBundlePath).string())) return std::nullopt;
    Package package{fs::canonical(folder), unpack_bundle(read_file(folder / kBundlePath))};
    return package.bundle.kernels.contains(type) ? std::optional(std::move(package)) : std::nullopt;
} catch (const Error& error) {
    throw Refusal(ACLNN_ERR_INNER_LOAD_JSON_FAILED,
                  fmt::format("cannot use the package {}: {}", folder.string(), error.what()));
}

// Packages in `folder`/vendors that have the operator.
Paths packages_within(const fs::path& folder, const std::string& type) {
    Paths found;
    std::error_code ignored;
    for (const fs::path& inner : std::set<fs::path>(fs::directory_iterator(folder / "vendors", ignored), {})) {
        if (open_package(inner, type)) found.push_back(inner);
    }
    return found;
}

// The library is op_api/lib/libcust_opapi.so.
fs::path folder_around(const void* caller) {
    Dl_info library{};
    if (dladdr(caller, &library) == 0 || library.dli_fname == nullptr) return {};
    std::error_code ignored;
    return fs::canonical(library.dli_fname, ignored).parent_path().parent_path().parent_path();
}

Package find_package(const std::string& type, const void* caller) {
    for (const std::string_view bytes : linked_bundles()) {
        Package package{{}, unpack_bundle(bytes)};
        if (package.bundle.kernels.contains(type)) return package;
    }
    const std::optional<Package> own = open_package(folder_around(caller), type);
    std::string hint;
    for (const fs::path& folder : search_path()) {
        std::optional<Package> package = open_package(folder, type);
        for (const fs::path& inner : packages_within(folder, type)) {
            hint = fmt::format("{} should name {}, not the folder above its vendors", kSearchVariable, inner.string());
            if (!package) continue;
            warn(fmt::format("{} is taken from {}, and not from the copy nested in it, {}", type, folder.string(),
                             inner.string()),
                 fmt::format(
                     "that copy was installed while {} named the package: remove it, and install with --install-path",
                     kSearchVariable));
        }
        if (!package) continue;
        if (own && pack(own->bundle) != pack(package->bundle)) {
            warn(fmt::format(
                     "the tiling and kernel of {} come from {}, but its aclnn functions from another build, in {}",
                     type, package->folder.string(), own->folder.string()),
                 fmt::format("install the package again, or put the other first in {}", kSearchVariable));
        }
        return *package;
    }
    if (own) return *own;
    throw Refusal(
        ACLNN_ERR_INNER_FIND_KERNEL_ERROR,
        fmt::format("no package has the operator {}, and the vendor's built-in ones are not modelled: {}", type,
                    hint.empty() ? fmt::format("add its vendors/<name> to {}", kSearchVariable) : hint));
}

// Sources that are as they were packaged are compiled where they lie, so that findings name the user's own files.
KernelSource current_source(const std::string& type, const Bundle::Kernel& kernel) {
    KernelSource source = kernel.source;
    std::map<std::string, std::string> digests = kernel.host_digests;
    for (const auto& [path, text] : source.snapshot) digests[path] = digest(text);
    bool kernel_differs = false;
    std::string edited;
    for (const auto& [path, packaged] : digests) {
        const bool is_there = exists(path);
        if (is_there && digest(read_file(path)) == packaged) continue;
        kernel_differs |= source.snapshot.contains(path);
        if (is_there) edited = path;
    }
    if (!edited.empty()) {
        warn(fmt::format("{} runs as it was packaged, and {} has changed since", type, edited),
             "build the package, and install it, again");
    }
    if (!kernel_differs) source.snapshot.clear();
    return source;
}

std::shared_ptr<const Operator> load_operator(const std::string& type, const void* caller) {
    const Package package = find_package(type, caller);
    const chip::Chip& chip = runtime::session_chip();
    const auto& by_unit = package.bundle.kernels.at(type);
    const auto kernel = by_unit.find(compute_unit_of(chip));
    if (kernel == by_unit.end()) {
        std::vector<std::string> units;
        for (const auto& [unit, other] : by_unit) units.push_back(unit);
        throw Refusal(
            ACLNN_ERR_INNER_FIND_KERNEL_ERROR,
            fmt::format("{} is packaged for {}, and this chip is an {}: choose another with --chip in ASCRIG_OPTIONS",
                        type, fmt::join(units, ", "), compute_unit_of(chip)));
    }
    const Registry& registry =
        package.folder.empty() ? linked_registry() : load_registry(package.folder / kTilingLibraryPath);
    if (std::ranges::count(registry.types(), type) == 0) {
        throw Refusal(ACLNN_ERR_INNER_FIND_KERNEL_ERROR,
                      fmt::format("the package has a kernel for {}, but no definition", type));
    }
    return std::make_shared<Operator>(Operator{registry.define(type, &chip), current_source(type, kernel->second)});
}

}  // namespace

std::shared_ptr<const Operator> find_operator(const std::string& type, const void* caller) {
    static auto* const kFound = new std::map<std::string, std::shared_ptr<const Operator>>;
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    std::shared_ptr<const Operator>& found = (*kFound)[type];
    if (found == nullptr) found = load_operator(type, caller);
    return found;
}

}  // namespace ascrig::project

bool ascrig::aclnn::register_kernels(const unsigned char* bundle, size_t bytes) {
    project::linked_bundles().emplace_back(reinterpret_cast<const char*>(bundle), bytes);
    return true;
}
