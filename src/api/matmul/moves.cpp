#include "api/matmul/moves.h"

#include "api/load/lowering.h"
#include "api/matmul/product.h"
#include "ascrig/launch.h"
#include "isa/loads.h"

namespace ascrig::api::matmul {
namespace {

using isa::kFractalBytes;
using isa::kFractalRows;
using isa::Transfer;

CopyEnds ends_of(const TensorRef& destination, const TensorRef& source, ElementType type) {
    return {&destination, &source, type, bits_of(type)};
}

Transfer plain_load(const Panel& data, int64_t lines, int64_t k, int64_t line_stride, int64_t depth_stride) {
    const uint64_t blocks = parts_of(data.extent(lines, k).columns, data.view.strip);
    return Transfer(kFractalBytes, {{static_cast<uint64_t>(parts_of(lines, kFractalRows)), line_stride, kFractalBytes},
                                    {blocks, depth_stride, data.view.stride_bytes()}});
}

// The squares of a narrow type may have more lines than the block. In NZ those land on the next fractals along k,
// which is why k is the outermost loop: it puts them right.
Transfer transposing_load(const Panel& data, int64_t lines, int64_t k, int64_t line_stride, int64_t depth_stride) {
    const int64_t side = std::max(kFractalRows, data.view.strip);
    const auto along_lines = static_cast<uint64_t>(parts_of(lines, side));
    const auto along_k = static_cast<uint64_t>(parts_of(k, side));
    const int64_t strip_stride = data.view.stride_bytes();
    const uint32_t fractals = isa::fractals_per_square(data.view.type);
    if (data.view.strip < kFractalRows) {
        return Transfer(kFractalBytes, {{fractals, depth_stride, strip_stride},
                                        {along_lines, line_stride, fractals * strip_stride},
                                        {along_k, fractals * depth_stride, kFractalBytes}});
    }
    return Transfer(kFractalBytes, {{fractals, line_stride, kFractalBytes},
                                    {along_lines, fractals * line_stride, strip_stride},
                                    {along_k, depth_stride, fractals * kFractalBytes}});
}

void load_sparse_l0(const TensorRef& l0, const Panel& data, const Panel& indices, int64_t lines, int64_t k) {
    const int64_t fractals = parts_of(lines, kFractalRows);
    const int64_t k_per_block = data.view.strip * data.k_per_element;
    for (int64_t block = 0; block * k_per_block < k; ++block) {
        load_sparse(ends_of(l0.advanced(block * fractals * kFractalBytes),
                            data.from(0, block * k_per_block).view.tensor, data.view.type),
                    indices.from(0, block * k_per_block).view.tensor, 0, fractals);
    }
}

}  // namespace

void copy_matrix(Core& core, Pipe pipe, const View& destination, const View& source, Extent size) {
    const int64_t run = bytes_of(source.is_nz() ? size.rows * source.strip : size.columns, source.type);
    const auto runs = static_cast<uint64_t>(source.is_nz() ? parts_of(size.columns, source.strip) : size.rows);
    Instruction instruction(Op::copy, pipe);
    add_ends(instruction, ends_of(destination.tensor, source.tensor, source.type),
             isa::merged(Transfer(run, {{runs, destination.stride_bytes(), source.stride_bytes()}})));
    instruction.set_details(isa::CopyDetails{});
    core.issue(instruction);
}

void fill_l1(const View& destination, int64_t bytes, uint64_t value) {
    const ElementType type = value == 0 ? ElementType::uint16 : destination.type;
    fill_matrix(destination.tensor, type, value, 1, bytes / kBlockBytes, 0);
}

void load_l1(Core& core, const Panel& tile, const Panel& source, int64_t lines, int64_t k) {
    const Extent size = tile.extent(lines, k);
    if (source.view.is_nz()) return copy_matrix(core, Pipe::mte2, tile.view, source.view, size);

    // 4-bit elements move in pairs.
    const bool is_paired = bits_of(source.view.type) < 8;
    const ElementType type = is_paired ? ElementType::uint8 : source.view.type;
    Matrices matrices{};
    matrices.count = 1;
    matrices.rows = size.rows;
    matrices.columns = parts_of(size.columns, is_paired ? 2 : 1);
    matrices.nd_row_stride = source.view.pitch / (is_paired ? 2 : 1);
    matrices.nz_column_stride = tile.view.pitch;
    matrices.nz_row_stride = 1;
    const CopyEnds ends = ends_of(tile.view.tensor, source.view.tensor, type);
    if (source.k_is_inner != tile.k_is_inner) return load_columns_as_nz(ends, matrices, false);
    if (matrices.nd_row_stride <= UINT16_MAX || core.architecture().has_copy_modes) {
        return load_rows_into_l1(core, ends, matrices, false);
    }
    matrices.rows = 1;
    for (int64_t row = 0; row < size.rows; ++row) {
        load_rows_into_l1(core, ends_of(tile.view.from(row, 0).tensor, source.view.from(row, 0).tensor, type), matrices,
                          false);
    }
}

void load_l0(Core& core, const TensorRef& l0, const Panel& data, int64_t lines, int64_t k) {
    int64_t line_stride = kFractalBytes;
    int64_t depth_stride = parts_of(lines, kFractalRows) * kFractalBytes;
    if (l0.memory == Memory::l0a && !core.architecture().cube.left_is_nz) {
        line_stride = parts_of(data.k_is_inner ? k : padded_to(k, kFractalRows), data.view.strip) * kFractalBytes;
        depth_stride = kFractalBytes;
    }
    Instruction instruction(data.k_is_inner ? Op::load_fractals : Op::load_transposed, Pipe::mte1);
    add_ends(instruction, ends_of(l0, data.view.tensor, data.view.type),
             (data.k_is_inner ? plain_load : transposing_load)(data, lines, k, line_stride, depth_stride));
    core.issue(instruction);
}

void load_l0(Core& core, const TensorRef& l0, const Panel& data, const Panel& companion, int64_t lines, int64_t k) {
    if (companion.k_per_element == kDepthPerIndexByte) return load_sparse_l0(l0, data, companion, lines, k);
    load_l0(core, l0, data, lines, k);
    const auto pairs = static_cast<uint32_t>(k / kDepthPerScalePair);
    load_scales(l0, data.view.type, companion.view.tensor,
                {0, 0, static_cast<uint32_t>(parts_of(lines, kFractalRows)), pairs,
                 static_cast<int32_t>(companion.view.pitch), pairs, false});
}

void load_bias_table(Core& core, const View& table, const View& bias, int64_t columns) {
    const int64_t bytes = bytes_of(padded_to(columns, kFractalRows), bias.type);
    const auto length = static_cast<uint32_t>(parts_of(bytes, core.architecture().bias_burst_bytes));
    load_bias(ends_of(table.tensor, bias.tensor, bias.type), table.type, {1, length, 0, 0});
}

}  // namespace ascrig::api::matmul
