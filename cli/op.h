// What `ascrig op` and `ascrig sweep` share of their command lines.
#pragma once

#include "commands.h"
#include "jobs/operator.h"

namespace ascrig::cli {

// NAME, --path, --project, and the options of a project and of its build.
void add_operator_options(CLI::App& command, jobs::OperatorRequest& request);

// Throws Error for one of them that this kind of operator has no use for.
void check_operator_options(const CLI::App& command, const jobs::OperatorRequest& request);

}  // namespace ascrig::cli
