// DataCopyPad, and the registers that it reads.
#pragma once

#include <cstdint>

#include "basic_api/data_copy/blocks.h"

namespace AscendC {

// The strides have the 950's type on both chips; the library checks the chip's own range.
struct DataCopyExtParams {
    DataCopyExtParams() = default;
    constexpr DataCopyExtParams(uint16_t count, uint32_t len, int64_t srcStrideIn, int64_t dstStrideIn, uint32_t rsvIn)
        : blockCount(count), blockLen(len), srcStride(srcStrideIn), dstStride(dstStrideIn), rsv(rsvIn) {}

    uint16_t blockCount = 1;
    uint32_t blockLen = 0;
    int64_t srcStride = 0;
    int64_t dstStride = 0;
    uint32_t rsv = 0;
};

template <class T>
struct DataCopyPadExtParams {
    DataCopyPadExtParams() = default;
    constexpr DataCopyPadExtParams(bool isPadValue, uint8_t leftPadValue, uint8_t rightPadValue, T padValue)
        : isPad(isPadValue), leftPadding(leftPadValue), rightPadding(rightPadValue), paddingValue(padValue) {}

    bool isPad = false;
    uint8_t leftPadding = 0;
    uint8_t rightPadding = 0;
    T paddingValue{};
};

// Its paddingValue holds an element's bits.
struct DataCopyPadParams : DataCopyPadExtParams<uint64_t> {
    using DataCopyPadExtParams::DataCopyPadExtParams;
};

enum class PaddingMode : uint8_t { Normal = 0, Compact };

struct LoopModeParams {
    LoopModeParams() = default;
    constexpr LoopModeParams(uint32_t loop1SizeIn, uint32_t loop2SizeIn, uint64_t loop1SrcStrideIn,
                             uint64_t loop1DstStrideIn, uint64_t loop2SrcStrideIn, uint64_t loop2DstStrideIn)
        : loop1Size(loop1SizeIn),
          loop2Size(loop2SizeIn),
          loop1SrcStride(loop1SrcStrideIn),
          loop1DstStride(loop1DstStrideIn),
          loop2SrcStride(loop2SrcStrideIn),
          loop2DstStride(loop2DstStrideIn) {}

    uint32_t loop1Size = 0;
    uint32_t loop2Size = 0;
    uint64_t loop1SrcStride = 0;
    uint64_t loop1DstStride = 0;
    uint64_t loop2SrcStride = 0;
    uint64_t loop2DstStride = 0;
};

enum class DataCopyMVType : uint8_t { UB_TO_OUT = 0, OUT_TO_UB = 1 };

namespace detail {
template <class T>
ascrig::api::Padding padding(const DataCopyPadExtParams<T>& params) {
    return {params.isPad, params.leftPadding, params.rightPadding, scalar_bits(params.paddingValue)};
}
}  // namespace detail

template <class T, PaddingMode mode = PaddingMode::Normal>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyExtParams& dataCopyParams,
                 const DataCopyPadExtParams<PrimT<T>>& padParams) {
    ascrig::api::load_padded(detail::copy_ends(dst, src), detail::bursts(dataCopyParams), detail::padding(padParams),
                             mode == PaddingMode::Compact);
}

template <class T, PaddingMode mode = PaddingMode::Normal>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& dataCopyParams,
                 const DataCopyPadParams& padParams) {
    ascrig::api::load_padded(detail::copy_ends(dst, src), detail::bursts(dataCopyParams), detail::padding(padParams),
                             mode == PaddingMode::Compact);
}

template <class T, PaddingMode mode = PaddingMode::Normal>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyExtParams& dataCopyParams) {
    ascrig::api::store_padded(detail::copy_ends(dst, src), detail::bursts(dataCopyParams),
                              mode == PaddingMode::Compact);
}

template <class T, PaddingMode mode = PaddingMode::Normal>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& dataCopyParams) {
    ascrig::api::store_padded(detail::copy_ends(dst, src), detail::bursts(dataCopyParams),
                              mode == PaddingMode::Compact);
}

template <class T, TPosition pos = TPosition::MAX>
void SetPadValue(T paddingValue) {
    static_assert(pos == TPosition::MAX || GetPhyType(pos) == Hardware::UB,
                  "SetPadValue: pos must be VECIN, VECOUT or MAX");
    ascrig::api::set_pad_value(ascrig::kElementType<T>, detail::scalar_bits(paddingValue));
}

inline void SetLoopModePara(const LoopModeParams& loopParams, DataCopyMVType type) {
    ascrig::api::set_copy_loops(type == DataCopyMVType::OUT_TO_UB,
                                {loopParams.loop1Size, loopParams.loop1SrcStride, loopParams.loop1DstStride},
                                {loopParams.loop2Size, loopParams.loop2SrcStride, loopParams.loop2DstStride});
}

inline void ResetLoopModePara(DataCopyMVType type) { SetLoopModePara({1, 1, 0, 0, 0, 0}, type); }

}  // namespace AscendC
