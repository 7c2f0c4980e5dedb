// The observer that models time. Cores record what they do, and a launch is replayed when it has ended.
#pragma once

#include <cstdint>
#include <memory>

#include "chip/nddma.h"
#include "chip/rates.h"
#include "machine/observer.h"

namespace ascrig::timing {

struct Settings {
    chip::Rates rates;
    chip::NddmaRates nddma{};
    bool wants_timeline = false;
    bool wants_shares = false;
    uint64_t trace_memory_bytes = uint64_t{64} << 20;  // for each launch
};

// It fills in each launch's times, and Report::profile.
std::shared_ptr<machine::Observer> make_timer(const chip::Chip& chip, const Settings& settings);

}  // namespace ascrig::timing
