// The parts that are compiled for each SIMD target: shortcuts for the commonest operations, and a few primitives.
#pragma once

#include <cstddef>

#include "ascrig/api/registers.h"

namespace ascrig::reg {

// On the bytes of whole registers. Only `copy` and `blend` may write where they read.
struct Primitives {
    using Shuffle = void (*)(std::byte* to, const std::byte* first, const std::byte* second);

    void (*copy)(std::byte* to, const std::byte* from);
    void (*blend)(std::byte* to, const std::byte* chosen, const std::byte* other, const Bits& selected);
    // Of floats, with the same bits as the shortcuts give.
    void (*exp_sub)(std::byte* to, const std::byte* first, const std::byte* second, bool flushes);
    Shuffle zip[4];  // by the logarithm of the width
    Shuffle unzip[4][2];
};

extern Primitives primitives;

// Fills `primitives`, `kernels`, `load` and `store` from the best target that Highway allows at this moment.
void choose_kernels();

}  // namespace ascrig::reg
