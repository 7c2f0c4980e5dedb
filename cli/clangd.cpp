#include <fmt/core.h>

#include <CLI/App.hpp>
#include <memory>

#include "commands.h"
#include "jobs/compile_database.h"

namespace ascrig::cli {

void add_clangd(CLI::App& app, Invocation& invocation) {
    struct Request {
        Words inputs;
        jobs::BuildOptions build;
        std::string output = "compile_commands.json";
    };
    CLI::App& command =
        *app.add_subcommand("clangd", "Write the compile_commands.json with which clangd reads kernels");
    const auto request = std::make_shared<Request>();
    command.add_option("FILE", request->inputs, "Sources, or the build folder of a CMake project")->required();
    add_repeated(command, "--output", "FILE", "What to write or update; by default compile_commands.json",
                 [request](const std::string& text) { request->output = text; });
    add_repeated(command, "--chip", "NAME", "As for `ascrig run`",
                 [request](const std::string& text) { request->build.npu_arch = text; });
    add_build_options(command, request->build);
    for (const char* name : {"-O", "-L", "-l", "-g", "--gdb"}) command.remove_option(command.get_option(name));
    command.callback([&invocation, request] {
        invocation.options.clear_report_paths();
        invocation.job = [request] {
            const driver::BuildRequest build = jobs::build_request(request->inputs, request->build, {});
            const size_t count = jobs::update_compile_database(request->output, build.inputs, build.compile);
            fmt::print(stderr, "ascrig: {} has the commands of {} source{}\n", request->output, count,
                       count == 1 ? "" : "s");
            return report::Report{};
        };
    });
}

}  // namespace ascrig::cli
