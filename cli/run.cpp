#include "jobs/run.h"

#include <CLI/App.hpp>
#include <memory>

#include "commands.h"

namespace ascrig::cli {

void add_repeated(CLI::App& command, const std::string& name, const std::string& value, const std::string& help,
                  const std::function<void(const std::string&)>& take) {
    const auto take_each = [take](const CLI::results_t& given) {
        for (const std::string& text : given) take(text);
        return true;
    };
    command.add_option(name, CLI::callback_t(take_each), help)->type_name(value)->take_all();
}

void add_build_options(CLI::App& command, jobs::BuildOptions& build) {
    const auto pass_on = [&](const std::string& name, const char* value, const char* help, Words& flags,
                             const std::string& flag) {
        add_repeated(command, name, value, help,
                     [&flags, flag](const std::string& text) { flags.push_back(flag + text); });
    };
    pass_on("-D", "NAME[=VALUE]", "Define a macro", build.compiler_flags, "-D");
    pass_on("-U", "NAME", "Undefine a macro", build.compiler_flags, "-U");
    pass_on("-I", "FOLDER", "Look for headers here", build.compiler_flags, "-I");
    pass_on("-O", "LEVEL", "Optimise this much; by default 2", build.compiler_flags, "-O");
    pass_on("--std", "STANDARD", "By default c++17", build.compiler_flags, "-std=");
    pass_on("--include", "HEADER", "Include this before each source", build.compiler_flags, "-include");
    pass_on("-X", "FLAG", "Any other flag for the compiler, as in -X-Wall", build.compiler_flags, "");
    pass_on("-L", "FOLDER", "Look for libraries here", build.linker_flags, "-L");
    pass_on("-l", "NAME", "Link this library", build.linker_flags, "-l");
    add_repeated(command, "--npu-arch", "ARCH", "dav-2201 or dav-3510; by default that of --chip",
                 [&](const std::string& text) { build.npu_arch = text; });
    command.add_flag_callback(
        "-g", [&] { build.compiler_flags.emplace_back("-g"); }, "Keep variables too in the debug information");
    command.add_flag_callback(
        "--gdb", [&] { build.gdb = true; }, "Build without optimisation, and run under gdb");
}

void add_run(CLI::App& app, Invocation& invocation) {
    CLI::App& command = *app.add_subcommand("run", "Build sources and run them, or run a built program");
    const auto request = std::make_shared<jobs::RunRequest>();
    command.add_option("FILE", request->files, "Sources (.asc, .cpp), objects and libraries; or one program")
        ->required();
    add_build_options(command, request->build);
    runtime::add_options(command, invocation.options);
    command.footer("What follows -- goes to the program.");
    command.callback([&invocation, request] {
        request->arguments = invocation.program_arguments;
        request->options = invocation.options;
        invocation.job = [request] { return jobs::run(*request); };
    });
}

}  // namespace ascrig::cli
