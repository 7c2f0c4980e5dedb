// The operands and details of the operations in ops/load.def.
//
// load_nd_as_nz, load_dn_as_nz: dst is one NZ row at each of (rows, columns, matrices); src is a run at each of
//   (lines, matrices), where a line is a row or a column. An operand 2 is cleared.
// load_transposed, load_squares: both are a fractal at each point of three axes, and the first spans one square.
// load_sparse: dst, the index buffer, src and idx, all contiguous.
// load_image: ImageDetails. It pads with Instruction::scalar.
// The others move the runs of src to those of dst.
#pragma once

#include <cstdint>

#include "ascrig/element_type.h"
#include "isa/fractals.h"

namespace ascrig::isa {

// The elements in one row of a fractal.
constexpr uint32_t fractal_columns(ElementType type) { return kBlockBytes * 8 / bits_of(type); }

// A transposition works on squares. 32-bit fractals make one side by side, and narrow ones one below the other.
constexpr uint32_t fractals_per_square(ElementType type) { return bits_of(type) == 32 ? 2 : 16 / bits_of(type); }

// The feature map is planes of one block for each pixel, and then perhaps one plane of `tail_bytes` for each. Its
// expansion has a row for each place of the filter, which holds the pixels under the filter, plane after plane.
struct ImageDetails {
    struct Direction {
        int32_t pixels;
        int32_t padding;  // before the first pixel
        int32_t places;   // of the filter
        int32_t filter;
        int32_t stride;
        int32_t dilation;
    };
    // The rows, or the blocks of a row, that are loaded: `repeats` pieces, which arrive `pitch` apart.
    struct Selection {
        int32_t start;
        int32_t extent;
        int32_t pitch;
        int32_t repeats;
        int32_t stride;

        int64_t size() const { return int64_t{pitch} * repeats; }
        // Negative if nothing arrives there.
        int64_t source_of(int64_t index) const {
            const int64_t within = repeats == 1 ? index : index % pitch;
            if (index >= size() || within >= extent) return -1;
            return start + within + (repeats == 1 ? 0 : index / pitch * stride);
        }
    };

    Direction across;
    Direction down;
    int32_t planes;
    int32_t tail_bytes;
    Selection rows;
    Selection blocks;
    int64_t origin;     // of the feature map, from the source's base
    uint32_t boundary;  // if not 0, offsets from that base wrap round at it
    bool transposes;
    bool is_plain;  // the expansion is the map itself, and src is its strided part; otherwise src is late
};

}  // namespace ascrig::isa
