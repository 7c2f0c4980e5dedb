#include <algorithm>
#include <cstring>

#include "ascrig/float16.h"
#include "exec/copy/strided.h"
#include "exec/execute.h"
#include "exec/load/image.h"
#include "exec/load/kernels.h"
#include "isa/loads.h"

namespace ascrig::exec {
namespace {

using isa::Transfer;
using isa::TransferAxis;

TransferAxis axis_of(const Transfer& transfer, unsigned index) {
    return index < transfer.rank ? transfer.axes[index] : TransferAxis{1, 0, 0};
}

void move_runs(const Footprint& destination, const Footprint& source) {
    const Transfer loops = isa::transfer_between(destination, source);
    move_blocks(destination.base, source.base, loops.run, axis_of(loops, 0), axis_of(loops, 1));
}

// One matrix of an Op::load_nd_as_nz or Op::load_dn_as_nz.
struct NzMatrix {
    std::byte* destination;
    const std::byte* source;
    int64_t row_bytes;  // in one column of the destination
    Axis rows;
    Axis columns;
    int64_t line_bytes;
    Axis lines;
};

void split_matrix(const NzMatrix& matrix) {
    const auto& [destination, source, row_bytes, rows, columns, line_bytes, lines] = matrix;
    const int64_t whole = row_bytes == kBlockBytes ? line_bytes / kBlockBytes : 0;
    split_rows(destination, source, {static_cast<uint64_t>(whole), columns.stride, kBlockBytes},
               {rows.count, rows.stride, lines.stride});
    const int64_t tail = line_bytes - whole * kBlockBytes;
    if (tail == 0) return;
    for (int64_t row = 0; row < static_cast<int64_t>(rows.count); ++row) {
        std::byte* to = destination + whole * columns.stride + row * rows.stride;
        std::memset(to, 0, row_bytes);
        std::memcpy(to, source + row * lines.stride + whole * kBlockBytes, tail);
    }
}

void transpose_matrix(const NzMatrix& matrix, int64_t element) {
    const auto& [destination, source, row_bytes, rows, columns, line_bytes, lines] = matrix;
    const int64_t width = row_bytes / element;
    const int64_t tile_rows = kTransposedLineBytes / element;
    for (int64_t column = 0; column < static_cast<int64_t>(columns.count); ++column) {
        std::byte* to = destination + column * columns.stride;
        const std::byte* from = source + column * width * lines.stride;
        const int64_t present = std::min(width, static_cast<int64_t>(lines.count) - column * width);
        const int64_t tiles = present * element == kBlockBytes ? line_bytes / kTransposedLineBytes : 0;
        transpose_lines(to, rows.stride, from, lines.stride, element,
                        {static_cast<uint64_t>(tiles), tile_rows * rows.stride, kTransposedLineBytes});
        for (int64_t row = tiles * tile_rows; row < static_cast<int64_t>(rows.count); ++row) {
            std::memset(to + row * rows.stride, 0, row_bytes);
            move_strided(to + row * rows.stride, from + row * element,
                         Transfer(element, {{static_cast<uint64_t>(present), element, lines.stride}}));
        }
    }
}

void load_as_nz(const Instruction& instruction) {
    const Footprint& to = instruction.operands[0].footprint;
    const Footprint& from = instruction.operands[1].footprint;
    if (from.run == 0) return;
    for (int64_t index = 0; index < static_cast<int64_t>(to.axes[2].count); ++index) {
        const NzMatrix matrix{to.base + index * to.axes[2].stride,
                              from.base + index * from.axes[1].stride,
                              static_cast<int64_t>(to.run),
                              to.axes[0],
                              to.axes[1],
                              static_cast<int64_t>(from.run),
                              from.axes[0]};
        if (instruction.op == Op::load_nd_as_nz) {
            split_matrix(matrix);
        } else {
            transpose_matrix(matrix, static_cast<int64_t>(from.run / to.axes[0].count));
        }
    }
}

void load_transposed(const Instruction& instruction) {
    const Footprint& destination = instruction.operands[0].footprint;
    const Footprint& source = instruction.operands[1].footprint;
    const Transfer loops = isa::transfer_between(destination, source);
    for_each_point(destination.base, source.base, loops, 2, [&](std::byte* to, const std::byte* from) {
        Square square{};
        for (int64_t index = 0; index < static_cast<int64_t>(loops.axes[0].count); ++index) {
            square.destination[index] = to + index * loops.axes[0].destination_stride;
            square.source[index] = from + index * loops.axes[0].source_stride;
        }
        transpose_squares(square, bits_of(instruction.operands[0].type), loops.axes[1]);
    });
}

void load_bias(const Instruction& instruction) {
    const Operand& destination = instruction.operands[0];
    const Operand& source = instruction.operands[1];
    if (destination.footprint.run == source.footprint.run) return move_runs(destination.footprint, source.footprint);
    const Transfer loops = isa::transfer_between(destination.footprint, source.footprint);
    for_each_point(
        destination.footprint.base, source.footprint.base, loops, 0, [&](std::byte* to, const std::byte* from) {
            for (uint64_t offset = 0; offset < loops.run; offset += sizeof(uint16_t)) {
                uint16_t bits = 0;
                std::memcpy(&bits, from + offset, sizeof bits);
                const float wide = source.type == ElementType::float16 ? static_cast<float>(Float16::from_bits(bits))
                                                                       : static_cast<float>(BFloat16::from_bits(bits));
                std::memcpy(to + 2 * offset, &wide, sizeof wide);
            }
        });
}

}  // namespace

void execute_load(const Instruction& instruction) {
    const Operand* operands = instruction.operands;
    switch (instruction.op) {
        case Op::load_nd_as_nz:
        case Op::load_dn_as_nz:
            if (instruction.operand_count > 2) {
                const Footprint& filler = operands[2].footprint;
                const std::byte zero{};
                fill_rows(filler.base, &zero, 1, filler.run, {filler.axes[0].count, filler.axes[0].stride, 0});
            }
            return load_as_nz(instruction);
        case Op::load_transposed:
        case Op::load_squares: return load_transposed(instruction);
        case Op::load_image: return load_image(instruction);
        case Op::load_bias: return load_bias(instruction);
        case Op::load_sparse:
            move_runs(operands[0].footprint, operands[2].footprint);
            return move_runs(operands[1].footprint, operands[3].footprint);
        case Op::fill_matrix: {
            const Footprint& rows = operands[0].footprint;
            return fill_rows(rows.base, reinterpret_cast<const std::byte*>(&instruction.scalar),
                             bits_of(operands[0].type) / 8, rows.run, {rows.axes[0].count, rows.axes[0].stride, 0});
        }
        default: return move_runs(operands[0].footprint, operands[1].footprint);
    }
}

}  // namespace ascrig::exec
