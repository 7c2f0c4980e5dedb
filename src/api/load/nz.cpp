// DataCopy into L1, from ND or DN to NZ.
#include "api/load/lowering.h"
#include "isa/footprints.h"

namespace ascrig::api {
namespace {

constexpr const char* kCopyToNz = "DataCopy";
constexpr int64_t kMostRows = 16384;
constexpr int64_t kLongestNzStride = 16384;
constexpr int64_t kMostWideColumns = (1 << 21) - 1;
constexpr int64_t kSmallC0Columns = 4;

void load_matrices(Core& core, Op op, const CopyEnds& ends, const Matrices& matrices, bool small_c0) {
    const bool by_rows = op == Op::load_nd_as_nz;
    const bool is_wide = core.architecture().has_copy_modes;
    require_type(core, by_rows ? "DataCopy from ND to NZ" : "DataCopy from DN to NZ", ends.type,
                 isa::describe(op).types[core.architecture().index]);
    require_feature(core, !small_c0 || is_wide, "DataCopy with enableSmallC0");
    expect_range(core, kCopyToNz, by_rows ? "ndNum" : "dnNum", matrices.count, 0, kMostBursts);
    expect_range(core, kCopyToNz, "nValue", matrices.rows, 0, kMostRows);
    expect_range(core, kCopyToNz, "dValue", matrices.columns, 0, is_wide ? kMostWideColumns : UINT16_MAX);

    // A stride that is never taken may hold anything.
    const bool is_empty = matrices.count == 0 || matrices.rows == 0 || matrices.columns == 0;
    const auto axis = [&](const char* parameter, uint64_t count, uint64_t stride, int64_t least, int64_t most,
                          int64_t unit) {
        if (count <= 1 || is_empty) return Axis{is_empty ? 0 : count, 0};
        require_range(core, kCopyToNz, parameter, static_cast<int64_t>(stride), least, most);
        return Axis{count, static_cast<int64_t>(stride) * unit};
    };
    const int64_t element = element_bytes(ends);
    const int64_t longest_in_gm = is_wide ? kLongestGmStride : UINT16_MAX;
    const bool is_small = small_c0 && matrices.columns <= kSmallC0Columns;
    const int64_t row_bytes = is_small ? kSmallC0Columns * element : kBlockBytes;
    const Axis rows =
        axis("dstNzNStride", matrices.rows, is_small ? 1 : matrices.nz_row_stride, 1, kLongestNzStride, row_bytes);
    const Axis columns = axis("dstNzC0Stride", whole_blocks(matrices.columns * element) / kBlockBytes,
                              matrices.nz_column_stride, 1, kLongestNzStride, kBlockBytes);
    const Axis each = axis("dstNzMatrixStride", matrices.count, matrices.nz_matrix_stride, 0,
                           is_wide ? UINT32_MAX : UINT16_MAX, element);

    Instruction instruction(op, ends.source->memory == Memory::gm ? Pipe::mte2 : Pipe::mte3);
    instruction.peer = owner_of_l1(core, *ends.destination, *ends.source);
    isa::add_axes(instruction.add("dst", *ends.destination, ends.type, Role::write, row_bytes).footprint,
                  {rows, columns, each});
    const uint64_t line_bytes = is_empty ? 0 : (by_rows ? matrices.columns : matrices.rows) * element;
    isa::add_axes(instruction.add("src", *ends.source, ends.type, Role::read, line_bytes).footprint,
                  {axis("srcDValue", by_rows ? matrices.rows : matrices.columns, matrices.nd_row_stride, 1,
                        longest_in_gm, element),
                   axis(by_rows ? "srcNdMatrixStride" : "srcDnMatrixStride", matrices.count, matrices.nd_matrix_stride,
                        0, longest_in_gm, element)});
    if (const uint64_t end = rows.count * row_bytes; end % kBlockBytes != 0) {
        Operand& filler =
            instruction.add("dst", ends.destination->advanced(end), ends.type, Role::write, whole_blocks(end) - end);
        filler.alignment = 1;
        isa::add_axes(filler.footprint, {each});
    }
    expect_distinct_runs(core, instruction, false);
    core.issue(instruction);
}

}  // namespace

void load_rows_into_l1(Core& core, const CopyEnds& ends, const Matrices& matrices, bool small_c0) {
    if (ends.source->memory == Memory::ub) {
        expect_range(core, "DataCopy from UB to L1", "ndNum", matrices.count, 1, 1);
    } else {
        require_memory(core, kCopyToNz, "src", *ends.source, Memory::gm);
    }
    load_matrices(core, Op::load_nd_as_nz, ends, matrices, small_c0);
}

void load_columns_as_nz(const CopyEnds& ends, const Matrices& matrices, bool small_c0) {
    Core& core = current_core();
    require_memory(core, "DataCopy from DN to NZ", "dst", *ends.destination, Memory::l1);
    require_memory(core, "DataCopy from DN to NZ", "src", *ends.source, Memory::gm);
    load_matrices(core, Op::load_dn_as_nz, ends, matrices, small_c0);
}

}  // namespace ascrig::api
