#pragma once

#include <cstdint>

constexpr uint32_t kRampBlockLength = 256;

// Queues a kernel that writes 0, 1, 2... to the `blocks * kRampBlockLength` floats of device memory at `output`.
void launch_ramp(uint32_t blocks, void* stream, void* output);
