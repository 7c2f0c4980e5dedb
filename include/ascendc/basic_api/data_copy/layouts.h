// The forms of DataCopy that change a tensor's layout: slices, and matrices between ND and NZ.
#pragma once

#include <cstdint>

#include "basic_api/data_copy/blocks.h"

namespace AscendC {

struct SliceInfo {
    SliceInfo() = default;
    constexpr SliceInfo(uint32_t startIndexIn, uint32_t endIndexIn, uint32_t strideIn, uint32_t burstLenIn,
                        uint32_t shapeValueIn = 0)
        : startIndex(startIndexIn),
          endIndex(endIndexIn),
          stride(strideIn),
          burstLen(burstLenIn),
          shapeValue(shapeValueIn) {}

    uint32_t startIndex = 0;
    uint32_t endIndex = ascrig::kBlockBytes - 1;
    uint32_t stride = 0;
    uint32_t burstLen = ascrig::kBlockBytes;
    uint32_t shapeValue = 0;  // 0: the tensor's ShapeInfo gives it
};

// The strides have the 950's types on both chips.
struct Nd2NzParams {
    Nd2NzParams() = default;
    constexpr Nd2NzParams(uint16_t ndNumIn, uint16_t nValueIn, uint32_t dValueIn, uint64_t srcNdMatrixStrideIn,
                          uint64_t srcDValueIn, uint16_t dstNzC0StrideIn, uint16_t dstNzNStrideIn,
                          uint32_t dstNzMatrixStrideIn)
        : ndNum(ndNumIn),
          nValue(nValueIn),
          dValue(dValueIn),
          srcNdMatrixStride(srcNdMatrixStrideIn),
          srcDValue(srcDValueIn),
          dstNzC0Stride(dstNzC0StrideIn),
          dstNzNStride(dstNzNStrideIn),
          dstNzMatrixStride(dstNzMatrixStrideIn) {}

    uint16_t ndNum = 0;
    uint16_t nValue = 0;
    uint32_t dValue = 0;
    uint64_t srcNdMatrixStride = 0;
    uint64_t srcDValue = 0;
    uint16_t dstNzC0Stride = 0;
    uint16_t dstNzNStride = 0;
    uint32_t dstNzMatrixStride = 0;
};

struct Nz2NdParamsFull {
    Nz2NdParamsFull() = default;
    constexpr Nz2NdParamsFull(uint16_t ndNumIn, uint16_t nValueIn, uint16_t dValueIn, uint16_t srcNdMatrixStrideIn,
                              uint16_t srcNStrideIn, uint16_t dstDStrideIn, uint16_t dstNdMatrixStrideIn)
        : ndNum(ndNumIn),
          nValue(nValueIn),
          dValue(dValueIn),
          srcNdMatrixStride(srcNdMatrixStrideIn),
          srcNStride(srcNStrideIn),
          dstDStride(dstDStrideIn),
          dstNdMatrixStride(dstNdMatrixStrideIn) {}

    uint16_t ndNum = 1;
    uint16_t nValue = 0;
    uint16_t dValue = 0;
    uint16_t srcNdMatrixStride = 1;
    uint16_t srcNStride = 0;
    uint16_t dstDStride = 0;
    uint16_t dstNdMatrixStride = 1;
};

namespace detail {

struct Slices {
    Slices(const SliceInfo* infos, uint32_t rank, const ShapeInfo& shape) {
        for (uint32_t axis = 0; axis < rank && axis < ascrig::api::kMaxSliceRank; ++axis) {
            const SliceInfo& info = infos[axis];
            const bool from_shape = info.shapeValue == 0 && axis < shape.shapeDim;
            axes[axis] = {info.startIndex, info.endIndex, info.stride, info.burstLen,
                          from_shape ? shape.shape[axis] : info.shapeValue};
        }
    }

    ascrig::api::Slice axes[ascrig::api::kMaxSliceRank];
};

inline ascrig::api::Matrices matrices(const Nd2NzParams& params) {
    return {params.ndNum,         params.nValue,
            params.dValue,        params.srcNdMatrixStride,
            params.srcDValue,     params.dstNzMatrixStride,
            params.dstNzC0Stride, params.dstNzNStride};
}

}  // namespace detail

template <class T>
void DataCopy(const detail::TensorBase<T>& dst, const detail::TensorBase<T>& src, const SliceInfo dstSliceInfo[],
              const SliceInfo srcSliceInfo[], uint32_t dimValue = 1) {
    ascrig::api::copy_slices(detail::copy_ends(dst, src),
                             detail::Slices(dstSliceInfo, dimValue, dst.GetShapeInfo()).axes,
                             detail::Slices(srcSliceInfo, dimValue, src.GetShapeInfo()).axes, dimValue);
}

template <class T, bool enableSmallC0 = false>
void DataCopy(const LocalTensor<T>& dst, const detail::TensorBase<T>& src, const Nd2NzParams& intriParams) {
    ascrig::api::load_as_nz(detail::copy_ends(dst, src), detail::matrices(intriParams), enableSmallC0);
}

template <class T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Nz2NdParamsFull& intriParams) {
    ascrig::api::store_as_nd(detail::copy_ends(dst, src),
                             {intriParams.ndNum, intriParams.nValue, intriParams.dValue, intriParams.dstNdMatrixStride,
                              intriParams.dstDStride, intriParams.srcNdMatrixStride, intriParams.srcNStride, 1});
}

}  // namespace AscendC
