// The forms of DataCopy that change a tensor's layout.
#include <fmt/core.h>

#include <algorithm>

#include "api/load/lowering.h"
#include "ascrig/launch.h"

namespace ascrig::api {
namespace {

using isa::Transfer;

constexpr const char* kDataCopy = "DataCopy";
constexpr int64_t kFractalColumns = 16;
constexpr int64_t kSmallC0Columns = 4;

constexpr isa::TypeSet kNarrowTypes = isa::kInt8s | isa::kBool | isa::kF8;
constexpr isa::TypeSet kCommonTypes = isa::kInt16s | isa::kInt32s | isa::kF16 | isa::kBF16 | isa::kF32 | isa::kC32;
constexpr isa::TypeSet kWideTypes = isa::kInt64s | isa::kF64 | isa::kC64;
constexpr isa::TypeSet kSliceTypes[] = {isa::kInt8s | kCommonTypes, kNarrowTypes | kCommonTypes | kWideTypes};
constexpr isa::TypeSet kToNzTypes[] = {isa::kInt8s | kCommonTypes, kNarrowTypes | kCommonTypes};
constexpr isa::TypeSet kToNdTypes[] = {kCommonTypes, kNarrowTypes | kCommonTypes | kWideTypes};

// Axes beyond those that a footprint holds become separate instructions.
void issue_transfer(Core& core, Pipe pipe, const CopyEnds& ends, Transfer transfer) {
    if (transfer.rank <= Footprint::kMaxAxes) {
        Instruction instruction(Op::copy, pipe);
        add_ends(instruction, ends, transfer);
        return issue_copy(core, instruction);
    }
    const isa::TransferAxis outer = transfer.axes[--transfer.rank];
    // The machine bounds each one only as it runs, and a stalled pipe would gather them all first.
    auto bytes = static_cast<double>(transfer.run) * static_cast<double>(outer.count);
    for (unsigned index = 0; index < transfer.rank; ++index) bytes *= static_cast<double>(transfer.axes[index].count);
    if (const uint32_t most = core.architecture().physical_bytes_of(Memory::ub); bytes > most) {
        core.stop(Rule::out_of_bounds,
                  fmt::format("DataCopy: the slices hold {:.0f} bytes, and UB has {}", bytes, most));
    }
    for (uint64_t step = 0; step < outer.count; ++step) {
        const TensorRef to = ends.destination->advanced(step * outer.destination_stride);
        const TensorRef from = ends.source->advanced(step * outer.source_stride);
        issue_transfer(core, pipe, {&to, &from, ends.type, ends.element_bits}, transfer);
    }
}

struct SlicedTensor {
    TensorRef tensor;  // at the first element that is copied
    Axis axes[kMaxSliceRank];
};

SlicedTensor sliced(Core& core, const char* parameter, const TensorRef& tensor, const Slice* slices, uint32_t rank,
                    int64_t element) {
    SlicedTensor result{tensor, {}};
    int64_t pitch = element;
    for (uint32_t index = 0; index < rank; ++index) {
        const Slice& slice = slices[index];
        const auto stop = [&](std::string_view problem) {
            core.stop(Rule::parameter_range, fmt::format("DataCopy: {}[{}] {}", parameter, index, problem));
        };
        if (index > 0 && slice.burst != 1)
            stop(fmt::format("has burstLen {}, and only the first may have more than 1", slice.burst));
        if (slice.burst == 0) stop("has burstLen 0");
        const int64_t piece = index == 0 ? int64_t{slice.burst} * kBlockBytes / element : 1;
        const int64_t period = piece + slice.gap;
        const int64_t length = int64_t{slice.last} - slice.first + 1;
        if (length < piece || (length + slice.gap) % period != 0) {
            stop(fmt::format("runs from {} to {}, which pieces of {} with gaps of {} do not fill", slice.first,
                             slice.last, piece, slice.gap));
        }
        if (slice.last > slice.size && (slice.size != 0 || index + 1 < rank)) {
            stop(fmt::format("has endIndex {}, beyond its shapeValue of {}", slice.last, slice.size));
        }
        if (std::max<int64_t>({slice.size, slice.last, period}) > kLongestGmStride / pitch)
            stop("reaches further than any memory");
        result.tensor = result.tensor.advanced(slice.first * pitch);
        result.axes[index] = {static_cast<uint64_t>((length + slice.gap) / period), period * pitch};
        pitch *= std::max(slice.size, 1U);
    }
    return result;
}

}  // namespace

void copy_slices(const CopyEnds& ends, const Slice* destination, const Slice* source, uint32_t rank) {
    Core& core = current_core();
    const Pipe pipe = route_between_gm_and_ub(core, Op::copy, ends);
    require_type(core, "DataCopy of slices", ends.type, kSliceTypes[core.architecture().index]);
    require_range(core, kDataCopy, "dimValue", rank, 1, kMaxSliceRank);
    const SlicedTensor to = sliced(core, "dstSliceInfo", *ends.destination, destination, rank, element_bytes(ends));
    const SlicedTensor from = sliced(core, "srcSliceInfo", *ends.source, source, rank, element_bytes(ends));
    Transfer transfer(uint64_t{source[0].burst} * kBlockBytes);
    for (uint32_t index = 0; index < rank; ++index) {
        if (to.axes[index].count != from.axes[index].count || destination[index].burst != source[index].burst) {
            core.stop(
                Rule::parameter_range,
                fmt::format(
                    "DataCopy: dstSliceInfo[{0}] has {1} pieces of burstLen {2}, but srcSliceInfo[{0}] has {3} of {4}",
                    index, to.axes[index].count, destination[index].burst, from.axes[index].count,
                    source[index].burst));
        }
        if (to.axes[index].count > 1)
            transfer.add({to.axes[index].count, to.axes[index].stride, from.axes[index].stride});
    }
    issue_transfer(core, pipe, {&to.tensor, &from.tensor, ends.type, ends.element_bits}, transfer);
}

void load_as_nz(const CopyEnds& ends, const Matrices& matrices, bool small_c0) {
    Core& core = current_core();
    if (ends.destination->memory == Memory::l1) return load_rows_into_l1(core, ends, matrices, small_c0);
    const Pipe pipe = route_between_gm_and_ub(core, Op::copy, ends);
    require_type(core, "DataCopy from ND to NZ", ends.type, kToNzTypes[core.architecture().index]);
    require_feature(core, !small_c0 || core.architecture().has_copy_modes, "DataCopy with enableSmallC0");
    expect_range(core, kDataCopy, "ndNum", matrices.count, 0, kMostBursts);
    expect_range(core, kDataCopy, "nValue", matrices.rows, 0, 16384);
    expect_range(core, kDataCopy, "dValue", matrices.columns, 0, UINT16_MAX);
    const int64_t element = element_bytes(ends);
    const auto stride = [&](const char* parameter, uint64_t steps, uint64_t value, int64_t least, int64_t most) {
        if (steps <= 1) return int64_t{0};
        require_range(core, kDataCopy, parameter, static_cast<int64_t>(value), least, most);
        return static_cast<int64_t>(value);
    };
    const bool is_small = small_c0 && matrices.columns <= kSmallC0Columns;
    const int64_t c0_bytes = is_small ? kSmallC0Columns * element : kBlockBytes;
    const uint64_t whole_columns = matrices.columns * element / c0_bytes;
    const uint64_t tail_bytes = matrices.columns * element % c0_bytes;
    const isa::TransferAxis columns{
        whole_columns,
        c0_bytes * stride("dstNzC0Stride", whole_columns + (tail_bytes != 0), matrices.nz_column_stride, 1, 16384),
        c0_bytes};
    const isa::TransferAxis rows{matrices.rows,
                                 c0_bytes * stride("dstNzNStride", matrices.rows, matrices.nz_row_stride, 1, 16384),
                                 element * stride("srcDValue", matrices.rows, matrices.nd_row_stride, 1, UINT16_MAX)};
    const isa::TransferAxis each_matrix{
        matrices.count, element * stride("dstNzMatrixStride", matrices.count, matrices.nz_matrix_stride, 1, UINT16_MAX),
        element * stride("srcNdMatrixStride", matrices.count, matrices.nd_matrix_stride, 0, UINT16_MAX)};
    issue_transfer(core, pipe, ends, Transfer(c0_bytes, {columns, rows, each_matrix}));
    if (tail_bytes == 0) return;

    // The last, partial column is filled up with zeros.
    const TensorRef to = ends.destination->advanced(whole_columns * columns.destination_stride);
    const TensorRef from = ends.source->advanced(whole_columns * columns.source_stride);
    const CopyEnds tail_ends{&to, &from, ends.type, ends.element_bits};
    const Transfer tail(tail_bytes, {rows, each_matrix});
    Instruction instruction(Op::copy, pipe);
    add_ends(instruction, tail_ends, tail);
    add_padding(instruction, "dst", tail_ends, tail, tail_bytes, c0_bytes - tail_bytes, Role::write);
    issue_copy(core, instruction);
}

void store_as_nd(const CopyEnds& ends, const Matrices& matrices) {
    Core& core = current_core();
    const Pipe pipe = route_between_gm_and_ub(core, Op::copy, ends);
    require_type(core, "DataCopy from NZ to ND", ends.type, kToNdTypes[core.architecture().index]);
    if (element_bytes(ends) == 1) not_modelled("DataCopy from NZ to ND of an 8-bit type");
    expect_range(core, kDataCopy, "ndNum", matrices.count, 0, kMostBursts);
    expect_range(core, kDataCopy, "nValue", matrices.rows, 1, 8192);
    expect_range(core, kDataCopy, "dValue", matrices.columns, 1, 8192);
    expect_range(core, kDataCopy, "srcNStride", matrices.nz_column_stride, 0, 4096);
    if (matrices.count > 1)
        expect_range(core, kDataCopy, "srcNdMatrixStride", static_cast<int64_t>(matrices.nz_matrix_stride), 1, 512);
    if (matrices.columns % kFractalColumns != 0) {
        core.flag(Rule::parameter_range,
                  fmt::format("DataCopy: dValue is {}, and must be a multiple of 16", matrices.columns));
    }
    const int64_t element = element_bytes(ends);
    const int64_t run = kFractalColumns * element;
    issue_transfer(core, pipe, ends,
                   Transfer(run, {{matrices.columns / uint64_t{kFractalColumns}, run, matrices.nz_column_stride * run},
                                  {matrices.rows, static_cast<int64_t>(matrices.nd_row_stride) * element,
                                   matrices.nz_row_stride * run},
                                  {matrices.count, static_cast<int64_t>(matrices.nd_matrix_stride) * element,
                                   static_cast<int64_t>(matrices.nz_matrix_stride) * kFractalColumns * run}}));
}

}  // namespace ascrig::api
