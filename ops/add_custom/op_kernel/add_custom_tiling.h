#pragma once

#include <cstdint>

// The elements are cut into tiles, which the cores take in turn.
struct AddCustomTilingData {
    uint64_t count;
    uint32_t tile_size;
};
