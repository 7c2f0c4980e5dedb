// The loads of whole fractals.
#pragma once

#include <cstdint>

#include "ascrig/api/loads.h"
#include "basic_api/data_copy/blocks.h"
#include "basic_api/number_types.h"

namespace AscendC {

struct LoadData2DParams {
    LoadData2DParams() = default;
    constexpr LoadData2DParams(uint16_t startIndexIn, uint8_t repeatTimesIn, uint16_t srcStrideIn, uint8_t sidIn,
                               uint16_t dstGapIn, bool ifTransposeIn, uint8_t addrModeIn)
        : startIndex(startIndexIn),
          repeatTimes(repeatTimesIn),
          srcStride(srcStrideIn),
          sid(sidIn),
          dstGap(dstGapIn),
          ifTranspose(ifTransposeIn),
          addrMode(addrModeIn) {}

    uint16_t startIndex = 0;
    uint8_t repeatTimes = 0;
    uint16_t srcStride = 0;
    uint8_t sid = 0;
    uint16_t dstGap = 0;
    bool ifTranspose = false;
    uint8_t addrMode = 0;
};
using LoadData2dParams = LoadData2DParams;

struct LoadData2DParamsV2 {
    LoadData2DParamsV2() = default;
    constexpr LoadData2DParamsV2(uint32_t mStartPositionIn, uint32_t kStartPositionIn, uint16_t mStepIn,
                                 uint16_t kStepIn, int32_t srcStrideIn, uint16_t dstStrideIn, bool ifTransposeIn,
                                 uint8_t sidIn)
        : mStartPosition(mStartPositionIn),
          kStartPosition(kStartPositionIn),
          mStep(mStepIn),
          kStep(kStepIn),
          srcStride(srcStrideIn),
          dstStride(dstStrideIn),
          ifTranspose(ifTransposeIn),
          sid(sidIn) {}

    uint32_t mStartPosition = 0;
    uint32_t kStartPosition = 0;
    uint16_t mStep = 0;
    uint16_t kStep = 0;
    int32_t srcStride = 0;
    uint16_t dstStride = 0;
    bool ifTranspose = false;
    uint8_t sid = 0;
};

struct LoadData2DMxParams {
    LoadData2DMxParams() = default;
    constexpr LoadData2DMxParams(uint16_t xStartPositionIn, uint16_t yStartPositionIn, uint8_t xStepIn, uint8_t yStepIn,
                                 uint16_t srcStrideIn, uint16_t dstStrideIn)
        : xStartPosition(xStartPositionIn),
          yStartPosition(yStartPositionIn),
          xStep(xStepIn),
          yStep(yStepIn),
          srcStride(srcStrideIn),
          dstStride(dstStrideIn) {}

    uint16_t xStartPosition = 0;
    uint16_t yStartPosition = 0;
    uint8_t xStep = 0;
    uint8_t yStep = 0;
    uint16_t srcStride = 0;
    uint16_t dstStride = 0;
};

struct LoadData2dTransposeParams {
    LoadData2dTransposeParams() = default;
    constexpr LoadData2dTransposeParams(uint16_t startIndexIn, uint8_t repeatTimesIn, uint16_t srcStrideIn,
                                        uint16_t dstGapIn, uint16_t dstFracGapIn, uint8_t addrModeIn = 0)
        : startIndex(startIndexIn),
          repeatTimes(repeatTimesIn),
          srcStride(srcStrideIn),
          dstGap(dstGapIn),
          dstFracGap(dstFracGapIn),
          addrMode(addrModeIn) {}

    uint16_t startIndex = 0;
    uint8_t repeatTimes = 0;
    uint16_t srcStride = 0;
    uint16_t dstGap = 0;
    uint16_t dstFracGap = 0;
    uint8_t addrMode = 0;
};

struct LoadData2dTransposeParamsV2 {
    LoadData2dTransposeParamsV2() = default;
    constexpr LoadData2dTransposeParamsV2(uint16_t startIndexIn, uint8_t repeatTimesIn, uint16_t srcStrideIn,
                                          uint16_t dstGapIn, uint16_t dstFracGapIn, uint16_t srcFracGapIn,
                                          uint8_t addrModeIn = 0)
        : startIndex(startIndexIn),
          repeatTimes(repeatTimesIn),
          srcStride(srcStrideIn),
          dstGap(dstGapIn),
          dstFracGap(dstFracGapIn),
          srcFracGap(srcFracGapIn),
          addrMode(addrModeIn) {}

    uint16_t startIndex = 0;
    uint8_t repeatTimes = 0;
    uint16_t srcStride = 0;
    uint16_t dstGap = 0;
    uint16_t dstFracGap = 0;
    uint16_t srcFracGap = 0;
    uint8_t addrMode = 0;
};

namespace detail {
inline ascrig::api::FractalGrid fractal_grid(const LoadData2DParamsV2& params) {
    return {params.mStartPosition, params.kStartPosition, params.mStep,      params.kStep,
            params.srcStride,      params.dstStride,      params.ifTranspose};
}
}  // namespace detail

template <class T>
void LoadData(const LocalTensor<T>& dst, const detail::TensorBase<T>& src, const LoadData2DParams& loadDataParams) {
    ascrig::api::load_fractal_line(detail::copy_ends(dst, src),
                                   {loadDataParams.startIndex, loadDataParams.repeatTimes, loadDataParams.srcStride,
                                    loadDataParams.dstGap, loadDataParams.ifTranspose, loadDataParams.addrMode != 0});
}

template <class T>
void LoadData(const LocalTensor<T>& dst, const detail::TensorBase<T>& src, const LoadData2DParamsV2& loadDataParams) {
    ascrig::api::load_fractal_grid(detail::copy_ends(dst, src), detail::fractal_grid(loadDataParams));
}

template <class T, class U = T>
void LoadData(const LocalTensor<U>& dst, const LocalTensor<T>& src, const LocalTensor<fp8_e8m0_t>& srcMx,
              const LoadData2DParamsV2& loadDataParams, const LoadData2DMxParams& loadMxDataParams) {
    constexpr ascrig::ElementType kType = ascrig::kElementType<PrimT<T>>;
    static_assert(ascrig::kElementType<PrimT<U>> == kType, "LoadData: dst and src must have the same type");
    ascrig::api::load_fractal_grid({&dst.ref(), &src.ref(), kType, ascrig::bits_of(kType)},
                                   detail::fractal_grid(loadDataParams));
    ascrig::api::load_scales(dst.ref(), kType, srcMx.ref(),
                             {loadMxDataParams.xStartPosition, loadMxDataParams.yStartPosition, loadMxDataParams.xStep,
                              loadMxDataParams.yStep, loadMxDataParams.srcStride, loadMxDataParams.dstStride, false});
}

template <class T>
void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LoadData2dTransposeParams& loadDataParams) {
    ascrig::api::load_square_line(
        detail::copy_ends(dst, src),
        {loadDataParams.startIndex, loadDataParams.repeatTimes, loadDataParams.srcStride, loadDataParams.dstGap,
         loadDataParams.dstFracGap, 0, loadDataParams.addrMode != 0, false});
}

// A template parameter leaves braces to the first version, as on a chip that has no other.
template <class T, class Params, std::enable_if_t<std::is_same_v<Params, LoadData2dTransposeParamsV2>, bool> = true>
void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Params& loadDataParams) {
    ascrig::api::load_square_line(
        detail::copy_ends(dst, src),
        {loadDataParams.startIndex, loadDataParams.repeatTimes, loadDataParams.srcStride, loadDataParams.dstGap,
         loadDataParams.dstFracGap, loadDataParams.srcFracGap, loadDataParams.addrMode != 0, true});
}

template <class T = int8_t, class U = uint8_t>
void LoadDataWithSparse(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& idx,
                        const LoadData2DParams& loadDataParam) {
    static_assert(std::is_same_v<PrimT<U>, uint8_t>, "LoadDataWithSparse: idx must be uint8_t");
    ascrig::api::load_sparse(detail::copy_ends(dst, src), idx.ref(), loadDataParam.startIndex,
                             loadDataParam.repeatTimes);
}

}  // namespace AscendC
