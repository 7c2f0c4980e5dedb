// BilinearInterpolation: gathers blocks, weighs them, and sums `hRepeat` repeats into each of `vRepeat` results.
#pragma once

#include "basic_api/elementwise/arguments.h"

namespace AscendC {

template <class T, class Mask>
void BilinearInterpolation(const LocalTensor<T>& dst, const LocalTensor<T>& src0,
                           const LocalTensor<uint32_t>& src0Offset, const LocalTensor<T>& src1, const Mask& mask,
                           int32_t hRepeat, bool repeatMode, uint16_t dstBlkStride, int32_t vROffset, int32_t vRepeat,
                           const LocalTensor<uint8_t>& sharedTmpBuffer) {
    ascrig::api::interpolate(detail::LaneSpec::masked(mask, vRepeat),
                             {detail::vector_arg(dst, dstBlkStride), &src0.ref(), &src0Offset.ref(), &src1.ref(),
                              &sharedTmpBuffer.ref(), hRepeat, vROffset, repeatMode});
}

}  // namespace AscendC
