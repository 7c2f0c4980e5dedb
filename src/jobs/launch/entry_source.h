// Writes the C++ that describes a kernel to `ascrig launch`: see include/ascrig/kernel_entry.h.
#pragma once

#include <string>

#include "driver/build.h"
#include "jobs/launch/bindings.h"

namespace ascrig::jobs {

// Builds a library that exports the entry, and returns its path. `kernel` is the value of --kernel, and may be empty.
std::string build_entry(driver::BuildRequest build, const std::string& kernel, const Bindings& bindings);

// The names of the kernel's parameters. The source is only preprocessed.
driver::Words parameter_names(driver::BuildRequest build, const std::string& kernel);

// DTYPE_<NAME> and its kin, as an operator project's build defines them.
driver::Words type_macros(const std::string& parameter, ElementType element);

}  // namespace ascrig::jobs
