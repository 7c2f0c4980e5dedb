// One discrete-event loop over the traces of a launch. The same traces always give the same times.
#pragma once

#include <vector>

#include "chip/rates.h"
#include "report/profile.h"
#include "timing/launch_trace.h"

namespace ascrig::timing {

struct Times {
    double task_us = 0;
    std::vector<report::CoreUse> cores;
    std::vector<CoreKind> kinds;  // of those
    std::vector<double> line_us;  // as LaunchTrace::lines, which the timeline's slices also name
    double hbm_bytes = 0;
    double communication_us = 0;
    double hidden_us = 0;
    bool has_skipped_wait = false;  // for a block that had no core yet
    std::vector<report::Track> timeline;
};

Times replay(const LaunchTrace& launch, const chip::Chip& chip, const chip::Rates& rates, bool wants_timeline);

}  // namespace ascrig::timing
