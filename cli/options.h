// What several commands' options share.
#pragma once

#include "jobs/job.h"
#include "runtime/options.h"

namespace ascrig::cli {

// -D, -I, -O, --npu-arch, --gdb and the like.
void add_build_options(CLI::App& command, jobs::BuildOptions& build);

// An option that takes one value, and may be given again. `take` may throw Error.
void add_repeated(CLI::App& command, const std::string& name, const std::string& value, const std::string& help,
                  const std::function<void(const std::string&)>& take);

// Throws Error unless the text is a number in this range.
uint64_t parse_count(const char* option, const std::string& text, uint64_t least = 0, uint64_t most = UINT64_MAX);

// Throws Error unless the text is a finite number of 0 or more. The message offers `example`.
double parse_real(const char* option, const std::string& text, const char* example);

}  // namespace ascrig::cli
