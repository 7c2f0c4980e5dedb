// The compile_commands.json with which clangd reads Ascend C.
#pragma once

#include <string>

#include "driver/toolchain.h"

namespace ascrig::jobs {

// An input is a source, or a build folder that has a database of CMake's. `options` are those of the sources, and its
// flags go to the build's kernels too. What `path` says of other files stays. Returns how many it then lists.
size_t update_compile_database(const std::string& path, const driver::Words& inputs,
                               const driver::CompileOptions& options);

}  // namespace ascrig::jobs
