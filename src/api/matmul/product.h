// One matrix product as a self-contained value, which a vector core can hand to its cube core, and its base blocks.
#pragma once

#include <cstdint>
#include <optional>

#include "api/matmul/view.h"
#include "ascrig/api/matmul.h"

namespace ascrig::api::matmul {

// The two scales of 64 elements along k lie side by side in every layout, so they move as one element.
inline constexpr int64_t kDepthPerScalePair = 64;
inline constexpr int64_t kDepthPerIndexByte = 8;

struct Factor {
    Panel data;
    std::optional<Panel> companion;  // MX scales, or the indices of a sparse B
    std::optional<uint64_t> scalar;  // the value of every element, if there is no tensor
    LoadCallback loader = nullptr;
    Staging staging{};
    int64_t base = 0;   // the lines of a base block
    int64_t lines = 0;  // and of the whole factor
};

// A rectangle of C, and the part of k that is summed for it.
struct Block {
    int64_t row;
    int64_t column;
    int64_t rows;
    int64_t columns;
    int64_t k_begin;
    int64_t k_end;
};

struct Product {
    const Description* description;
    uint64_t owner;   // whose result L0C holds
    uint64_t serial;  // what L1 and L0 hold for one serial is not used for another
    Factor a;
    Factor b;
    int64_t k;
    int64_t base_k;
    int32_t l0c_buffers;
    bool steps_along_n;  // iterateOrder
    std::optional<View> bias;
    std::optional<View> quantisers;
    std::optional<uint64_t> quantiser;
    bool uses_hf32;
    bool hf32_ties_away;
    UserData user;

    bool is_scaled() const { return description->policy == Policy::scaled; }
    ElementType sum_type() const;
    // With the zeros that C's format adds after its last column.
    int64_t stored_columns(const Block& block) const;

    // Blocks are numbered in the order of Iterate. With `by_steps` they come so that those which share a tile of L1
    // follow one another, for when the kernel cannot see the order.
    int64_t block_count() const;
    Block block(int64_t index, bool by_steps = false) const;
    // The first block from `index` on that the policy does not leave out; block_count() if there is none.
    int64_t next_block(int64_t index, bool by_steps = false) const;
};

// Its local tensors are still those of the calling core. An input that is not set has the memory of its MatmulType.
Product product_of(const Object& object, bool l1_has_whole_shape);

}  // namespace ascrig::api::matmul
