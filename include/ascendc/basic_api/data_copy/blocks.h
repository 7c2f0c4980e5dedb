// DataCopy in whole 32-byte blocks, and Copy.
#pragma once

#include <cstdint>

#include "ascrig/api/copies.h"
#include "basic_api/tensors.h"
#include "basic_api/vector_params.h"

namespace AscendC {

struct DataCopyParams {
    constexpr DataCopyParams() : DataCopyParams(1, 0, 0, 0) {}
    constexpr DataCopyParams(uint16_t count, uint16_t len, uint16_t srcStrideIn, uint16_t dstStrideIn)
        : blockCount(count), blockLen(len), srcStride(srcStrideIn), dstStride(dstStrideIn) {}

    uint16_t blockCount;
    uint16_t blockLen;
    union {
        uint16_t srcStride;
        uint16_t srcGap;
    };
    union {
        uint16_t dstStride;
        uint16_t dstGap;
    };
};

enum class BlockMode : uint8_t {
    BLOCK_MODE_NORMAL = 0,
    BLOCK_MODE_MATRIX,
    BLOCK_MODE_VECTOR,
    BLOCK_MODE_SMALL_CHANNEL,
    BLOCK_MODE_DEPTHWISE,
};
enum class DeqScale : uint8_t { DEQ_NONE = 0, DEQ, VDEQ, DEQ8, VDEQ8, DEQ16, VDEQ16 };

// Only copies out of L0C read these.
struct DataCopyEnhancedParams {
    BlockMode blockMode = BlockMode::BLOCK_MODE_NORMAL;
    DeqScale deqScale = DeqScale::DEQ_NONE;
    uint64_t deqValue = 0;
    uint8_t sidStoreMode = 0;
    bool isRelu = false;
    uint8_t padMode = 0;
    uint64_t padValue = 0;
    uint64_t deqTensorAddr = 0;
};

struct CopyRepeatParams {
    CopyRepeatParams() = default;
    constexpr CopyRepeatParams(uint16_t dstStrideIn, uint16_t srcStrideIn, uint16_t dstRepeatSizeIn,
                               uint16_t srcRepeatSizeIn)
        : dstStride(dstStrideIn),
          srcStride(srcStrideIn),
          dstRepeatSize(dstRepeatSizeIn),
          srcRepeatSize(srcRepeatSizeIn) {}

    uint16_t dstStride = DEFAULT_BLK_STRIDE;
    uint16_t srcStride = DEFAULT_BLK_STRIDE;
    uint16_t dstRepeatSize = DEFAULT_REPEAT_STRIDE;
    uint16_t srcRepeatSize = DEFAULT_REPEAT_STRIDE;
};

namespace detail {

template <class T>
ascrig::api::CopyEnds copy_ends(const TensorBase<T>& dst, const TensorBase<T>& src) {
    return {&dst.ref(), &src.ref(), ascrig::kElementType<PrimT<T>>, ascrig::kElementBits<PrimT<T>>};
}

template <class Params>
ascrig::api::Bursts bursts(const Params& params) {
    return {params.blockCount, params.blockLen, params.srcStride, params.dstStride};
}

}  // namespace detail

// These three take any pair of LocalTensor and GlobalTensor: the library knows which memories a copy can join.

template <class T>
void DataCopy(const detail::TensorBase<T>& dst, const detail::TensorBase<T>& src, uint32_t count) {
    ascrig::api::copy_elements(detail::copy_ends(dst, src), count);
}

template <class T>
void DataCopy(const detail::TensorBase<T>& dst, const detail::TensorBase<T>& src, const DataCopyParams& repeatParams) {
    ascrig::api::copy_bursts(detail::copy_ends(dst, src), detail::bursts(repeatParams));
}

template <class T>
void DataCopy(const detail::TensorBase<T>& dst, const detail::TensorBase<T>& src, const DataCopyParams& intriParams,
              const DataCopyEnhancedParams& /*enhancedParams*/) {
    DataCopy(dst, src, intriParams);
}

template <class T, bool isSetMask = true>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
    ascrig::api::copy_lanes(detail::vector_arg(dst), detail::vector_arg(src), ascrig::api::LaneSpec::first(count));
}

template <class T, bool isSetMask = true, class Mask>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, Mask mask, uint8_t repeatTime,
          const CopyRepeatParams& repeatParams) {
    ascrig::api::copy_lanes(detail::vector_arg(dst, repeatParams.dstStride, repeatParams.dstRepeatSize),
                            detail::vector_arg(src, repeatParams.srcStride, repeatParams.srcRepeatSize),
                            ascrig::api::LaneSpec::masked(mask, repeatTime, isSetMask));
}

}  // namespace AscendC
