// Listens to one core, and leaves its trace with the launch.
#pragma once

#include <memory>

#include "chip/nddma.h"
#include "chip/rates.h"
#include "machine/observer.h"
#include "timing/launch_trace.h"

namespace ascrig::timing {

std::unique_ptr<machine::CoreObserver> make_recorder(machine::ObservedCore& core, LaunchTrace& launch,
                                                     const chip::Rates& rates, const chip::NddmaRates& nddma);

}  // namespace ascrig::timing
