// --stop-on-error, for a process that runs under a debugger.
#pragma once

#include "report/report.h"

namespace ascrig::runtime {

// Prints the finding and stops the calling thread in the debugger, once for the same rule and lines.
// False if no debugger is attached. The script that --gdb loads finds this function by its name.
bool stop_in_debugger(const report::Finding& finding);

}  // namespace ascrig::runtime
