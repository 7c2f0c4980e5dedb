// Finds the package that has an operator, in the vendor's order, and warns of copies that are stale or nested.
#pragma once

#include "project/plan.h"

namespace ascrig::project {

// `caller` is an address in the library that asks: if no other package has the operator, that library's own is used.
// Any thread may call it. Throws Refusal.
std::shared_ptr<const Operator> find_operator(const std::string& type, const void* caller);

}  // namespace ascrig::project
