// Takes one case to its verdict.
#pragma once

#include <functional>

#include "jobs/judge/results.h"

namespace ascrig::jobs::judge {

// For a process that has no other children. `check` is as for `confine`. What it throws is no fault of the case's.
Record try_case(const Case& one, Trial trial, const std::function<void()>& check);

}  // namespace ascrig::jobs::judge
