// From a launch's times to the profile that users see.
#pragma once

#include <vector>

#include "machine/observer.h"
#include "report/profile.h"
#include "timing/launch_trace.h"
#include "timing/replay.h"

namespace ascrig::timing {

// Its lines are still call sites, since finding their source takes time.
struct RawProfile {
    report::KernelProfile profile;
    std::vector<SiteId> sites;  // one for each line
};

RawProfile profile_of(const LaunchTrace& launch, Times times, const chip::Chip& chip, const chip::Rates& rates);

// Lines that read alike become one, and the costliest come first.
report::KernelProfile with_source_lines(RawProfile raw);

}  // namespace ascrig::timing
