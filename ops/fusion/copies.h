// Copies of a tile between GM and UB.
#pragma once

#include "pipeline.h"

namespace fusion {

template <bool kLoads, class T>
__aicore__ inline void copy_bursts(const Local<T>& ub, const Global<T>& gm, int64_t offset, const Bursts& bursts) {
    const Loop& rows = bursts.rows;
    const uint32_t bytes = bursts.length * sizeof(T);
    const uint32_t gm_gap = rows.size == 1 ? 0 : rows.gm * sizeof(T) - bytes;
    const uint32_t ub_gap = rows.size == 1 ? 0 : (rows.ub * sizeof(T) - bytes) / kBlockBytes;
    const int64_t calls = bursts.calls.points();
    for (int64_t call = 0; call < calls; ++call) {
        const Loop place = bursts.calls.locate(call);
        for (int64_t row = 0; row < rows.size; row += Bursts::kMostRows) {
            const auto count = static_cast<uint16_t>(smaller(rows.size - row, Bursts::kMostRows));
            const Local<T> near = ub[place.ub + row * rows.ub];
            const Global<T> far = gm[offset + place.gm + row * rows.gm];
            if constexpr (kLoads) {
                AscendC::DataCopyPad(near, far, AscendC::DataCopyExtParams(count, bytes, gm_gap, ub_gap, 0),
                                     AscendC::DataCopyPadExtParams<T>(false, 0, 0, T()));
            } else {
                AscendC::DataCopyPad(far, near, AscendC::DataCopyExtParams(count, bytes, ub_gap, gm_gap, 0));
            }
        }
    }
}

template <class T>
__aicore__ inline void load(const Local<T>& to, const Global<T>& from, const View& view, const Tiles& tile, Axes axes) {
    copy_bursts<true>(to, from, tile.offset(view), Bursts(loops_of(tile, axes, axes, view), sizeof(T)));
}

template <class T>
__aicore__ inline void store(const Global<T>& to, const Local<T>& from, const View& view, const Tiles& tile,
                             Axes axes) {
    copy_bursts<false>(from, to, tile.offset(view), Bursts(loops_of(tile, axes, axes, view), sizeof(T)));
}

template <class T>
__aicore__ inline void load_staged(const Local<T>& to, const Global<T>& from, const View& view, const Tiles& tile) {
    const Staging staging(tile, view, sizeof(T));
    copy_bursts<true>(to, from, tile.offset(view) + staging.first, Bursts(staging.loops, sizeof(T)));
}

// Within UB, in whole blocks.
template <class T>
__aicore__ inline void copy(const Local<T>& to, const Local<T>& from, uint32_t count) {
    AscendC::DataCopy(to, from, round_up(count, kBlockBytes / sizeof(T)));
}

#if __NPU_ARCH__ == 3510

// Broadcasts and transposes on the way in. Loops that the descriptor does not need take one step.
template <class T>
__aicore__ inline void load_nddma(const Local<T>& to, const Global<T>& from, const View& view, const Tiles& tile,
                                  Axes axes) {
    const Descriptor descriptor(loops_of(tile, axes, axes, view));
    AscendC::NdDmaParams<T, kNddmaRank> params{};
    for (int32_t index = 0; index < kNddmaRank; ++index) {
        const Loop loop = index < descriptor.loops.rank ? descriptor.loops.at[index] : Loop{1, 0, tile.count(axes)};
        params.loopInfo.loopSize[index] = loop.size;
        params.loopInfo.loopSrcStride[index] = loop.gm;
        params.loopInfo.loopDstStride[index] = loop.ub;
    }
    const int64_t calls = descriptor.calls.points();
    for (int64_t call = 0; call < calls; ++call) {
        const Loop place = descriptor.calls.locate(call);
        AscendC::DataCopy<T, kNddmaRank>(to[place.ub], from[tile.offset(view) + place.gm], params);
    }
}

#endif

}  // namespace fusion
