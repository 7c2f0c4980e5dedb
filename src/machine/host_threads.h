// Tells ascrig's own threads from the host program's.
#pragma once

namespace ascrig::machine {

void mark_as_own_thread();

// Whether each thread of the host program sleeps, with no time limit, until another wakes it. False if /proc cannot
// say.
bool host_threads_are_blocked();

}  // namespace ascrig::machine
