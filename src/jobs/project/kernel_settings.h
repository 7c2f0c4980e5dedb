// Which file is an operator's kernel and how it is compiled, from what its project's build files say.
#pragma once

#include "jobs/project/layout.h"
#include "project/kernel_order.h"
#include "project/registry.h"

namespace ascrig::jobs {

struct KernelSettings {
    project::KernelSource source;
    std::string auto_sync_origin = "the default";
};

// Adds the vendor compiler's options. Those that only its device compiler knows are dropped, and so are warnings.
void add_kernel_options(const driver::Words& options, const std::string& origin, KernelSettings& settings);

// Throws Error if there is no kernel file.
KernelSettings kernel_settings(const Layout& layout, const project::Definition& definition, const chip::Chip& chip);

}  // namespace ascrig::jobs
