// Turns return addresses into the user's source lines, from the program's debug information.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "report/report.h"

namespace ascrig::machine {

// Inlined calls count as frames. The caller keeps threads apart.
std::vector<report::SourceLine> user_lines(std::span<const uintptr_t> return_addresses);

}  // namespace ascrig::machine
