// The process's one machine. From its first use, or from declare_architecture, the session watches the process:
// however that ends, the findings are printed, the report is written and the exit code tells the verdict.
#pragma once

#include <memory>

#include "chip/chip.h"
#include "machine/machine.h"
#include "runtime/options.h"
#include "support/error.h"

namespace ascrig::runtime {

// What --chip names, or else the default of the architecture that the program was compiled for.
const chip::Chip& session_chip();

// From ASCRIG_OPTIONS, as it was when the session began.
const Options& session_options();

// Made on first use, from ASCRIG_OPTIONS, and never destroyed.
machine::Machine& session_machine();

// The default stream of the calling thread's ACL context; for a thread that has none, one on device 0.
std::shared_ptr<machine::Stream> default_stream();

// Prints the error and ends the process with its verdict, unless the findings so far call for another.
[[noreturn]] void end_session(const Error& error);
[[noreturn]] void end_session(const Error& error, std::chrono::milliseconds pause_before_exit);

}  // namespace ascrig::runtime
