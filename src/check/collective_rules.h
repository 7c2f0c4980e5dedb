// What can be told of a collective, or a Wait, from the writes that it follows. Its races are in gm_races.cpp.
#pragma once

#include "check/access.h"
#include "check/pipe_order.h"
#include "machine/observer.h"

namespace ascrig::check {

// For a read of GM by an instruction of the collective family.
void check_collective_read(machine::ObservedCore& core, const PipeOrder& order, const Instruction& instruction,
                           const Access& access);

}  // namespace ascrig::check
