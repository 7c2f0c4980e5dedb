// The commands of `ascrig`, one to a file.
#pragma once

#include "jobs/job.h"
#include "options.h"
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

void print_chips();
void print_environment();

}  // namespace ascrig::cli
