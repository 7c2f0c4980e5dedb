// What the setters of the Matmul tiling classes collect. Programs do not name it.
#pragma once

#include <cstdint>

#include "tiling/matmul/types.h"

namespace ascrig::tiling {

struct Matrix {
    matmul_tiling::TPosition position = matmul_tiling::TPosition::GM;
    matmul_tiling::CubeFormat format = matmul_tiling::CubeFormat::ND;
    matmul_tiling::DataType type = matmul_tiling::DataType::DT_FLOAT16;
    bool transposed = false;
};

// In elements. What is not positive is left to the tiler.
struct Extents {
    int32_t m = -1;
    int32_t n = -1;
    int32_t k = -1;
};

struct Memories {
    int64_t l1, l0a, l0b, l0c, ub, bias_table;  // bytes
};

struct Request {
    Memories chip{};
    Memories allowed{-1, -1, -1, -1, -1, -1};  // negative: all that the chip has
    int32_t chip_cores = 1;                    // vector cores, each of which may be a client of a cube core
    bool chip_has_fp8 = false;

    Matrix a, b, c, bias;
    Matrix scale_a, scale_b;
    bool has_bias = false;
    bool is_scaled = false;  // MX
    bool is_sparse = false;
    bool has_quant_vector = false;
    matmul_tiling::MatrixTraverse traverse = matmul_tiling::MatrixTraverse::NOSET;
    matmul_tiling::ScheduleType schedule = matmul_tiling::ScheduleType::INNER_PRODUCT;

    Extents shape, original;
    int32_t original_kb = -1;

    int32_t cores = 1;
    bool splits_k = false;
    Extents single, most_single, least_single, single_multiple;
    Extents base, most_base, least_base;

    AscendC::tiling::TCubeTiling batch;  // only its layouts and BatchNum count
};

}  // namespace ascrig::tiling
