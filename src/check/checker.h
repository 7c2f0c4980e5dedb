// The checker: an observer that finds races and memory faults from the order of accesses, not from their outcome.
#pragma once

#include <memory>

namespace ascrig::machine {
class Observer;
}

namespace ascrig::check {

std::shared_ptr<machine::Observer> make_checker();

}  // namespace ascrig::check
