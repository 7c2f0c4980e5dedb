// The operations in ops/matrix.def. Operand 0 is the result, and 1 and 2 are the factors, all in whole fractals. The
// factors' MX scales or the right one's sparse indices come next, and the bias last.
#pragma once

#include <cstdint>

#include "ascrig/api/mmad.h"
#include "ascrig/instruction.h"
#include "isa/fractals.h"

namespace ascrig::isa {

// L0C holds a matrix as strips of 16 columns, each row after row.
inline constexpr int64_t kStripColumns = 16;
inline constexpr int64_t kAccumulatorBytes = 4;
inline constexpr int64_t kStripRowBytes = kStripColumns * kAccumulatorBytes;

inline constexpr int64_t kElementsPerScale = 32;

// Where a factor's fractals are. A line is a row of the left factor or a column of the right one.
struct Factor {
    int64_t lines;         // padding included
    int64_t depth;         // elements along k
    int64_t line_stride;   // bytes from one fractal to that of the next 16 lines
    int64_t depth_stride;  // bytes from one block of a line to its next

    int64_t offset_of(int64_t line) const {
        return line / kFractalRows * line_stride + line % kFractalRows * kBlockBytes;
    }
    // The line of the byte at `offset`, and how many bytes of the line come before it.
    int64_t line_at(int64_t offset) const {
        if (lines == 1) return 0;
        if (depth_stride == lines * kBlockBytes) return offset % depth_stride / kBlockBytes;
        return offset / line_stride * kFractalRows + offset % kFractalBytes / kBlockBytes;
    }
    int64_t depth_offset_at(int64_t offset) const {
        return (offset - offset_of(line_at(offset))) / depth_stride * kBlockBytes + offset % kBlockBytes;
    }

    int64_t scale_pairs() const { return (depth + 2 * kElementsPerScale - 1) / (2 * kElementsPerScale); }
    // Of the MX scale of a line's `group`-th 32 elements.
    int64_t scale_offset_of(int64_t line, int64_t group) const {
        return (line / kFractalRows * scale_pairs() + group / 2) * kBlockBytes + line % kFractalRows * 2 + group % 2;
    }
    int64_t line_of_scale_at(int64_t offset) const {
        return offset / kBlockBytes / scale_pairs() * kFractalRows + offset % kBlockBytes / 2;
    }
};

struct MatrixDetails {
    Factor left;           // one line for a GEMV
    Factor right;          // half as deep if it is sparse
    int64_t strip_stride;  // bytes
    api::Addend addend;
    uint8_t dropped_bits;  // of a float's mantissa, for HF32
    bool ties_to_even;
    bool saturates;
};

inline const Operand& bias_of(const Instruction& instruction) { return *(instruction.end() - 1); }

// The documents' threshold: a product of this many fractals needs no barrier next to another into the same L0C.
inline bool is_long_product(const MatrixDetails& product) {
    constexpr int64_t kLeastFractals = 10;
    return product.strip_stride / (kFractalRows * kStripRowBytes) * (product.right.lines / kStripColumns) >=
           kLeastFractals;
}

}  // namespace ascrig::isa
