// Builds an operator's definition, tiling and inference into a library.
#pragma once

#include "driver/build.h"
#include "jobs/project/layout.h"

namespace ascrig::jobs {

// Through the cache. Throws as driver::build does.
std::string build_host_library(const driver::Words& sources, const driver::Words& flags,
                               const driver::Words& link_flags = {});

// Finds the sources too. `wanted` has the user's flags. Inference that does not compile is left out, with a note.
std::string build_host_library(const Layout& layout, const chip::Chip& chip, const driver::BuildRequest& wanted);

}  // namespace ascrig::jobs
