#include "jobs/fuse/fuse.h"

#include <CLI/App.hpp>
#include <memory>

#include "commands.h"

namespace ascrig::cli {

void add_fuse(CLI::App& app, Invocation& invocation) {
    CLI::App& command = *app.add_subcommand("fuse", "Compile a NumPy expression to one Ascend C kernel, and run it");
    const auto owner = std::make_shared<jobs::FuseRequest>();
    jobs::FuseRequest& request = *owner;
    using Text = const std::string&;

    command.add_option("EXPRESSION", request.expression, "Assignments, as in 'z = tanh(x + b) * s', or a file of them")
        ->required();
    add_repeated(command, "--in", "NAME=TENSOR", "An input: x=x.npy, x=x.bin:f16[4,8], or random values, x=f16[S,8]",
                 [&](Text text) { request.inputs.push_back(text); });
    add_repeated(command, "--out", "NAME=FILE", "Where an output goes; without it, a summary is printed",
                 [&](Text text) { request.outputs.push_back(text); });
    add_repeated(command, "--size", "NAME=N", "The value of a named size for this run: S=7",
                 [&](Text text) { request.sizes.push_back(text); });
    add_repeated(command, "--emit", "DIR", "Write the kernel as an operator project, with a test", [&](Text text) {
        if (text.empty()) throw Error("--emit needs a folder");
        request.emit = text;
    });
    command.add_flag_callback(
        "--explain", [&] { request.explain = true; },
        "Print the graph, its loops, and the candidates with their costs");
    add_repeated(command, "--model", "NAME",
                 "Plan with an NDDMA model: mechanism, or the vendor's base, later or legacy",
                 [&](Text text) { request.model = text; });
    add_repeated(command, "--path", "PATH", "auto, or force one of onedim, nddma, datacopypad and ub",
                 [&](Text text) { request.path = text; });
    command.add_flag_callback(
        "--unfused", [&] { request.unfused = true; }, "For comparison, launch a kernel for each operator");
    add_repeated(command, "--grid", "N", "Also run up to N other plans under the timing model, and list them",
                 [&](Text text) { request.grid = parse_count("--grid", text, 1, 500); });
    add_repeated(command, "--bench", "N", "Also time the planning, and N more runs on this host",
                 [&](Text text) { request.bench = parse_count("--bench", text, 1, 100000); });
    runtime::add_options(command, invocation.options);

    command.callback([&invocation, owner] {
        if (!invocation.program_arguments.empty()) throw Error("an expression takes no arguments after --");
        if (owner->unfused && (!owner->emit.empty() || owner->grid > 0))
            throw Error("--unfused goes with neither --emit nor --grid");
        if (owner->grid > 0 && !owner->emit.empty())
            throw Error("--grid compiles every schedule, and so does not go with --emit");
        owner->options = invocation.options;
        invocation.options.clear_report_paths();  // the job's session writes them
        invocation.job = [owner]() -> report::Report { jobs::run_fuse(*owner); };
    });
}

}  // namespace ascrig::cli
