#include "jobs/run.h"

#include <CLI/App.hpp>
#include <memory>

#include "commands.h"

namespace ascrig::cli {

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
