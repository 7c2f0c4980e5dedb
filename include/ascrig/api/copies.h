// The bodies of the data-movement API. Tensors say which memories a copy joins.
#pragma once

#include <cstdint>

#include "ascrig/api/lane_spec.h"
#include "ascrig/element_type.h"
#include "ascrig/tensor_ref.h"

namespace ascrig::api {

struct CopyEnds {
    const TensorRef* destination;
    const TensorRef* source;
    ElementType type;
    uint32_t element_bits;  // which the type alone does not give for a user's struct
};

// `count` bursts of `length`, with gaps between them. The units depend on the API.
struct Bursts {
    uint32_t count;
    uint32_t length;
    int64_t source_gap;
    int64_t destination_gap;
};

void copy_elements(const CopyEnds& ends, uint32_t count);
void copy_bursts(const CopyEnds& ends, const Bursts& bursts);

struct Padding {
    bool has_value;
    uint8_t left;  // elements
    uint8_t right;
    uint64_t value;
};

void load_padded(const CopyEnds& ends, const Bursts& bursts, const Padding& padding, bool compact);
void store_padded(const CopyEnds& ends, const Bursts& bursts, bool compact);
void set_pad_value(ElementType type, uint64_t value);

struct CopyLoop {
    uint64_t count;
    uint64_t source_stride;  // bytes
    uint64_t destination_stride;
};

void set_copy_loops(bool into_ub, const CopyLoop& inner, const CopyLoop& outer);

// The arrays have `rank` entries, innermost first, and count elements.
struct NddmaLoops {
    static constexpr int32_t kPerAxis = 0xffff;

    uint32_t rank;
    const uint64_t* source_strides;
    const uint32_t* destination_strides;
    const uint32_t* sizes;
    const uint8_t* left_padding;
    const uint8_t* right_padding;
    int32_t all_left_padding;  // of every axis, unless it is kPerAxis
    int32_t all_right_padding;
    bool pads_with_nearest;
    uint64_t pad_value;
};

void load_nddma(const CopyEnds& ends, const NddmaLoops& loops);
void invalidate_nddma_cache();

struct Slice {
    uint32_t first;
    uint32_t last;
    uint32_t gap;
    uint32_t burst;
    uint32_t size;
};

inline constexpr uint32_t kMaxSliceRank = 8;

// The arrays are innermost first, and are read only if `rank` is in range.
void copy_slices(const CopyEnds& ends, const Slice* destination, const Slice* source, uint32_t rank);

// Matrices that are row-major (ND) on one side and in columns of narrow rows (NZ) on the other, in the API's units.
struct Matrices {
    uint32_t count;
    uint32_t rows;
    uint32_t columns;
    uint64_t nd_matrix_stride;
    uint64_t nd_row_stride;
    uint64_t nz_matrix_stride;
    uint32_t nz_column_stride;
    uint32_t nz_row_stride;
};

void load_as_nz(const CopyEnds& ends, const Matrices& matrices, bool small_c0);
void store_as_nd(const CopyEnds& ends, const Matrices& matrices);

// Copy, on the vector pipe.
void copy_lanes(const VectorArg& destination, const VectorArg& source, const LaneSpec& spec);

}  // namespace ascrig::api
