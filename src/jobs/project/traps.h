// Names with which an operator builds cleanly, and then does not run on a device.
#pragma once

#include <string>

#include "jobs/project/layout.h"

namespace ascrig::jobs {

// A project that builds a package of its own, and not a part of the tree that the built-in operators come from.
bool is_custom_package(const Layout& layout);

// Each is empty if there is nothing to say.
std::string shadow_warning(const std::string& type);
std::string folder_warning(const Layout& layout, const std::string& type);

}  // namespace ascrig::jobs
