#include "jobs/run.h"

#include <fmt/core.h>

#include <algorithm>

#include "driver/build_error.h"
#include "jobs/launch/advice.h"
#include "jobs/supervise.h"

namespace ascrig::jobs {
namespace {

namespace fs = std::filesystem;
using driver::InputKind;

std::string built_program(const std::string& file, const RunRequest& request) {
    if (fs::is_directory(file)) {
        throw Error(file + " is a folder: name its sources, or build it with CMake after `eval \"$(ascrig env)\"`");
    }
    if (request.files.size() > 1 || !driver::find_program(fs::absolute(file))) {
        throw Error(file + " is not a source (.asc, .cpp), an object, a library, or on its own an executable program");
    }
    if (!request.build.compiler_flags.empty() || !request.build.linker_flags.empty()) {
        throw Error(file + " is already built, so options for the compiler can have no effect on it");
    }
    return driver::contains(file, "/") ? file : "./" + file;
}

// A bare kernel usually fails to compile before it can fail to link, for want of DTYPE_X or a tiling struct.
void refuse_bare_kernels(const driver::BuildRequest& build, const RunRequest& request, const std::string& messages) {
    const bool linker_missed_main = driver::contains(messages, "`main'") || driver::contains(messages, "symbol: main");
    if (!linker_missed_main && !build.link_flags.empty()) return;  // a library may have it
    const driver::Toolchain toolchain;
    std::string advice;
    for (const std::string& file : build.inputs) {
        const InputKind kind = driver::kind_of_input(file);
        if (kind != InputKind::ascend_c && kind != InputKind::cpp) return;
        const std::string preprocessed = toolchain.preprocess({file}, build.compile);
        const driver::Tokens tokens(preprocessed);
        const driver::Outline outline = driver::outline_of(tokens);
        if (outline.has_main) return;
        advice += launch_commands(file, tokens, outline, request.build, request.options);
    }
    if (advice.empty() && !linker_missed_main) return;
    const std::string problem = "there is no main function in " + driver::join(build.inputs, ", ");
    throw Error(advice.empty() ? problem : problem + ". To run a kernel on its own, fill in:" + advice);
}

}  // namespace

std::string program_for(const RunRequest& request) {
    const driver::BuildRequest build = build_request(request.files, request.build, request.options);
    for (const std::string& file : request.files) {
        if (driver::kind_of_input(file) == InputKind::unknown) return built_program(file, request);
    }
    try {
        return driver::build(build);
    } catch (const driver::CompileError& error) {
        refuse_bare_kernels(build, request, error.what());
        throw;
    }
}

runtime::Options options_for(const RunRequest& request) {
    runtime::Options options = request.options;
    if (options.chip.empty() && !request.build.npu_arch.empty()) {
        options.chip = build_request({}, request.build, options).compile.architecture->family;
    }
    return options;
}

report::Report run(const RunRequest& request) {
    driver::Command command{.arguments = {program_for(request)}};
    driver::append(command.arguments, request.arguments);
    const runtime::Options options = options_for(request);
    return request.build.gdb ? debug(command, options) : supervise(command, options);
}

}  // namespace ascrig::jobs
