#include "runtime/tiling/problem.h"

#include <fmt/core.h>

#include <algorithm>

namespace ascrig::tiling {
namespace {

using matmul_tiling::CubeFormat;
using matmul_tiling::DataType;

constexpr int64_t kFractalRowBits = 256;
constexpr int64_t kScaledGrain = 64;
constexpr int32_t kScalesLoadedWithTheirMatrix = 0x01010101;

int64_t bits_of(const Request& request, const Matrix& matrix, const char* name) {
    const auto where_chip_has_it = [&](int64_t bits) {
        if (!request.chip_has_fp8) throw Refusal(fmt::format("the type of {} exists only on the 950", name));
        return bits;
    };
    switch (matrix.type) {
        case DataType::DT_FLOAT:
        case DataType::DT_INT32: return 32;
        case DataType::DT_FLOAT16:
        case DataType::DT_BF16: return 16;
        case DataType::DT_INT8:
        case DataType::DT_UINT8: return 8;
        case DataType::DT_INT4: return 4;
        case DataType::DT_HIFLOAT8:
        case DataType::DT_FLOAT8_E5M2:
        case DataType::DT_FLOAT8_E4M3FN: return where_chip_has_it(8);
        case DataType::DT_FLOAT4_E2M1:
        case DataType::DT_FLOAT4_E1M2: return where_chip_has_it(4);
        default:
            throw Refusal(
                fmt::format("the cube has no DataType {}, which {} is given", static_cast<int>(matrix.type), name));
    }
}

// A matrix by columns is its transpose by rows.
bool is_transposed(const Matrix& matrix) { return matrix.transposed != (matrix.format == CubeFormat::COLUMN_MAJOR); }

int64_t given_or(int64_t given, int64_t otherwise) { return given > 0 ? given : otherwise; }

Memories usable_memory(const Request& request) {
    Memories memory = request.chip;
    for (const auto size : {&Memories::l1, &Memories::l0c, &Memories::ub, &Memories::bias_table}) {
        if (request.allowed.*size >= 0) memory.*size = std::min(memory.*size, request.allowed.*size);
    }
    return memory;
}

}  // namespace

Block shape_of(const Request& request) {
    const Extents& whole = request.original;
    return {given_or(request.shape.m, given_or(whole.m, request.single.m)),
            given_or(request.shape.n, given_or(whole.n, request.single.n)),
            given_or(request.shape.k, given_or(std::min(whole.k, request.original_kb), request.single.k))};
}

Problem::Problem(const Request& its_request)
    : request(its_request),
      shape(shape_of(request)),
      memory(usable_memory(request)),
      a_bits(bits_of(request, request.a, "A")),
      b_bits(bits_of(request, request.b, "B")),
      c_bits(bits_of(request, request.c, "C")),
      bias_bits(request.has_bias ? bits_of(request, request.bias, "the bias") : 0) {
    if (std::min({shape.m, shape.n, shape.k}) <= 0) {
        throw Refusal(fmt::format("the shape is M = {}, N = {}, K = {}: give each with SetShape or SetOrgShape",
                                  shape.m, shape.n, shape.k));
    }
    if (request.is_scaled && !request.chip_has_fp8) throw Refusal("MXMODE exists only on the 950");
    if (request.a.format == CubeFormat::VECTOR && shape.m != 1) {
        throw Refusal(fmt::format("A is a VECTOR, so M must be 1, and it is {}", shape.m));
    }
    // The axis along which a matrix is contiguous is cut into whole 32-byte rows.
    const int64_t a_row = std::max(kFractalRows, kFractalRowBits / a_bits);
    const int64_t b_row = std::max(kFractalRows, kFractalRowBits / b_bits);
    grain.m = is_transposed(request.a) ? a_row : kFractalRows;
    grain.n = is_transposed(request.b) ? kFractalRows : b_row;
    if (request.c.format == CubeFormat::NZ) grain.n = std::max(grain.n, kFractalRowBits / c_bits);
    grain.k = request.is_scaled || request.is_sparse ? kScaledGrain : std::max(a_row, b_row);
}

TCubeTiling choose_tiling(const Request& request) {
    const Problem problem(request);
    const Block& shape = problem.shape;
    const Block single = split_among_cores(problem);
    const auto narrow = [](int64_t value) { return static_cast<int32_t>(value); };

    TCubeTiling tiling = request.batch;
    tiling.M = narrow(given_or(request.original.m, shape.m));
    tiling.N = narrow(given_or(request.original.n, shape.n));
    tiling.Ka = narrow(given_or(request.original.k, shape.k));
    tiling.Kb = narrow(given_or(request.original_kb, shape.k));
    tiling.singleCoreM = narrow(single.m);
    tiling.singleCoreN = narrow(single.n);
    tiling.singleCoreK = narrow(single.k);
    // With SetSingleShape there may be more blocks than cores, and the kernel deals them out.
    const int64_t planes = std::min<int64_t>(parts_of(shape.m, single.m) * parts_of(shape.n, single.n), request.cores);
    tiling.usedCoreNum =
        narrow(std::min<int64_t>(planes * (request.splits_k ? parts_of(shape.k, single.k) : 1), request.cores));
    tiling.isBias = request.has_bias ? 1 : 0;
    tiling.iterateOrder = request.traverse == matmul_tiling::MatrixTraverse::FIRSTN ? 1 : 0;
    tiling.batchM = tiling.batchN = tiling.singleBatchM = tiling.singleBatchN = 1;
    tiling.mxTypePara = request.is_scaled ? kScalesLoadedWithTheirMatrix : 0;
    split_within_core(problem, single, tiling);
    return tiling;
}

}  // namespace ascrig::tiling
