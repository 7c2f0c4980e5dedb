// The bodies of the Broadcast APIs. Shapes are outermost first, as the kernel gives them.
#pragma once

#include <cstdint>

#include "ascrig/api/copies.h"

namespace ascrig::api {

inline constexpr uint32_t kMaxBroadcastRank = 9;

struct BroadcastShapes {
    uint32_t rank = 0;  // 0 until make_broadcast_shapes has filled them in
    uint32_t destination[kMaxBroadcastRank];
    uint32_t source[kMaxBroadcastRank];
};

// `scratch` is null if the kernel leaves it to the framework.
void broadcast_axis(const CopyEnds& ends, uint32_t rank, uint32_t axis, const uint32_t* destination_shape,
                    const uint32_t* source_shape, const TensorRef* scratch);

// `constant_rank` is the template argument: -1, or the rank.
BroadcastShapes make_broadcast_shapes(int32_t constant_rank, uint32_t rank, const uint32_t* destination_shape,
                                      const uint32_t* source_shape, bool source_is_padded);
void broadcast_shapes(const CopyEnds& ends, const BroadcastShapes* tiling, int32_t constant_rank,
                      const uint32_t* destination_shape, const uint32_t* source_shape, bool source_is_padded);

}  // namespace ascrig::api
