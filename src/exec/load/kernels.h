// The inner loops of the cube's loads. The two sides never overlap: they are in different memories.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "isa/transfer.h"

namespace ascrig::exec {

// Moves a run of whole 32-byte blocks at each point of two axes.
void move_blocks(std::byte* destination, const std::byte* source, uint64_t run, const isa::TransferAxis& inner,
                 const isa::TransferAxis& outer);

// Moves one block at each point of two axes, reading several rows side by side.
void split_rows(std::byte* destination, const std::byte* source, const isa::TransferAxis& columns,
                const isa::TransferAxis& rows);

// The fractals of one square; isa::fractals_per_square says how many count.
struct Square {
    std::array<std::byte*, 4> destination;
    std::array<const std::byte*, 4> source;
};

// Transposes `squares.count` squares, of which `first` is the first.
void transpose_squares(const Square& first, unsigned element_bits, const isa::TransferAxis& squares);

// Reads 16 bytes from each of as many lines as a block has elements, and writes one block for each element of a
// line. Each step of `tiles` does that once.
void transpose_lines(std::byte* destination, int64_t row_stride, const std::byte* source, int64_t line_stride,
                     unsigned element_bytes, const isa::TransferAxis& tiles);
inline constexpr uint64_t kTransposedLineBytes = 16;

}  // namespace ascrig::exec
