#include "jobs/scaffold/new.h"

#include <CLI/App.hpp>
#include <memory>

#include "commands.h"

namespace ascrig::cli {

void add_new(CLI::App& app, Invocation& invocation) {
    CLI::App& command = *app.add_subcommand("new", "Write an operator project in the vendor's layout, with a test");
    const auto request = std::make_shared<jobs::NewRequest>();
    command.add_option("NAME", request->path, "The operator and its folder, as my_op or ops/my_op")->required();
    command.add_option("--from", request->from, "What to start from: " + jobs::template_names())->capture_default_str();
    command.callback([&invocation, request] {
        invocation.options.clear_report_paths();
        invocation.job = [request] {
            jobs::write_new_project(*request);
            return report::Report{};
        };
    });
}

}  // namespace ascrig::cli
