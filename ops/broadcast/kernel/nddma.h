// Broadcasting while loading, with the 950's multi-dimensional copy.
#pragma once

#include "tile.h"

namespace broadcast {

#if __NPU_ARCH__ == 3510

__aicore__ inline void prepare_nddma() { AscendC::NdDmaDci(); }

// One call covers the innermost five axes. The tile's other axes, if it has more, are looped over.
template <class Bits>
__aicore__ inline void nddma_in(const AscendC::LocalTensor<Bits>& to, const AscendC::GlobalTensor<Bits>& from,
                                const Tiling& tiling, const InputTiling& input, uint32_t rows) {
    AscendC::NdDmaParams<Bits, kNddmaMaxRank> params{};
    uint32_t axis = tiling.rank;
    uint32_t covered = 1;
    for (uint32_t loop = 0; loop < kNddmaMaxRank; ++loop) {
        const bool spare = axis == tiling.split_axis;
        if (!spare) --axis;
        params.loopInfo.loopSize[loop] = spare ? 1 : extent_of(tiling, rows, axis);
        params.loopInfo.loopSrcStride[loop] = spare ? 0 : input.stride[axis];
        params.loopInfo.loopDstStride[loop] = covered;
        covered *= params.loopInfo.loopSize[loop];
    }

    const uint32_t calls = elements_of(tiling, rows) / covered;
    for (uint32_t call = 0; call < calls; ++call) {
        uint64_t source = 0;
        for (uint32_t outer = axis, rest = call; outer-- > tiling.split_axis;) {
            const uint32_t extent = extent_of(tiling, rows, outer);
            source += rest % extent * input.stride[outer];
            rest /= extent;
        }
        AscendC::DataCopy<Bits, kNddmaMaxRank>(to[call * round_up_to_block<Bits>(covered)], from[source], params);
    }
}

#else  // The host never chooses Load::nddma for a chip without it.

__aicore__ inline void prepare_nddma() { AscendC::Trap(); }

template <class... Arguments>
__aicore__ inline void nddma_in(const Arguments&...) {}

#endif

}  // namespace broadcast
