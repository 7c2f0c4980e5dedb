// Watches one core, and hands each of its events to the families of rules.
#pragma once

#include <memory>

#include "check/shared_state.h"
#include "machine/observer.h"

namespace ascrig::check {

std::unique_ptr<machine::CoreObserver> make_core_checker(machine::ObservedCore& core, SharedState& shared);

}  // namespace ascrig::check
