// Names with which an operator builds cleanly, and then does not run on a device.
#pragma once

#include <string>

#include "jobs/project/layout.h"

namespace ascrig::jobs {

// Each is empty if there is nothing to say.
std::string shadow_warning(const std::string& type);
std::string folder_warning(const Layout& layout, const std::string& type);

}  // namespace ascrig::jobs
