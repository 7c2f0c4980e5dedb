// The bodies of the loads into L1, L0A, L0B, the bias table and the fixpipe buffer. Units are those of the API.
// copies.h has the forms that UB shares: copy_elements, copy_bursts (the two tables too) and load_as_nz.
#pragma once

#include <cstdint>

#include "ascrig/api/copies.h"

namespace ascrig::api {

// As load_as_nz, from column-major matrices: `nd_row_stride` is from one column to the next.
void load_columns_as_nz(const CopyEnds& ends, const Matrices& matrices, bool small_c0);

// LoadData2DParams: fractals along one line.
struct FractalLine {
    uint32_t start;
    uint32_t repeats;
    uint32_t source_stride;
    uint32_t destination_gap;
    bool transposes;
    bool descends;
};

void load_fractal_line(const CopyEnds& ends, const FractalLine& line);
void load_sparse(const CopyEnds& ends, const TensorRef& indices, uint32_t start, uint32_t repeats);

// LoadData2DParamsV2: a rectangle of an NZ matrix, in fractals. LoadData2DMxParams too, in blocks of scales.
struct FractalGrid {
    uint32_t first_row;
    uint32_t first_column;
    uint32_t rows;
    uint32_t columns;
    int32_t source_stride;
    uint32_t destination_stride;
    bool transposes;
};

void load_fractal_grid(const CopyEnds& ends, const FractalGrid& grid);
// The scales of the matrix at `matrix`, which is in L0A or L0B.
void load_scales(const TensorRef& matrix, ElementType matrix_type, const TensorRef& scales, const FractalGrid& grid);

// LoadDataWithTranspose: squares of one, two or four fractals along one line.
struct SquareLine {
    uint32_t start;
    uint32_t repeats;
    uint32_t source_stride;
    uint32_t destination_gap;
    uint32_t destination_fractal_gap;
    uint32_t source_fractal_gap;
    bool descends;
    bool counts_fractals;  // the second version: `start` and `source_stride` do not count squares
};

void load_square_line(const CopyEnds& ends, const SquareLine& line);

// What LoadData in three dimensions reads from registers.
struct FeatureMap {
    uint16_t height;
    uint16_t width;
    uint8_t padding[4];  // left, right, top, bottom
};

struct ImageRepeats {
    uint16_t stride;
    uint8_t count;
    bool along_k;
    uint16_t destination_stride;
};

void set_feature_map(const FeatureMap& map, bool is_right);
void set_image_padding(uint64_t value);
void set_image_repeats(const ImageRepeats& repeats);
void set_image_boundary(uint32_t boundary);

// LoadData3DParamsV2: a rectangle of the matrix that has a row (m) for each place of a filter on the feature map.
struct ImageWindow {
    struct Filter {
        uint32_t size;
        uint32_t stride;
        uint32_t dilation;
    };

    uint32_t channels;
    uint32_t k_start;
    uint32_t k_extent;
    uint32_t m_start;
    uint32_t m_extent;
    Filter across;
    Filter down;
    bool transposes;
    bool has_small_k;
    bool uses_right_map;
};

void load_image(const CopyEnds& ends, const ImageWindow& window);

// For a form that the 910B lacks, or that neither chip has.
void require_grid_loads(const char* form);
void refuse_load(const char* form);

// Between the cores of one block. copy_elements, copy_bursts and load_as_nz also go from UB to L1.
void copy_elements_to_ub(const CopyEnds& ends, uint32_t count, uint32_t sub_block);
void copy_bursts_to_ub(const CopyEnds& ends, const Bursts& bursts, uint32_t sub_block);
void load_bursts_as_nz(const CopyEnds& ends, const Bursts& bursts, const Matrices& matrices);

// `ends.type` is the source's. A 16-bit one is widened to float.
void load_bias(const CopyEnds& ends, ElementType destination_type, const Bursts& bursts);

void fill_matrix(const TensorRef& destination, ElementType type, uint64_t value, uint32_t repeats, uint32_t blocks,
                 uint32_t gap);

}  // namespace ascrig::api
