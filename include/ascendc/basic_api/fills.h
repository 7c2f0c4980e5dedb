// Duplicate, Brcb and CreateVecIndex.
#pragma once

#include <cstdint>

#include "ascrig/api/fills.h"
#include "basic_api/vector_params.h"

namespace AscendC {

template <class T>
void Duplicate(const LocalTensor<T>& dst, const PrimT<T>& scalarValue, const int32_t& count) {
    ascrig::api::duplicate(detail::vector_arg(dst), detail::scalar_bits(scalarValue),
                           ascrig::api::LaneSpec::first(count));
}

template <class T>
void Duplicate(const LocalTensor<T>& dst, const LocalTensor<T>& src, const int32_t& count) {
    ascrig::api::duplicate_first(detail::vector_arg(dst), src.ref(), count);
}

template <class T, bool isSetMask = true, class Mask>
void Duplicate(const LocalTensor<T>& dst, const PrimT<T>& scalarValue, Mask mask, uint8_t repeatTime,
               uint16_t dstBlockStride, uint8_t dstRepeatStride) {
    ascrig::api::duplicate(detail::vector_arg(dst, dstBlockStride, dstRepeatStride), detail::scalar_bits(scalarValue),
                           ascrig::api::LaneSpec::masked(mask, repeatTime, isSetMask));
}

namespace detail {
// Fields that old kernels still set, and that the device does not read.
struct RetiredRepeatParams {
    uint32_t blockNumber = DEFAULT_BLK_NUM;
    uint8_t src0BlkStride = DEFAULT_BLK_STRIDE;
    uint8_t src1BlkStride = DEFAULT_BLK_STRIDE;
    uint8_t src0RepStride = DEFAULT_REPEAT_STRIDE;
    uint8_t src1RepStride = DEFAULT_REPEAT_STRIDE;
    bool repeatStrideMode = false;
    bool strideSizeMode = false;
};
}  // namespace detail

struct BrcbRepeatParams : detail::RetiredRepeatParams {
    BrcbRepeatParams() = default;
    BrcbRepeatParams(uint16_t dstBlkStrideIn, uint16_t dstRepStrideIn)
        : dstBlkStride(dstBlkStrideIn), dstRepStride(dstRepStrideIn) {}

    uint16_t dstBlkStride = DEFAULT_BLK_STRIDE;
    uint16_t dstRepStride = DEFAULT_REPEAT_STRIDE;
};

template <class T>
void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t repeatTime,
          const BrcbRepeatParams& repeatParams) {
    ascrig::api::fill_blocks(detail::vector_arg(dst, repeatParams.dstBlkStride, repeatParams.dstRepStride), src.ref(),
                             repeatTime);
}

template <class T>
void CreateVecIndex(const LocalTensor<T>& dst, const PrimT<T>& firstValue, uint32_t count) {
    ascrig::api::fill_indices(detail::vector_arg(dst), detail::scalar_bits(firstValue),
                              ascrig::api::LaneSpec::first(count));
}

template <class T, class Mask>
void CreateVecIndex(const LocalTensor<T>& dst, const PrimT<T>& firstValue, Mask mask, uint8_t repeatTime,
                    uint16_t dstBlkStride, uint8_t dstRepStride) {
    ascrig::api::fill_indices(detail::vector_arg(dst, dstBlkStride, dstRepStride), detail::scalar_bits(firstValue),
                              ascrig::api::LaneSpec::masked(mask, repeatTime));
}

}  // namespace AscendC
