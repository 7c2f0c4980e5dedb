// Numbers from the command line, in the types that a kernel declares.
#pragma once

#include <cstddef>
#include <string>

#include "ascrig/kernel_entry.h"
#include "jobs/launch/bindings.h"

namespace ascrig::jobs {

// The items of "[1, 2]", or the one of "5".
driver::Words items_of(const std::string& value);

// Sets a field of `object`. A list may be shorter than its array. Throws Error if a number does not fit.
void store(const Assignment& assignment, const entry::Field& field, std::byte* object);

// The C++ type for a field that no struct declares: unsigned if that holds the value, else int, long or float.
std::string type_holding(const std::string& value);

}  // namespace ascrig::jobs
