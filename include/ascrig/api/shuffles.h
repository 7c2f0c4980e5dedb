// Calls that rearrange elements inside UB: gathers, transposes and sorts.
#pragma once

#include <cstdint>

#include "ascrig/api/lane_spec.h"

namespace ascrig::api {

void gather(const VectorArg& dst, const TensorRef& src, const TensorRef& offsets, uint32_t base_offset,
            const LaneSpec& lanes);
void gather_blocks(const VectorArg& dst, const TensorRef& src, const TensorRef& offsets, int32_t repeats);
void scatter(const TensorRef& dst, const VectorArg& src, const TensorRef& offsets, uint32_t base_offset,
             const LaneSpec& lanes);

// What GatherMask chooses from. Both of its forms return how many elements they kept.
struct Selection {
    VectorArg src;
    uint32_t repeats;
    bool counts;     // counter mode
    uint32_t count;  // elements of each repeat, in counter mode
};
uint64_t gather_by_pattern(const TensorRef& dst, const Selection& selection, uint8_t pattern);
uint64_t gather_by_bits(const TensorRef& dst, const Selection& selection, const VectorArg& bits);

void interleave(const TensorRef& dst0, const TensorRef& dst1, const TensorRef& src0, const TensorRef& src1,
                ElementType type, int64_t count);
// `src1` is null for the form with one source. `count` is the length of each source.
void deinterleave(const TensorRef& dst0, const TensorRef& dst1, const TensorRef& src0, const TensorRef* src1,
                  ElementType type, int64_t count);

struct ImageLayout {
    enum class Change : uint8_t { none, square, to_channels_last, to_channels_first, unsupported };

    Change change;
    uint32_t images;
    uint32_t channels;
    uint32_t height;
    uint32_t width;
};
void transpose_square(const TensorRef& dst, const TensorRef& src, ElementType type);
void transpose_images(const TensorRef& dst, const TensorRef& src, const TensorRef& scratch, ElementType type,
                      const ImageLayout& layout);

// TransDataTo5HD, by how its two lists of blocks are given.
inline constexpr int32_t kBlockListLength = 16;
struct BlockTranspose {
    struct Side {
        bool high_half;
        uint32_t repeat_stride;  // blocks
    };

    ElementType type;
    uint32_t repeats;
    Side dst;
    Side src;
};
void transpose_blocks_of_tensors(const TensorRef* const* dst, const TensorRef* const* src, const BlockTranspose& call);
void transpose_blocks_at(const uint64_t* dst, const uint64_t* src, const BlockTranspose& call);
void transpose_blocks_listed_in(const TensorRef& dst, const TensorRef& src, const BlockTranspose& call);

void sort_runs(const TensorRef& dst, const TensorRef& scores, const TensorRef& indices, ElementType type,
               int32_t repeats);

inline constexpr int32_t kMergeWays = 4;
struct Merge {
    const TensorRef* sources[kMergeWays];
    const uint16_t* lengths;  // records in each source
    uint16_t valid_bits;
    uint16_t repeats;
    bool stops_early;
};
void merge_runs(const TensorRef& dst, ElementType type, const Merge& merge);
// How many records the last merge took from one of its sources.
uint16_t merged_count(unsigned way);

}  // namespace ascrig::api
