// Runs a built program and reaches a verdict, whatever the program does.
#pragma once

#include "driver/process.h"
#include "report/report.h"
#include "runtime/options.h"

namespace ascrig::jobs {

// The program, and any that it starts, print their own findings; the result holds them all.
// The reports that `options` name are not written: that is for `conclude`.
// If the command's output is `captured`, its stderr is printed only when it goes wrong.
report::Report supervise(driver::Command command, runtime::Options options, driver::Completion* captured = nullptr);

// Set for a command that runs itself again under the debugger.
inline constexpr const char* kUnderDebugger = "ASCRIG_UNDER_GDB";

// Hands the terminal to gdb, with the program loaded.
report::Report debug(driver::Command command, runtime::Options options);

}  // namespace ascrig::jobs
