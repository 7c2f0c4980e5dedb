#include "launch.h"

#include <fmt/core.h>

#include <CLI/App.hpp>
#include <algorithm>
#include <memory>

#include "commands.h"
#include "machine/machine.h"
#include "support/encoding.h"
#include "support/files.h"

namespace ascrig::cli {
namespace {

// The kernel would take the letters for its fields.
void refuse_tiling_in_words(const std::string& file) {
    constexpr size_t kTooLongForChance = 16;  // a few floats can happen to look like text
    constexpr uintmax_t kLongest = 1 << 20;
    std::error_code problem;
    if (std::filesystem::file_size(file, problem) > kLongest || problem) return;
    const std::string text = plain_text(read_file(file));
    const auto is_written = [](char letter) {
        return (letter >= ' ' && letter <= '~') || letter == '\n' || letter == '\t';
    };
    const bool is_text = std::ranges::all_of(text, is_written) && std::ranges::any_of(text, driver::is_digit) &&
                         text.find_first_of(" \t\n,;=") != text.npos;
    if (!is_text || (text.size() < kTooLongForChance && !text.ends_with('\n'))) return;
    throw Error(
        fmt::format("--tiling {} is text, not the bytes of a struct: give its fields as STRUCT:field=value,...", file));
}

}  // namespace

void add_kernel_options(CLI::App& command, jobs::LaunchRequest& request) {
    jobs::Bindings& bindings = request.bindings;
    using Text = const std::string&;

    add_repeated(command, "--kernel", "NAME", "Which kernel, if there are several or it is a template: 'add<float,8>'",
                 [&](Text text) { request.kernel = text; });
    add_repeated(command, "--blocks", "N", "How many blocks to launch",
                 [&](Text text) { request.blocks = parse_count("--blocks", text, 1, machine::Machine::kMaxBlocks); });
    add_repeated(command, "--in", "NAME=TENSOR", "An input: x=x.npy, x=x.bin:f16[4,8], or random values, x=f16[4,8]",
                 [&](Text text) { bindings.inputs.push_back(tensor::parse_spec(text)); });
    add_repeated(command, "--out", "NAME=TENSOR", "An output: z=z.npy:f16[4,8]; with --in too, it is updated",
                 [&](Text text) { bindings.outputs.push_back(tensor::parse_spec(text)); });
    add_repeated(command, "--arg", "NAME=VALUE", "A scalar, n=1024, or a field of a struct, shape.dims=[4,8]",
                 [&](Text text) { bindings.add_argument(text); });
    add_repeated(command, "--tiling", "DATA", "STRUCT:field=value,... or a file of the struct's bytes", [&](Text text) {
        if (bindings.tiling.given) throw Error("--tiling is given twice: separate its fields with commas");
        bindings.set_tiling(text);
        refuse_tiling_in_words(bindings.tiling.file);
    });
    add_repeated(command, "--tiling-key", "KEY", "What TILING_KEY_IS compares with; by default 0",
                 [&](Text text) { request.tiling_key = parse_count("--tiling-key", text); });
    add_repeated(command, "--workspace", "BYTES", "The size of the kernel's own workspace; by default 0",
                 [&](Text text) { bindings.workspace_bytes = parse_count("--workspace", text); });
}

void add_launch(CLI::App& app, Invocation& invocation) {
    CLI::App& command = *app.add_subcommand("launch", "Run a bare kernel on tensors, with no host program");
    const auto owner = std::make_shared<jobs::LaunchRequest>();
    command.add_option("FILE", owner->files, "The kernel's source, then any others that it needs")->required();
    add_kernel_options(command, *owner);
    command.get_option("--blocks")->required();
    add_build_options(command, owner->build);
    runtime::add_options(command, invocation.options);

    command.callback([&invocation, owner] {
        if (!invocation.program_arguments.empty()) throw Error("a kernel takes its arguments from --arg, not after --");
        owner->options = invocation.options;
        owner->own_command = invocation.command_line;
        invocation.job = [owner] { return jobs::launch(*owner); };
    });
}

}  // namespace ascrig::cli
