#include "op.h"

#include <CLI/App.hpp>
#include <memory>

#include "jobs/fused.h"
#include "jobs/project/run.h"
#include "machine/machine.h"

namespace ascrig::cli {
namespace {

constexpr const char* kProjectGroup = "With --project (--ranks and --attr also for the fused operators)";

void add_project_options(CLI::App& command, jobs::OperatorRequest& request) {
    using Text = const std::string&;
    const size_t earlier = command.get_options().size();
    add_repeated(command, "--project", "DIR", "The folder of the operator's op_host and op_kernel", [&](Text text) {
        if (text.empty()) throw Error("--project needs a folder");
        request.project = text;
    });
    add_repeated(command, "--attr", "NAME=VALUE", "An attribute: axis=1, mode=sum, dims=[0,2]",
                 [&](Text text) { request.attributes.push_back(jobs::parse_named_text("--attr", text)); });
    add_repeated(command, "--value", "NAME=VALUE", "A small input, written out: alpha=0.5, axes=[0,2]",
                 [&](Text text) { request.values.push_back(jobs::parse_named_text("--value", text)); });
    add_repeated(command, "--format", "NAME=FORMAT", "A tensor's format: w=NZ, or with its plain shape, w=NZ[30,64]",
                 [&](Text text) { request.formats.push_back(jobs::parse_named_text("--format", text)); });
    add_repeated(command, "--ranks", "N", "Run on this many devices, which form the operator's group",
                 [&](Text text) { request.ranks = parse_count("--ranks", text, 1, machine::Machine::kDeviceCount); });
    command.add_flag_callback(
        "--house-rules", [&] { request.house_rules = true; },
        "Also warn of SHMEM, Hcomm, window copies, Blaze and quantisation");
    add_build_options(command, request.build);
    const std::vector<CLI::Option*> options = command.get_options();
    for (size_t at = earlier; at < options.size(); ++at) options[at]->group(kProjectGroup);
}

}  // namespace

void add_operator_options(CLI::App& command, jobs::OperatorRequest& request) {
    command.add_option("NAME", request.name, jobs::operator_names() + "; or an operator of --project")->required();
    add_repeated(command, "--path", "PATH", "auto, or force one of onedim, nddma, datacopypad and ub",
                 [&](const std::string& text) { request.path = text; });
    add_project_options(command, request);
}

void check_operator_options(const CLI::App& command, const jobs::OperatorRequest& request) {
    const bool is_fused = jobs::is_fused_operator(request.name);
    if (command.count("--path") != 0 && (is_fused || !request.project.empty())) {
        throw Error("--path is for the built-in operators that broadcast");
    }
    if (!request.project.empty()) return;
    for (const CLI::Option* option : command.get_options()) {
        const bool serves_fused = driver::is_one_of(option->get_name(), {"--ranks", "--attr"});
        if (option->get_group() != kProjectGroup || option->count() == 0 || (is_fused && serves_fused)) continue;
        const std::string fused =
            driver::join({std::begin(jobs::kFusedOperators), std::end(jobs::kFusedOperators)}, ", ");
        throw Error(option->get_name() + " needs --project" +
                    (serves_fused ? ", or one of the operators " + fused : ""));
    }
}

void add_op(CLI::App& app, Invocation& invocation) {
    CLI::App& command = *app.add_subcommand("op", "Run a built-in operator, or an operator project, on tensors");
    const auto owner = std::make_shared<jobs::OperatorRequest>();
    jobs::OperatorRequest& request = *owner;
    using Text = const std::string&;

    add_repeated(command, "--in", "NAME=TENSOR", "An input: x=x.npy, x=x.bin:f16[4,8], or random values, x=f16[4,8]",
                 [&](Text text) { request.inputs.push_back(tensor::parse_spec(text)); });
    add_repeated(command, "--out", "NAME=FILE", "Where an output goes; without it, a summary is printed",
                 [&](Text text) { request.outputs.push_back(tensor::parse_spec(text)); });
    command.add_flag_callback(
        "--explain", [&] { request.explain = true; }, "Say which path and tiling were chosen, and why");
    add_operator_options(command, request);
    runtime::add_options(command, invocation.options);

    command.callback([&invocation, &command, owner] {
        if (!invocation.program_arguments.empty()) throw Error("an operator takes no arguments after --");
        check_operator_options(command, *owner);
        owner->options = invocation.options;
        invocation.options.clear_report_paths();  // the operator's session writes them
        owner->own_command = invocation.command_line;
        invocation.job = [owner]() -> report::Report {
            if (!owner->project.empty()) jobs::run_project(*owner);
            if (jobs::is_fused_operator(owner->name)) jobs::run_fused_operator(*owner);
            jobs::run_operator(*owner);
        };
    });
}

}  // namespace ascrig::cli
