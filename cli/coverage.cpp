#include "jobs/coverage.h"

#include <CLI/App.hpp>
#include <cstdio>
#include <memory>

#include "commands.h"

namespace ascrig::cli {

void add_coverage(CLI::App& app, Invocation& invocation) {
    struct Request {
        Words files;
        jobs::BuildOptions build;
        bool as_markdown = false;
    };
    CLI::App& command =
        *app.add_subcommand("coverage", "List the APIs that are modelled, or what sources need beyond them");
    const auto request = std::make_shared<Request>();
    CLI::Option* const files = command.add_option("FILE", request->files, "Sources or headers; they need not compile");
    command.add_flag("--markdown", request->as_markdown, "Print the list as a page of Markdown")->excludes(files);
    add_build_options(command, request->build);
    runtime::add_options(command, invocation.options);
    // Nothing is built or run.
    for (const char* name :
         {"-O", "-L", "-l", "-g", "--gdb", "--timeout", "--threads", "--no-check", "--cce-auto-sync", "--suppressions",
          "--stop-on-error", "--max-printed", "--profile", "--trace", "--html", "--shares", "--chip-file"}) {
        command.remove_option(command.get_option(name));
    }
    command.callback([&invocation, request] {
        invocation.options.clear_profile();
        invocation.job = [request, options = invocation.options] {
            if (!request->files.empty()) return jobs::check_coverage(request->files, request->build, options);
            const std::string chip = options.chip.empty() ? request->build.npu_arch : options.chip;
            std::fputs((request->as_markdown ? jobs::coverage_page() : jobs::coverage_listing(chip)).c_str(), stdout);
            return report::Report{};
        };
    });
}

}  // namespace ascrig::cli
