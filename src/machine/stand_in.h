// GM that stands in for a direct path between two cores.
#pragma once

#include <cstdint>

namespace ascrig::machine {

// The TensorRef::position of such GM. The device need not touch it.
inline constexpr uint8_t kStandInPosition = UINT8_MAX;

}  // namespace ascrig::machine
