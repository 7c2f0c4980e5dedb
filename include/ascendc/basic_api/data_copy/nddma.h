// The 950's multi-dimensional DataCopy from GM to UB.
#pragma once

#include <cstdint>

#include "basic_api/data_copy/blocks.h"

namespace AscendC {

struct NdDmaConfig {
    static constexpr uint16_t unsetPad = ascrig::api::NddmaLoops::kPerAxis;

    bool isNearestValueMode = false;
    uint16_t loopLpSize = unsetPad;
    uint16_t loopRpSize = unsetPad;
    bool ascOptimize = false;  // a reserved hint
};

template <uint8_t dim>
struct NdDmaLoopInfo {
    static_assert(dim >= 1 && dim <= 5, "NDDMA has 1 to 5 dimensions: loop over the others");

    uint64_t loopSrcStride[dim] = {0};
    uint32_t loopDstStride[dim] = {0};
    uint32_t loopSize[dim] = {0};
    uint8_t loopLpSize[dim] = {0};
    uint8_t loopRpSize[dim] = {0};
};

template <class T, uint8_t dim>
struct NdDmaParams {
    NdDmaLoopInfo<dim> loopInfo;
    T constantValue{};
};

inline constexpr NdDmaConfig kDefaultNdDmaConfig{};

using MultiCopyConfig = NdDmaConfig;
template <uint8_t dim>
using MultiCopyLoopInfo = NdDmaLoopInfo<dim>;
template <class T, uint8_t dim>
using MultiCopyParams = NdDmaParams<T, dim>;
inline constexpr MultiCopyConfig kDefaultMultiCopyConfig{};

template <class T, uint8_t dim, const NdDmaConfig& config = kDefaultNdDmaConfig>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const NdDmaParams<T, dim>& params) {
    const NdDmaLoopInfo<dim>& loops = params.loopInfo;
    ascrig::api::load_nddma(
        detail::copy_ends(dst, src),
        {dim, loops.loopSrcStride, loops.loopDstStride, loops.loopSize, loops.loopLpSize, loops.loopRpSize,
         config.loopLpSize, config.loopRpSize, config.isNearestValueMode, detail::scalar_bits(params.constantValue)});
}

inline void NdDmaDci() { ascrig::api::invalidate_nddma_cache(); }

}  // namespace AscendC
