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

// `ends.type` is the source's. A 16-bit one is widened to float.
void load_bias(const CopyEnds& ends, ElementType destination_type, const Bursts& bursts);

void fill_matrix(const TensorRef& destination, ElementType type, uint64_t value, uint32_t repeats, uint32_t blocks,
                 uint32_t gap);

}  // namespace ascrig::api
