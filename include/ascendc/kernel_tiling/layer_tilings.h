// The tilings of softmax, TopK, the normalisations, Pad and Transpose, as kernels see them.
#pragma once

#include <cstdint>

#define ASCRIG_FIELD(type, name) type name = 0;
#define ASCRIG_TILING(name, fields) \
    namespace AscendC::tiling {     \
    struct name {                   \
        fields                      \
    };                              \
    }                               \
    using AscendC::tiling::name;
#include "kernel_tiling/layer_tilings.def"
#undef ASCRIG_TILING
#undef ASCRIG_FIELD
