// How a process ends: by exit, an error, a crash or a timeout. The first thread to get there decides.
#pragma once

#include <string>

#include "machine/machine.h"
#include "support/error.h"

namespace ascrig::runtime {

// Where the report goes. A process forked from this one writes none. Throws Error if the file cannot be made.
void set_report_path(std::string path);

// The machine whose findings decide the verdict. Null until there is one, and in a process forked after that.
void set_judged_machine(machine::Machine* machine);
machine::Machine* judged_machine();

// Prints a finding after the program's own output, unless it has been printed.
void announce(const report::Finding& finding);

// Makes this thread the one that ends the process. If another already is, it never returns.
void claim_ending();

// For an ending that may find locks held or the heap broken. If it hangs, or crashes and calls give_up, the process
// prints `cause` and ends with `verdict` and a bare report. Both are safe in a signal handler.
void guard_ending(Verdict verdict, const char* cause);
[[noreturn]] void give_up();

// Must come before conclude, on a thread that can take the streams' locks.
void flush_program_output();

// Prints what is left to print, writes the report and returns the verdict: `otherwise`, unless the findings outrank it.
// `message` is the cause of `otherwise`, if the user has not been told it.
Verdict conclude(Verdict otherwise, const std::string& message = {});

}  // namespace ascrig::runtime
