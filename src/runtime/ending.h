// How a process ends: by exit, an error, a crash or a timeout. The first thread to get there decides.
#pragma once

#include <string>
#include <string_view>

#include "machine/machine.h"
#include "runtime/options.h"
#include "support/error.h"

namespace ascrig::runtime {

// Where the reports go, and how many findings are printed. A process forked from this one writes no report.
// Throws Error if a file cannot be made.
void prepare_reports(const Options& options);

// For a process that serves another: from now on no finding is printed, and the last report goes to `take` alone.
void divert_reports(void (*take)(const report::Report& last));

// The machine whose findings decide the verdict. Null until there is one, and in a process forked after that.
void set_judged_machine(machine::Machine* machine);
machine::Machine* judged_machine();

// Prints a finding after the program's own output, unless it has been printed or too many have.
void announce(const report::Finding& finding);
// From now on, findings are printed only as the process ends, when every rank has added its part to them.
void hold_findings();
void print_note(std::string_view message);

// Makes this thread the one that ends the process. If another already is, it never returns.
void claim_ending();
bool is_ending();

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
