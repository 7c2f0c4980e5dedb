#include <CLI/App.hpp>
#include <memory>

#include "commands.h"
#include "jobs/operator.h"

namespace ascrig::cli {

void add_op(CLI::App& app, Invocation& invocation) {
    CLI::App& command = *app.add_subcommand("op", "Run a built-in operator on tensors, with NumPy's broadcasting");
    const auto owner = std::make_shared<jobs::OperatorRequest>();
    jobs::OperatorRequest& request = *owner;
    using Text = const std::string&;

    command.add_option("NAME", request.name, jobs::operator_names())->required();
    add_repeated(command, "--in", "NAME=TENSOR", "x or y: x=x.npy, x=x.bin:f16[4,8], or random values, x=f16[4,8]",
                 [&](Text text) { request.inputs.push_back(tensor::parse_spec(text)); });
    add_repeated(command, "--out", "z=FILE", "Where the result goes; without it, a summary is printed",
                 [&](Text text) { request.outputs.push_back(tensor::parse_spec(text)); });
    add_repeated(command, "--path", "PATH", "auto, or force one of onedim, nddma, datacopypad and ub",
                 [&](Text text) { request.path = text; });
    command.add_flag_callback(
        "--explain", [&] { request.explain = true; }, "Say which path and tiling were chosen, and why");
    runtime::add_options(command, invocation.options);

    command.callback([&invocation, owner] {
        if (!invocation.program_arguments.empty()) throw Error("an operator takes no arguments after --");
        owner->options = invocation.options;
        invocation.options.clear_report_paths();  // the operator's session writes them
        invocation.job = [owner]() -> report::Report { jobs::run_operator(*owner); };
    });
}

}  // namespace ascrig::cli
