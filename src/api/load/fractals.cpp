// The loads of whole fractals: LoadData in two dimensions, LoadDataWithTranspose, LoadDataWithSparse and Fill.
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "api/load/lowering.h"
#include "ascrig/launch.h"
#include "isa/footprints.h"
#include "isa/loads.h"

namespace ascrig::api {
namespace {

using isa::kFractalBytes;
using isa::Transfer;
using isa::TransferAxis;

constexpr const char* kLoadFractals = "LoadData";
constexpr int64_t kMostRepeats = 255;
constexpr int64_t kLargestFill = 32767;
constexpr isa::TypeSet kScaledTypes =
    isa::kF4 | isa::TypeSet{ElementType::float8_e4m3} | isa::TypeSet{ElementType::float8_e5m2};

TransferAxis in_fractals(uint64_t count, int64_t destination_stride, int64_t source_stride) {
    return {count, destination_stride * kFractalBytes, source_stride * kFractalBytes};
}

// From `offset` bytes into the source.
void issue_load(Core& core, Op op, const CopyEnds& ends, int64_t offset, const Transfer& transfer) {
    Instruction instruction(op, ends.source->memory == Memory::gm ? Pipe::mte2 : Pipe::mte1);
    const TensorRef source = ends.source->advanced(offset);
    add_ends(instruction, {ends.destination, &source, ends.type, ends.element_bits}, transfer);
    if (is_l0_input(ends.destination->memory)) instruction.operands[0].alignment = kFractalBytes;
    // Unchecked, only a load that is out of range can be endless.
    const auto is_too_long = [](const TransferAxis& axis) { return axis.count > kMostRepeats; };
    if (core.is_checked() || std::any_of(transfer.axes, transfer.axes + transfer.rank, is_too_long))
        expect_distinct_runs(core, instruction, false);
    core.issue(instruction);
}

// Only L1 and GM are sources. Returns whether the load transposes, which one from GM never does.
bool check_route(Core& core, const CopyEnds& ends, bool transposes) {
    require_type(core, Op::load_fractals, ends.type);
    if (ends.source->memory != Memory::gm) {
        require_l1_to_l0(core, kLoadFractals, ends);
        return transposes;
    }
    if (is_l0_input(ends.destination->memory)) {
        require_feature(core, core.architecture().writes_l0_directly, "LoadData from GM to L0A or L0B");
    } else {
        require_memory(core, kLoadFractals, "dst", *ends.destination, Memory::l1);
    }
    if (transposes) {
        core.flag(Rule::parameter_range, report::Severity::warning, "LoadData: ifTranspose does nothing from GM",
                  "load the matrix into L1, and transpose it on its way from there");
    }
    return false;
}

uint32_t whole_squares(Core& core, const char* parameter, uint32_t fractals, ElementType type) {
    const uint32_t per_square = isa::fractals_per_square(type);
    if (fractals % per_square != 0) {
        core.stop(Rule::parameter_range,
                  fmt::format("LoadData: {} is {}, and must be a multiple of {} to transpose {}", parameter, fractals,
                              per_square, name_of(type)),
                  "round it up, and the tensors' sizes with it");
    }
    return fractals / per_square;
}

// The part of a store beside L0A or L0B that belongs to `matrix`.
TensorRef beside(Core& core, const TensorRef& matrix, Memory store, int64_t matrix_bytes_per_byte) {
    const auto offset = static_cast<int64_t>(reinterpret_cast<uintptr_t>(matrix.address) -
                                             reinterpret_cast<uintptr_t>(core.memory(matrix.memory).address));
    return core.memory(store).advanced(offset / matrix_bytes_per_byte);
}

}  // namespace

void require_l1_to_l0(Core& core, const char* api_name, const CopyEnds& ends) {
    require_memory(core, api_name, "src", *ends.source, Memory::l1);
    if (is_l0_input(ends.destination->memory)) return;
    core.stop(Rule::wrong_memory,
              fmt::format("{}: dst is in {}, and must be in L0A or L0B", api_name, name_of(ends.destination->memory)),
              "give it the position A2 or B2");
}

void load_fractal_line(const CopyEnds& ends, const FractalLine& line) {
    Core& core = current_core();
    const bool transposes = check_route(core, ends, line.transposes);
    expect_range(core, kLoadFractals, "repeatTimes", line.repeats, 0, kMostRepeats);
    const int64_t stride = line.descends ? -int64_t{line.source_stride} : line.source_stride;
    const TransferAxis repeats = in_fractals(line.repeats, int64_t{line.destination_gap} + 1, stride);
    const int64_t offset = line.start * kFractalBytes;
    if (!transposes) return issue_load(core, Op::load_fractals, ends, offset, Transfer(kFractalBytes, {repeats}));
    if (ends.element_bits != 16) {
        core.stop(Rule::chip_lacks_type,
                  fmt::format("LoadData: LoadData2DParams transposes only 16-bit types, not {}", name_of(ends.type)),
                  "use LoadDataWithTranspose");
    }
    issue_load(core, Op::load_transposed, ends, offset, Transfer(kFractalBytes, {{1, 0, 0}, repeats}));
}

void load_fractal_grid(const CopyEnds& ends, const FractalGrid& grid) {
    Core& core = current_core();
    require_feature(core, core.architecture().has_grid_loads, "LoadData with LoadData2DParamsV2");
    const bool transposes = check_route(core, ends, grid.transposes);
    expect_range(core, kLoadFractals, "mStep", grid.rows, 0, kMostRepeats);
    expect_range(core, kLoadFractals, "kStep", grid.columns, 0, kMostRepeats);
    expect_range(core, kLoadFractals, "srcStride", grid.source_stride, -UINT16_MAX, UINT16_MAX);
    const int64_t from = grid.source_stride;
    const int64_t to = grid.destination_stride;
    const auto offset =
        static_cast<int64_t>((uint64_t{grid.first_column} * std::abs(from) + grid.first_row) * uint64_t{kFractalBytes});
    Transfer transfer(kFractalBytes);
    if (!transposes) {
        transfer.add(in_fractals(grid.rows, 1, 1));
        transfer.add(in_fractals(grid.columns, to, from));
    } else if (ends.element_bits == 32) {
        transfer.add(in_fractals(2, to, from));
        transfer.add(in_fractals(whole_squares(core, "kStep", grid.columns, ends.type), 1, 2 * from));
        transfer.add(in_fractals(grid.rows, 2 * to, 1));
    } else {
        const int64_t stack = isa::fractals_per_square(ends.type);
        transfer.add(in_fractals(stack, 1, 1));
        transfer.add(in_fractals(grid.columns, stack, from));
        transfer.add(in_fractals(whole_squares(core, "mStep", grid.rows, ends.type), to, stack));
    }
    issue_load(core, transposes ? Op::load_transposed : Op::load_fractals, ends, offset, transfer);
}

void load_scales(const TensorRef& matrix, ElementType matrix_type, const TensorRef& scales, const FractalGrid& grid) {
    Core& core = current_core();
    constexpr const char* kForm = "LoadData with MX scales";
    require_feature(core, core.architecture().bytes_of(Memory::l0a_scales) != 0, kForm);
    require_type(core, kForm, matrix_type, kScaledTypes);
    require_memory(core, kLoadFractals, "srcMx", scales, Memory::l1);
    require_l1_to_l0(core, kLoadFractals, {&matrix, &scales, matrix_type, 0});
    expect_range(core, kLoadFractals, "xStep", grid.rows, 0, kMostRepeats);
    expect_range(core, kLoadFractals, "yStep", grid.columns, 0, kMostRepeats);
    const TensorRef store = beside(core, matrix, matrix.memory == Memory::l0a ? Memory::l0a_scales : Memory::l0b_scales,
                                   isa::kBytesPerScaleByte);
    const int64_t from = int64_t{grid.source_stride} * kBlockBytes;
    issue_load(core, Op::load_scales, {&store, &scales, ElementType::float8_e8m0, 8},
               grid.first_row * std::abs(from) + int64_t{grid.first_column} * kBlockBytes,
               Transfer(uint64_t{grid.columns} * kBlockBytes,
                        {{grid.rows, int64_t{grid.destination_stride} * kBlockBytes, from}}));
}

void load_square_line(const CopyEnds& ends, const SquareLine& line) {
    Core& core = current_core();
    constexpr const char* kApi = "LoadDataWithTranspose";
    const bool has_grids = core.architecture().has_grid_loads;
    require_type(core, Op::load_squares, ends.type);
    require_l1_to_l0(core, kApi, ends);
    require_feature(core, has_grids || !line.counts_fractals, "LoadDataWithTranspose with LoadData2dTransposeParamsV2");
    if (ends.destination->memory == Memory::l0a) {
        require_feature(core, !has_grids, "LoadDataWithTranspose into L0A");
        require_feature(core, ends.element_bits != 4, "LoadDataWithTranspose of int4b_t into L0A");
    }
    if (line.counts_fractals && ends.element_bits == 32) not_modelled("LoadData2dTransposeParamsV2 of a 32-bit type");
    expect_range(core, kApi, "repeatTimes", line.repeats, 0, kMostRepeats);
    const uint32_t per_square = isa::fractals_per_square(ends.type);
    const int64_t unit = line.counts_fractals ? 1 : per_square;
    issue_load(core, Op::load_squares, ends, line.start * unit * kFractalBytes,
               Transfer(kFractalBytes, {in_fractals(per_square, int64_t{line.destination_fractal_gap} + 1,
                                                    int64_t{line.source_fractal_gap} + 1),
                                        in_fractals(line.repeats, int64_t{line.destination_gap} + 1,
                                                    (line.descends ? -unit : unit) * line.source_stride)}));
}

void load_sparse(const CopyEnds& ends, const TensorRef& indices, uint32_t start, uint32_t repeats) {
    Core& core = current_core();
    constexpr const char* kApi = "LoadDataWithSparse";
    require_type(core, Op::load_sparse, ends.type);
    require_memory(core, kApi, "dst", *ends.destination, Memory::l0b);
    require_memory(core, kApi, "src", *ends.source, Memory::l1);
    require_memory(core, kApi, "idx", indices, Memory::l1);
    expect_range(core, kApi, "repeatTimes", repeats, 0, kMostRepeats);
    constexpr int64_t kIndexBytes = kFractalBytes / isa::kBytesPerIndexByte;
    Instruction instruction(Op::load_sparse, Pipe::mte1);
    instruction.add("dst", *ends.destination, ends.type, Role::write, repeats * kFractalBytes).alignment =
        kFractalBytes;
    instruction.add("the index buffer", beside(core, *ends.destination, Memory::sparse_index, isa::kBytesPerIndexByte),
                    ElementType::uint8, Role::write, repeats * kIndexBytes);
    instruction.add("src", ends.source->advanced(start * kFractalBytes), ends.type, Role::read,
                    repeats * kFractalBytes);
    instruction.add("idx", indices.advanced(start * kIndexBytes), ElementType::uint8, Role::read,
                    repeats * kIndexBytes);
    core.issue(instruction);
}

void fill_matrix(const TensorRef& destination, ElementType type, uint64_t value, uint32_t repeats, uint32_t blocks,
                 uint32_t gap) {
    Core& core = current_core();
    require_type(core, Op::fill_matrix, type);
    const bool in_l0 = is_l0_input(destination.memory);
    if (!in_l0) require_memory(core, "Fill", "dst", destination, Memory::l1);
    require_feature(core, !in_l0 || core.architecture().writes_l0_directly, "Fill of L0A or L0B");
    expect_range(core, "Fill", "repeatTimes", repeats, 0, kLargestFill);
    expect_range(core, "Fill", "blockNum", blocks, 0, kLargestFill);
    expect_range(core, "Fill", "dstGap", gap, 0, kLargestFill);
    const int64_t unit = in_l0 ? kFractalBytes : kBlockBytes;
    Instruction instruction(Op::fill_matrix, in_l0 ? Pipe::mte1 : Pipe::mte2);
    instruction.scalar = value;
    Operand& operand = instruction.add("dst", destination, type, Role::write, blocks * unit);
    operand.alignment = unit;
    isa::add_axes(operand.footprint, {{repeats, (int64_t{blocks} + gap) * unit}});
    core.issue(instruction);
}

}  // namespace ascrig::api
