// The operands and details of the operations in ops/load.def.
//
// load_nd_as_nz, load_dn_as_nz: dst is one NZ row at each of (rows, columns, matrices); src is a run at each of
//   (lines, matrices), where a line is a row or a column. An operand 2 is cleared.
// load_transposed, load_squares: both are a fractal at each point of three axes, and the first spans one square.
// load_sparse: dst, the index buffer, src and idx, all contiguous.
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

}  // namespace ascrig::isa
