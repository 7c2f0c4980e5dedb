#include "jobs/project/package.h"

#include <fmt/format.h>

#include "driver/build_error.h"
#include "jobs/job.h"
#include "jobs/project/aclnn_source.h"
#include "jobs/project/host_library.h"
#include "jobs/project/includes.h"
#include "jobs/project/kernel_build.h"
#include "jobs/project/kernel_settings.h"
#include "jobs/project/traps.h"
#include "jobs/scaffold/review.h"
#include "project/bundle.h"
#include "project/plan.h"
#include "project/platform.h"
#include "support/digest.h"
#include "support/files.h"

namespace ascrig::jobs {
namespace {

namespace fs = std::filesystem;
using project::Definition;

class Settings {
public:
    explicit Settings(const std::string& file) {
        const std::string text = read_file(file);
        for (const std::string_view line : driver::split_at(text, "\n")) {
            const size_t equals = std::min(line.find('='), line.size() - 1);
            lines_.emplace_back(line.substr(0, equals), line.substr(equals + 1));
        }
    }

    // Each line's value is a CMake list.
    std::vector<Words> lists(std::string_view key) const {
        std::vector<Words> found;
        for (const auto& [name, value] : lines_) {
            if (name != key) continue;
            const std::vector<std::string_view> items = driver::split_at(value, ";");
            found.emplace_back(items.begin(), items.end());
        }
        return found;
    }

    Words list(std::string_view key) const {
        Words all;
        for (const Words& one : lists(key)) driver::append(all, one);
        return all;
    }

    std::string operator[](std::string_view key) const { return driver::join(list(key), ";"); }

private:
    std::vector<std::pair<std::string, std::string>> lines_;
};

// So that the build system has nothing to do again.
void write_if_changed(const fs::path& path, const std::string& text) {
    fs::create_directories(path.parent_path());
    if (!fs::exists(path) || read_file(path) != text) write_file(path, text);
}

void warn(const std::string& message) { fmt::print(stderr, "ascrig: warning: {}\n", message); }

// The op_api folder beside the definition, or beside its op_host, if that has an aclnn_*.cpp for the operator.
Paths own_api_files(const Definition& definition) {
    const std::string own = "aclnn_" + project::snake_case(definition.type);
    fs::path folder = fs::absolute(definition.source).parent_path();
    for (int height = 0; height < 3; ++height, folder = folder.parent_path()) {
        const Paths files = files_under(folder / "op_api", {".cpp", ".h"});
        const auto serves = [&](const fs::path& file) {
            if (file.extension() != ".cpp" || !file.filename().string().starts_with("aclnn_")) return false;
            const std::string text = read_file(file);
            return file.stem() == own ||
                   driver::contains(text, fmt::format("aclnn{}GetWorkspaceSize(", definition.type)) ||
                   driver::contains(text, fmt::format("aclnnInner{}GetWorkspaceSize(", definition.type));
        };
        if (std::ranges::any_of(files, serves)) return files;
    }
    return {};
}

// Prints the files that the aclnn library needs, and the headers that go with it.
void generate(const Settings& settings) {
    const fs::path folder = settings["folder"];
    const project::Registry& registry =
        project::load_registry(build_host_library(settings.list("sources"), settings.list("flags")));
    if (registry.types().empty()) throw Error("no source of npu_op_code_gen has an OP_ADD");
    std::set<std::string> needed;
    for (const std::string& type : registry.types()) {
        const Definition definition = registry.define(type, nullptr);
        if (const std::string warning = shadow_warning(type); !warning.empty()) warn(warning);
        const Paths own = own_api_files(definition);
        const AclnnSource source = aclnn_source(definition, own.empty() ? "aclnn" : "aclnnInner");
        write_if_changed(folder / (source.stem + ".h"), source.header);
        write_if_changed(folder / (source.stem + ".cpp"), source.body);
        needed.insert({folder / (source.stem + ".h"), folder / (source.stem + ".cpp")});
        needed.insert(own.begin(), own.end());
    }
    fmt::print("{}", fmt::join(needed, ";"));
}

// One of each family that is asked for.
std::vector<const chip::Chip*> chips_for(const Words& units) {
    std::map<std::string, const chip::Chip*> chips;
    for (const chip::Chip& chip : chip::all_chips()) {
        const auto names_it = [&](const std::string& unit) { return project::means_chip(unit, chip); };
        if (units.empty() || std::ranges::any_of(units, names_it)) chips.emplace(project::compute_unit_of(chip), &chip);
    }
    if (chips.empty()) throw driver::NotModelled(fmt::format("the compute units {}", fmt::join(units, ", ")));
    std::vector<const chip::Chip*> all;
    all.reserve(chips.size());
    for (const auto& [unit, chip] : chips) all.push_back(chip);
    return all;
}

// For the first column, so that a mistake stops the build as it would the vendor's.
void check_kernel(project::Operator op, const chip::Chip& chip) try {
    op.kernel.flags.emplace_back("-O0");
    build_kernel(project::order_for(op, project::first_column(op.definition), chip, 0), Instantiation::none);
} catch (const driver::NotModelled& gap) {
    warn(fmt::format("{} is packaged, but a call of it may stop: {}", op.definition.type, gap.features()));
}

std::string embedding(const std::string& bytes) {
    std::string numbers;
    for (size_t at = 0; at < bytes.size(); ++at)
        numbers += fmt::format("{},{}", static_cast<unsigned char>(bytes[at]), at % 32 == 31 ? "\n" : "");
    return fmt::format(
        "// Generated by ascrig: the sources of a package's kernels.\n#include \"ascrig/aclnn_call.h\"\n\n"
        "static const unsigned char kBundle[] = {{\n{}}};\n"
        "[[maybe_unused]] static const bool kRegistered = ascrig::aclnn::register_kernels(kBundle, sizeof kBundle);\n",
        numbers);
}

void bundle_kernels(const Settings& settings) {
    Layout layout;
    layout.folder = layout.host = layout.kernel = fs::canonical(settings["base"]);
    if (layout.kernel.filename() == "op_kernel") print_review(layout.kernel.parent_path());
    for (const Words& call : settings.lists("call"))
        layout.commands.push_back({call.at(0), {call.begin() + 1, call.end()}, layout.folder / "CMakeLists.txt"});
    const project::Registry& registry = project::load_registry(settings["library"]);
    const Includes host = includes_of(settings.list("sources"), {});
    project::Bundle bundle;
    for (const std::string& type : registry.types()) {
        std::vector<const chip::Chip*> chips = chips_for(settings.list("units"));
        // Those that the definition names come first: only the first is compiled now.
        std::stable_partition(chips.begin(), chips.end(),
                              [&](const chip::Chip* chip) { return registry.define(type, chip).is_configured; });
        for (const chip::Chip* chip : chips) {
            project::Operator op{registry.define(type, chip), {}};
            if (!op.definition.is_configured && settings["join"] == "yes") continue;
            try {
                op.kernel = kernel_settings(layout, op.definition, *chip).source;
            } catch (const Error&) {
                if (op.definition.is_configured || chip == chips.front()) throw;
                continue;
            }
            if (chip == chips.front()) check_kernel(op, *chip);
            project::Bundle::Kernel& kernel = bundle.kernels[type][project::compute_unit_of(*chip)];
            kernel.source = op.kernel;
            kernel.source.snapshot = includes_of({op.kernel.file}, op.kernel.flags).files;
            for (const auto& [path, text] : host.files) kernel.host_digests[path] = digest(text);
        }
    }
    const fs::path output = settings["output"];
    write_if_changed(output, output.extension() == ".cpp" ? embedding(pack(bundle)) : pack(bundle));
}

}  // namespace

int serve_package_step(const std::string& file) {
    return conclude([&] {
        const Settings settings(file);
        (settings["step"] == "generate" ? generate : bundle_kernels)(settings);
        return report::Report{};
    });
}

}  // namespace ascrig::jobs
