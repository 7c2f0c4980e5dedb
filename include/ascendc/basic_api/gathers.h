// Gather, Gatherb, Scatter and GatherMask.
#pragma once

#include <cstdint>

#include "ascrig/api/shuffles.h"
#include "basic_api/fills.h"
#include "basic_api/vector_params.h"

namespace AscendC {

template <class T>
void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& srcOffset,
            uint32_t srcBaseAddr, uint32_t count) {
    ascrig::api::gather(detail::vector_arg(dst), src.ref(), srcOffset.ref(), srcBaseAddr,
                        ascrig::api::LaneSpec::first(count));
}

template <class T, class Mask>
void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& srcOffset,
            uint32_t srcBaseAddr, Mask mask, uint8_t repeatTime, uint16_t dstRepStride) {
    ascrig::api::gather(detail::vector_arg(dst, DEFAULT_BLK_STRIDE, dstRepStride), src.ref(), srcOffset.ref(),
                        srcBaseAddr, ascrig::api::LaneSpec::masked(mask, repeatTime));
}

struct GatherRepeatParams : detail::RetiredRepeatParams {
    GatherRepeatParams() = default;
    GatherRepeatParams(uint8_t dstBlkStrideIn, uint8_t dstRepStrideIn)
        : dstBlkStride(dstBlkStrideIn), dstRepStride(dstRepStrideIn) {}

    uint8_t dstBlkStride = DEFAULT_BLK_STRIDE;
    uint16_t dstRepStride = DEFAULT_REPEAT_STRIDE;
};

template <class T>
void Gatherb(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offset,
             uint8_t repeatTime, const GatherRepeatParams& repeatParams) {
    ascrig::api::gather_blocks(detail::vector_arg(dst, repeatParams.dstBlkStride, repeatParams.dstRepStride), src.ref(),
                               offset.ref(), repeatTime);
}

template <class T>
void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& dstOffset,
             uint32_t dstBaseAddr, uint32_t count) {
    ascrig::api::scatter(dst.ref(), detail::vector_arg(src), dstOffset.ref(), dstBaseAddr,
                         ascrig::api::LaneSpec::first(count));
}

template <class T, class Mask>
void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& dstOffset,
             uint32_t dstBaseAddr, Mask mask, uint8_t repeatTime, uint8_t srcRepStride) {
    ascrig::api::scatter(dst.ref(), detail::vector_arg(src, DEFAULT_BLK_STRIDE, srcRepStride), dstOffset.ref(),
                         dstBaseAddr, ascrig::api::LaneSpec::masked(mask, repeatTime));
}

struct GatherMaskParams {
    GatherMaskParams() = default;
    GatherMaskParams(uint8_t src0BlockStrideIn, uint16_t repeatTimesIn, uint16_t src0RepeatStrideIn,
                     uint8_t src1RepeatStrideIn)
        : src0BlockStride(src0BlockStrideIn),
          repeatTimes(repeatTimesIn),
          src0RepeatStride(src0RepeatStrideIn),
          src1RepeatStride(src1RepeatStrideIn) {}

    uint8_t src0BlockStride = DEFAULT_BLK_STRIDE;
    uint16_t repeatTimes = 0;
    uint16_t src0RepeatStride = DEFAULT_REPEAT_STRIDE;
    uint8_t src1RepeatStride = DEFAULT_REPEAT_STRIDE;
};

// Reserved: the documents give it no meaning.
enum class GatherMaskMode : uint8_t { VERSION_V1, VERSION_V2 };
inline constexpr GatherMaskMode defaultGatherMaskMode = GatherMaskMode::VERSION_V2;

namespace detail {
template <class T>
ascrig::api::Selection selection(const LocalTensor<T>& src, bool counts, uint32_t count,
                                 const GatherMaskParams& params) {
    return {vector_arg(src, params.src0BlockStride, params.src0RepeatStride), params.repeatTimes, counts, count};
}
}  // namespace detail

template <class T, class U, GatherMaskMode mode = defaultGatherMaskMode>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<U>& src1Pattern,
                bool reduceMode, uint32_t mask, const GatherMaskParams& gatherMaskParams, uint64_t& rsvdCnt) {
    rsvdCnt = ascrig::api::gather_by_bits(
        dst.ref(), detail::selection(src0, reduceMode, mask, gatherMaskParams),
        detail::vector_arg(src1Pattern, DEFAULT_BLK_STRIDE, gatherMaskParams.src1RepeatStride));
}

template <class T, GatherMaskMode mode = defaultGatherMaskMode>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0, uint8_t src1Pattern, bool reduceMode,
                uint32_t mask, const GatherMaskParams& gatherMaskParams, uint64_t& rsvdCnt) {
    rsvdCnt = ascrig::api::gather_by_pattern(dst.ref(), detail::selection(src0, reduceMode, mask, gatherMaskParams),
                                             src1Pattern);
}

}  // namespace AscendC
