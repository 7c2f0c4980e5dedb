// The kernel is built into a shared library, and a copy of this process loads it and acts as its host program.
#include "jobs/launch/launch.h"

#include <algorithm>
#include <cstdlib>

#include "driver/installation.h"
#include "jobs/launch/entry_source.h"
#include "jobs/launch/host.h"
#include "jobs/supervise.h"
#include "support/files.h"

namespace ascrig::jobs {
namespace {

// A macro that the user defines is theirs.
void define_types(const std::vector<BoundTensor>& tensors, Words& flags) {
    for (const BoundTensor& tensor : tensors) {
        for (const std::string& macro : type_macros(tensor.name, tensor.type.element)) {
            const auto defines = [&](const std::string& flag) {
                return flag.starts_with(macro.substr(0, macro.find('=') + 1));
            };
            if (std::ranges::none_of(flags, defines)) flags.push_back(macro);
        }
    }
}

// Such a source is built once for each key, as the vendor builds all.
bool preprocesses_tiling_key(const std::string& source) {
    const std::string text = read_file(source, kSourceFile);
    return std::ranges::any_of(driver::split_at(text, "\n"), [](std::string_view line) {
        const bool is_condition = driver::contains(line, "#if") || driver::contains(line, "#elif");
        return is_condition && driver::contains(line, "TILING_KEY_VAR");
    });
}

}  // namespace

driver::BuildRequest kernel_build_request(const LaunchRequest& request) {
    driver::BuildRequest build = build_request(request.files, request.build, request.options);
    for (const std::string& file : request.files) {
        if (std::filesystem::is_directory(file)) throw Error(file + " is a folder, not a source");
    }
    if (driver::kind_of_input(request.files.at(0)) == driver::InputKind::linker_input) {
        throw Error(request.files[0] + " is not a source: the first file must define the kernel");
    }
    return build;
}

std::string build_kernel(const LaunchRequest& request, const std::vector<BoundTensor>& tensors,
                         driver::BuildRequest build) {
    define_types(tensors, build.compile.flags);
    if (preprocesses_tiling_key(request.files[0])) {
        build.compile.flags.push_back("-DTILING_KEY_VAR=" + std::to_string(request.tiling_key) + "UL");
    }
    return build_entry(build, request.kernel, request.bindings);
}

report::Report launch(const LaunchRequest& request) {
    const driver::BuildRequest build = kernel_build_request(request);
    std::vector<BoundTensor> tensors = open_tensors(request.bindings);
    const std::string library = build_kernel(request, tensors, build);

    driver::Command command{.arguments = request.own_command};
    const auto host = [&] { return act_as_host(library, request, tensors); };
    if (!request.build.gdb) {
        command.arguments = {"the kernel"};
        command.body = host;
        return supervise(command, request.options);
    }
    if (std::getenv(kUnderDebugger) != nullptr) std::exit(host());
    command.arguments.at(0) = driver::installation().executable;
    command.environment = {std::string(kUnderDebugger) + "=1"};
    return debug(command, request.options);
}

}  // namespace ascrig::jobs
