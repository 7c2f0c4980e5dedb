// The commands of `ascrig`, one to a file.
#pragma once

#include "jobs/job.h"
#include "runtime/options.h"

namespace ascrig::cli {

using jobs::Words;

// What the parsing of a command line fills in.
struct Invocation {
    Words command_line;
    Words program_arguments;   // those after "--"
    runtime::Options options;  // starts as ASCRIG_OPTIONS has them
    jobs::Job job;             // the chosen command's callback sets it
};

void add_run(CLI::App& app, Invocation& invocation);
void add_launch(CLI::App& app, Invocation& invocation);
void add_op(CLI::App& app, Invocation& invocation);
void add_fuse(CLI::App& app, Invocation& invocation);
void add_judge(CLI::App& app, Invocation& invocation);
void add_sweep(CLI::App& app, Invocation& invocation);
void add_cost(CLI::App& app, Invocation& invocation);
void add_compare(CLI::App& app, Invocation& invocation);
void add_coverage(CLI::App& app, Invocation& invocation);
void add_new(CLI::App& app, Invocation& invocation);
void add_clangd(CLI::App& app, Invocation& invocation);
void add_completion(CLI::App& app, Invocation& invocation);

// -D, -I, -O, --npu-arch, --gdb and the like.
void add_build_options(CLI::App& command, jobs::BuildOptions& build);

// An option that takes one value, and may be given again. `take` may throw Error.
void add_repeated(CLI::App& command, const std::string& name, const std::string& value, const std::string& help,
                  const std::function<void(const std::string&)>& take);

// Throws Error unless the text is a number in this range.
uint64_t parse_count(const char* option, const std::string& text, uint64_t least = 0, uint64_t most = UINT64_MAX);

void print_chips();
void print_environment();

}  // namespace ascrig::cli
