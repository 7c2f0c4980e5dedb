// Calls that fold pairs, blocks, repeats or all of a tensor's elements.
#pragma once

#include <cstdint>

#include "ascrig/api/lane_spec.h"

namespace ascrig::api {

enum class Fold : uint8_t { sum, max, min };
enum class FoldGroup : uint8_t { pair, block, repeat };

// What is stored of a maximum or a minimum.
enum class ExtremeLayout : uint8_t { value_index, index_value, value, index };

struct GroupReduction {
    Fold fold;
    FoldGroup group;
    ExtremeLayout layout;
    const TensorRef* dst;
    ElementType dst_type;
    const TensorRef* src;
    ElementType src_type;
    int32_t dst_repeat_stride;  // in units of one repeat's results
    int32_t src_block_stride;
    int32_t src_repeat_stride;
};
void reduce_groups(const GroupReduction& call, const LaneSpec& lanes);

struct WholeReduction {
    Fold fold;
    bool with_index;
    ElementType type;
    const TensorRef* dst;
    const TensorRef* src;
    const TensorRef* scratch;
    int32_t src_repeat_stride;
};
void reduce_all(const WholeReduction& call, const LaneSpec& lanes);

// The result registers. Each pointer is to one element of `type`.
void read_reduced_sum(ElementType type, void* sum);
void read_reduced_extreme(ElementType type, void* value, void* index);

}  // namespace ascrig::api
