#include "exec/load/kernels.h"

#include <algorithm>
#include <cstring>

#include "isa/fractals.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "exec/load/kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ascrig::exec::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using isa::TransferAxis;

constexpr int64_t kBlock = kBlockBytes;
constexpr int64_t kHalfBlock = kTransposedLineBytes;

template <size_t kBytes>
HWY_INLINE void move(std::byte* destination, const std::byte* source) {
    const hn::CappedTag<uint64_t, kBytes / sizeof(uint64_t)> words;
    for (size_t index = 0; index < kBytes / sizeof(uint64_t); index += hn::Lanes(words)) {
        hn::StoreU(hn::LoadU(words, reinterpret_cast<const uint64_t*>(source) + index), words,
                   reinterpret_cast<uint64_t*>(destination) + index);
    }
}

void move_blocks(std::byte* destination, const std::byte* source, uint64_t run, const TransferAxis& inner_axis,
                 const TransferAxis& outer) {
    const TransferAxis inner = inner_axis;
    for (int64_t line = 0; line < static_cast<int64_t>(outer.count); ++line) {
        std::byte* to = destination + line * outer.destination_stride;
        const std::byte* from = source + line * outer.source_stride;
        for (uint64_t step = 0; step < inner.count; ++step) {
            if (run == isa::kFractalBytes) {
                move<isa::kFractalBytes>(to, from);
            } else {
                std::memcpy(to, from, run);
            }
            to += inner.destination_stride;
            from += inner.source_stride;
        }
    }
}

// A band of rows fills whole cache lines of each column, and keeps several misses to GM in flight.
template <int64_t kRows>
HWY_INLINE void split_band(std::byte* destination, const std::byte* source, TransferAxis columns, TransferAxis rows) {
    for (uint64_t column = 0; column < columns.count; ++column) {
#pragma GCC unroll 8
        for (int64_t row = 0; row < kRows; ++row) {
            move<kBlockBytes>(destination + row * rows.destination_stride, source + row * rows.source_stride);
        }
        destination += columns.destination_stride;
        source += columns.source_stride;
    }
}

void split_rows(std::byte* destination, const std::byte* source, const TransferAxis& columns,
                const TransferAxis& rows) {
    constexpr int64_t kBand = 4;
    const auto count = static_cast<int64_t>(rows.count);
    int64_t row = 0;
    for (; row + kBand <= count; row += kBand) {
        split_band<kBand>(destination + row * rows.destination_stride, source + row * rows.source_stride, columns,
                          rows);
    }
    for (; row < count; ++row) {
        split_band<1>(destination + row * rows.destination_stride, source + row * rows.source_stride, columns, rows);
    }
}

// Two tiles of 16-byte lines, transposed and laid side by side as rows of one block each.
template <class Word>
HWY_INLINE void transpose_tiles(std::byte* destination, int64_t row_stride, const std::byte* left,
                                const std::byte* right, int64_t line_stride) {
    constexpr int64_t kSide = kHalfBlock / sizeof(Word);
#if HWY_TARGET == HWY_SCALAR
    for (int64_t row = 0; row < kSide; ++row) {
        for (int64_t line = 0; line < 2 * kSide; ++line) {
            std::memcpy(destination + row * row_stride + line * sizeof(Word),
                        (line < kSide ? left : right) + line % kSide * line_stride + row * sizeof(Word), sizeof(Word));
        }
    }
#else
    // Interleaving keeps to 16-byte parts of a vector, so a wide one does both tiles at once.
    const hn::CappedTag<Word, 2 * kSide> words;
    const hn::FixedTag<Word, kSide> part;
    for (int64_t tile = 0; tile < 2; tile += hn::MaxLanes(words) / kSide) {
        hn::Vec<decltype(words)> lines[kSide];
#pragma GCC unroll 16
        for (int64_t line = 0; line < kSide; ++line) {
            const auto load = [&](const std::byte* from) HWY_ATTR {
                return hn::LoadU(part, reinterpret_cast<const Word*>(from + line * line_stride));
            };
#if HWY_MAX_BYTES > 16
            lines[line] = hn::Combine(words, load(right), load(left));
#else
            lines[line] = load(tile == 0 ? left : right);
#endif
        }
#pragma GCC unroll 4
        for (int64_t width = 1; width < kSide; width *= 2) {
            hn::Vec<decltype(words)> woven[kSide];
#pragma GCC unroll 8
            for (int64_t line = 0; line < kSide / 2; ++line) {
                woven[2 * line] = hn::InterleaveLower(words, lines[line], lines[line + kSide / 2]);
                woven[2 * line + 1] = hn::InterleaveUpper(words, lines[line], lines[line + kSide / 2]);
            }
#pragma GCC unroll 16
            for (int64_t line = 0; line < kSide; ++line) lines[line] = woven[line];
        }
#pragma GCC unroll 16
        for (int64_t row = 0; row < kSide; ++row) {
            hn::StoreU(lines[row], words, reinterpret_cast<Word*>(destination + row * row_stride + tile * kHalfBlock));
        }
    }
#endif
}

// Two elements share a byte, the first in its low half.
void transpose_nibbles(const Square& square, int64_t to, int64_t from) {
    constexpr int64_t kRows = isa::kFractalRows;
    for (int64_t row = 0; row < 2 * kBlock; ++row) {
        for (int64_t pair = 0; pair < kBlock; ++pair) {
            const std::byte* upper = square.source[2 * pair / kRows] + from + 2 * pair % kRows * kBlock + row / 2;
            const auto nibble = [&](std::byte both) { return both >> row % 2 * 4 & std::byte{0xf}; };
            square.destination[row / kRows][to + row % kRows * kBlock + pair] = nibble(upper[0]) | nibble(upper[kBlock])
                                                                                                       << 4;
        }
    }
}

void transpose_squares(const Square& first, unsigned element_bits, const TransferAxis& squares) {
    const auto& [out, in] = first;
    for (int64_t step = 0; step < static_cast<int64_t>(squares.count); ++step) {
        const int64_t to = step * squares.destination_stride;
        const int64_t from = step * squares.source_stride;
        if (element_bits == 16) {
            for (int64_t half = 0; half < 2; ++half) {
                const std::byte* top = in[0] + from + half * kHalfBlock;
                transpose_tiles<uint16_t>(out[0] + to + half * 8 * kBlock, kBlock, top, top + 8 * kBlock, kBlock);
            }
        } else if (element_bits == 8) {
            for (int64_t half = 0; half < 2; ++half) {
                const int64_t offset = from + half * kHalfBlock;
                transpose_tiles<uint8_t>(out[half] + to, kBlock, in[0] + offset, in[1] + offset, kBlock);
            }
        } else if (element_bits == 32) {
            for (int64_t tile = 0; tile < 8; ++tile) {
                const int64_t half = tile / 4;
                const int64_t quarter = tile % 4;
                const std::byte* top = in[quarter / 2] + from + half * 8 * kBlock + quarter % 2 * kHalfBlock;
                transpose_tiles<uint32_t>(out[half] + to + quarter * 4 * kBlock, kBlock, top, top + 4 * kBlock, kBlock);
            }
        } else {
            transpose_nibbles(first, to, from);
        }
    }
}

void transpose_lines(std::byte* destination, int64_t row_stride, const std::byte* source, int64_t line_stride,
                     unsigned element_bytes, const TransferAxis& tiles) {
    for (uint64_t step = 0; step < tiles.count; ++step) {
        const std::byte* right = source + kHalfBlock / element_bytes * line_stride;
        switch (element_bytes) {
            case 1: transpose_tiles<uint8_t>(destination, row_stride, source, right, line_stride); break;
            case 2: transpose_tiles<uint16_t>(destination, row_stride, source, right, line_stride); break;
            default: transpose_tiles<uint32_t>(destination, row_stride, source, right, line_stride);
        }
        destination += tiles.destination_stride;
        source += tiles.source_stride;
    }
}

}  // namespace ascrig::exec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ascrig::exec {

HWY_EXPORT(move_blocks);
HWY_EXPORT(split_rows);
HWY_EXPORT(transpose_squares);
HWY_EXPORT(transpose_lines);

void move_blocks(std::byte* destination, const std::byte* source, uint64_t run, const isa::TransferAxis& inner,
                 const isa::TransferAxis& outer) {
    HWY_DYNAMIC_DISPATCH(move_blocks)(destination, source, run, inner, outer);
}

void split_rows(std::byte* destination, const std::byte* source, const isa::TransferAxis& columns,
                const isa::TransferAxis& rows) {
    HWY_DYNAMIC_DISPATCH(split_rows)(destination, source, columns, rows);
}

void transpose_squares(const Square& first, unsigned element_bits, const isa::TransferAxis& squares) {
    HWY_DYNAMIC_DISPATCH(transpose_squares)(first, element_bits, squares);
}

void transpose_lines(std::byte* destination, int64_t row_stride, const std::byte* source, int64_t line_stride,
                     unsigned element_bytes, const isa::TransferAxis& tiles) {
    HWY_DYNAMIC_DISPATCH(transpose_lines)(destination, row_stride, source, line_stride, element_bytes, tiles);
}

}  // namespace ascrig::exec
#endif
