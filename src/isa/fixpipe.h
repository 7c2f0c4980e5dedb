// The operations in ops/fixpipe.def. Each side has an operand for its whole strips and, where the last strip is
// narrower, one for that. The destination's come first, then the source's, then any table of quantisers.
#pragma once

#include <cstdint>

#include "isa/conversions.h"
#include "isa/matrix.h"

namespace ascrig::isa {

// Matrices in strips of `width` columns. Row-major ones have one strip, and column-major ones a strip for each column.
struct Strips {
    int64_t columns;
    int64_t width;
    int64_t element_bytes;
    // Bytes.
    int64_t strip_stride;
    int64_t row_stride;
    int64_t last_row_stride;  // in a last, narrower strip
    int64_t matrix_stride;

    int64_t offset_of(int64_t matrix, int64_t row, int64_t column) const {
        const int64_t strip = column / width;
        return matrix * matrix_stride + strip * strip_stride +
               row * (strip < columns / width ? row_stride : last_row_stride) + column % width * element_bytes;
    }
};

// Instruction::scalar is the quantiser, unless each column has its own.
struct FixpipeDetails {
    enum class Scaling : uint8_t { none, scalar, by_column };

    Strips destination;  // its columns beyond the source's get zeros
    Strips source;
    uint32_t matrices;
    uint32_t rows;
    uint8_t source_operand;
    Scaling scaling;
    bool relu;
    bool honours_shift;     // the chip reads a quantiser's shift bits
    Conversion conversion;  // of the scaled value
};

}  // namespace ascrig::isa
