#pragma once

#include <cstdint>

// A tile is a run of elements, or of whole rows if y is one row of x.
struct FaultyAddTilingData {
    uint64_t count;
    uint32_t row;       // 0 if y has x's shape
    uint32_t capacity;  // of a buffer, in bytes
    uint32_t tile;
    uint32_t tail;  // the elements of the last tile
    uint32_t tiles_per_core;
    uint32_t tiles_on_last_core;
    uint32_t core_stride;
    uint32_t tiles_per_turn;
};
