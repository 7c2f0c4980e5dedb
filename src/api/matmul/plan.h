// How a product divides the cube core's memories, by its tiling.
#pragma once

#include <cstdint>

#include "api/matmul/product.h"
#include "api/matmul/ring.h"
#include "chip/chip.h"

namespace ascrig::api::matmul {

// A tile is what one load brings into L1: a base block, or for MDL a whole step of them.
struct FactorPlan {
    int64_t tile_lines = 0;
    int64_t tile_k = 0;
    int64_t companion_offset = 0;  // within a buffer of L1
    RingShape l1;
    RingShape l0;

    bool operator==(const FactorPlan&) const = default;
};

struct Plan {
    FactorPlan a;
    FactorPlan b;
    RingShape bias;        // in L1, as are the quantisers
    RingShape quantisers;  // the last there
    RingShape bias_table;
    RingShape l0c;

    bool operator==(const Plan&) const = default;
};

// The layout in L1 of a tile of `data`, or of what accompanies that, and its size.
Panel data_tile(const Panel& data, int64_t lines, int64_t k, bool is_scaled);
Panel companion_tile(const Panel& companion, int64_t lines, int64_t k);
int64_t tile_bytes(const Panel& tile, int64_t lines, int64_t k);

// Where the tiling asks for more than there is, the plan has fewer buffers and shorter steps. If even one base block
// does not fit, its ring has no buffers, or L1's rings end past `l1_end`.
Plan plan_of(const Product& product, const chip::Architecture& architecture, int64_t l1_begin, int64_t l1_end);

}  // namespace ascrig::api::matmul
