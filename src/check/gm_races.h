// Turns the conflicts on an allocation into findings: races between cores, between streams and with the host.
#pragma once

#include <vector>

#include "check/allocation_log.h"
#include "machine/findings.h"

namespace ascrig::check {

// The result does not depend on the order of `conflicts`, which is that of the schedule.
void report_conflicts(AllocationLog& allocation, std::vector<Conflict> conflicts,
                      std::vector<machine::Occurrence>& found);

}  // namespace ascrig::check
