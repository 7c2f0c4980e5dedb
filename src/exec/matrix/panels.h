// Between the cube's fractals and the floats that a micro-kernel takes and gives.
#pragma once

#include <cstddef>
#include <cstdint>

#include "exec/matrix/micro_kernel.h"
#include "isa/matrix.h"

namespace ascrig::exec {

// Some lines of a factor, over some of its depth.
struct Panel {
    // Packing may write this many floats past the panel's last block, and a micro-kernel may read them.
    static constexpr int64_t kSlack = 256;

    const std::byte* base;  // where line 0 has the first block
    const isa::Factor* factor;
    int64_t first_line;  // even
    int64_t width;       // lines; those past the factor's last hold anything
    int64_t blocks;      // of each line
    // For 8- and 4-bit floats: the value of each code, and MicroKernel::kMostLines scales for each 32 steps.
    const float* values;
    const float* scales;
    const isa::MatrixDetails* modes;
};

// Part of a micro-kernel's result, and its place in L0C.
struct Tile {
    const float* values;
    int64_t row_stride;  // floats
    int64_t rows;
    int64_t strips;
    std::byte* accumulators;
    int64_t strip_stride;  // bytes
};

struct PanelKernels {
    void (*pack)(const Panel& panel, float* packed);
    void (*accumulate)(const Tile& tile);
    const MicroKernel& micro_kernel;
};

PanelKernels panel_kernels(ElementType factor_type);

}  // namespace ascrig::exec
