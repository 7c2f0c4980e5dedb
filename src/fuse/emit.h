// The parts of the emitted source.
#pragma once

#include "fuse/compiler.h"

namespace ascrig::fuse {

// The function run_nest<nest>_schedule<schedule>.
std::string nest_text(const Compiled& compiled, size_t nest, size_t schedule);

// The struct of the tiling data, and the host's function that fills it.
std::string tiling_text(const Compiled& compiled, const OperatorName& name);
std::string plan_text(const Compiled& compiled, const OperatorName& name);

// Each reduction across cores has a part of the workspace to itself. This is where that of a nest's `total` starts.
uint64_t exchange_offset(const Compiled& compiled, size_t nest, size_t total = 0);

// A Python script that compares the project's results with NumPy's.
std::string test_text(const Compiled& compiled, const OperatorName& name, const Names& statements);

}  // namespace ascrig::fuse
