// The three ways in which a vector call says which elements take part, and how it places an operand.
#pragma once

#include <cstdint>

#include "ascrig/element_type.h"
#include "ascrig/tensor_ref.h"

namespace ascrig::api {

struct LaneSpec {
    enum class Form : uint8_t { count, leading, bits };

    Form form;
    bool sets_mask;  // the isSetMask template argument
    int32_t repeats;
    int64_t count;         // Form::count: all elements. Form::leading: those of each repeat
    const uint64_t* bits;  // Form::bits: the caller's array, of one or two words by the element type

    static LaneSpec first(int64_t count, bool sets_mask = true) { return {Form::count, sets_mask, 0, count, nullptr}; }

    // The two mask-and-repeat forms share a name, so that one template can serve both.
    static LaneSpec masked(uint64_t leading, int32_t repeats, bool sets_mask = true) {
        return {Form::leading, sets_mask, repeats, static_cast<int64_t>(leading), nullptr};
    }
    static LaneSpec masked(const uint64_t* bits, int32_t repeats, bool sets_mask = true) {
        return {Form::bits, sets_mask, repeats, 0, bits};
    }
};

// A tensor as a vector call uses it. Strides are in 32-byte blocks, and Form::count ignores them.
struct VectorArg {
    const TensorRef* tensor;
    ElementType type;
    uint32_t block_stride = 1;
    uint32_t repeat_stride = kBlocksPerRepeat;
};

// The mask registers.
void set_mask_counts(bool counts);
void set_mask_bits(uint64_t high, uint64_t low);
void set_mask_length(int64_t length, ElementType type);

}  // namespace ascrig::api
