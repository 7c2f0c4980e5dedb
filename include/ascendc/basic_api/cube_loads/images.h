// LoadData in three dimensions, which expands a feature map for a convolution, and the registers that it reads.
#pragma once

#include <cstdint>

#include "ascrig/api/loads.h"
#include "basic_api/constants.h"
#include "basic_api/data_copy/blocks.h"

namespace AscendC {

enum class FmatrixMode : uint8_t { FMATRIX_LEFT = 0, FMATRIX_RIGHT = 1 };

struct IsResetLoad3dConfig {
    bool isSetFMatrix = true;
    bool isSetPadding = true;
};
inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG{};

template <class T>
struct LoadData3DParamsV1 {
    LoadData3DParamsV1() = default;
    constexpr LoadData3DParamsV1(const uint8_t padListIn[PAD_SIZE], uint16_t l1HIn, uint16_t l1WIn, uint16_t c1IndexIn,
                                 uint8_t fetchFilterWIn, uint8_t fetchFilterHIn, int16_t leftTopWIn, int16_t leftTopHIn,
                                 uint8_t strideWIn, uint8_t strideHIn, uint8_t filterWIn, uint8_t filterHIn,
                                 uint8_t dilationFilterWIn, uint8_t dilationFilterHIn, uint8_t jumpStrideIn,
                                 uint8_t repeatModeIn, uint8_t repeatTimeIn, uint8_t cSizeIn, T padValueIn)
        : padList{padListIn[0], padListIn[1], padListIn[2], padListIn[3]},
          l1H(l1HIn),
          l1W(l1WIn),
          c1Index(c1IndexIn),
          fetchFilterW(fetchFilterWIn),
          fetchFilterH(fetchFilterHIn),
          leftTopW(leftTopWIn),
          leftTopH(leftTopHIn),
          strideW(strideWIn),
          strideH(strideHIn),
          filterW(filterWIn),
          filterH(filterHIn),
          dilationFilterW(dilationFilterWIn),
          dilationFilterH(dilationFilterHIn),
          jumpStride(jumpStrideIn),
          repeatMode(repeatModeIn),
          repeatTime(repeatTimeIn),
          cSize(cSizeIn),
          padValue(padValueIn) {}

    uint8_t padList[PAD_SIZE] = {};
    uint16_t l1H = 0;
    uint16_t l1W = 0;
    uint16_t c1Index = 0;
    uint8_t fetchFilterW = 0;
    uint8_t fetchFilterH = 0;
    int16_t leftTopW = 0;
    int16_t leftTopH = 0;
    uint8_t strideW = 1;
    uint8_t strideH = 1;
    uint8_t filterW = 1;
    uint8_t filterH = 1;
    uint8_t dilationFilterW = 1;
    uint8_t dilationFilterH = 1;
    uint8_t jumpStride = 0;
    uint8_t repeatMode = 0;
    uint8_t repeatTime = 0;
    uint8_t cSize = 0;
    T padValue{};
};

template <class T>
struct LoadData3DParamsV2 {
    LoadData3DParamsV2() = default;
    constexpr LoadData3DParamsV2(const uint8_t padListIn[PAD_SIZE], uint16_t l1HIn, uint16_t l1WIn,
                                 uint16_t channelSizeIn, uint16_t kExtensionIn, uint16_t mExtensionIn,
                                 uint16_t kStartPtIn, uint16_t mStartPtIn, uint8_t strideWIn, uint8_t strideHIn,
                                 uint8_t filterWIn, uint8_t filterHIn, uint8_t dilationFilterWIn,
                                 uint8_t dilationFilterHIn, bool enTransposeIn, bool enSmallKIn, T padValueIn,
                                 bool filterSizeWIn = false, bool filterSizeHIn = false, bool fMatrixCtrlIn = false)
        : padList{padListIn[0], padListIn[1], padListIn[2], padListIn[3]},
          l1H(l1HIn),
          l1W(l1WIn),
          channelSize(channelSizeIn),
          kExtension(kExtensionIn),
          mExtension(mExtensionIn),
          kStartPt(kStartPtIn),
          mStartPt(mStartPtIn),
          strideW(strideWIn),
          strideH(strideHIn),
          filterW(filterWIn),
          filterH(filterHIn),
          dilationFilterW(dilationFilterWIn),
          dilationFilterH(dilationFilterHIn),
          enTranspose(enTransposeIn),
          enSmallK(enSmallKIn),
          padValue(padValueIn),
          filterSizeW(filterSizeWIn),
          filterSizeH(filterSizeHIn),
          fMatrixCtrl(fMatrixCtrlIn) {}

    uint8_t padList[PAD_SIZE] = {};
    uint16_t l1H = 0;
    uint16_t l1W = 0;
    uint16_t channelSize = 0;
    uint16_t kExtension = 0;
    uint16_t mExtension = 0;
    uint16_t kStartPt = 0;
    uint16_t mStartPt = 0;
    uint8_t strideW = 1;
    uint8_t strideH = 1;
    uint8_t filterW = 1;
    uint8_t filterH = 1;
    uint8_t dilationFilterW = 1;
    uint8_t dilationFilterH = 1;
    bool enTranspose = false;
    bool enSmallK = false;
    T padValue{};
    bool filterSizeW = false;
    bool filterSizeH = false;
    bool fMatrixCtrl = false;
};

struct LoadData3DParamsV2Pro {
    LoadData3DParamsV2Pro() = default;
    constexpr LoadData3DParamsV2Pro(uint16_t channelSizeIn, bool enTransposeIn, bool enSmallKIn, bool filterSizeWIn,
                                    bool filterSizeHIn, bool fMatrixCtrlIn, uint64_t extConfigIn,
                                    uint64_t filterConfigIn)
        : channelSize(channelSizeIn),
          enTranspose(enTransposeIn),
          enSmallK(enSmallKIn),
          filterSizeW(filterSizeWIn),
          filterSizeH(filterSizeHIn),
          fMatrixCtrl(fMatrixCtrlIn),
          extConfig(extConfigIn),
          filterConfig(filterConfigIn) {}

    uint16_t channelSize = 0;
    bool enTranspose = false;
    bool enSmallK = false;
    bool filterSizeW = false;
    bool filterSizeH = false;
    bool fMatrixCtrl = false;
    uint64_t extConfig = 0;
    uint64_t filterConfig = 0x10101010101;
};

struct LoadDataRepeatParam {
    LoadDataRepeatParam() = default;
    constexpr LoadDataRepeatParam(uint16_t repeatStrideIn, uint8_t repeatTimeIn, uint8_t repeatModeIn,
                                  uint16_t dstStrideIn = 0)
        : repeatStride(repeatStrideIn), repeatTime(repeatTimeIn), repeatMode(repeatModeIn), dstStride(dstStrideIn) {}

    uint16_t repeatStride = 0;
    uint8_t repeatTime = 1;
    uint8_t repeatMode = 0;
    uint16_t dstStride = 0;
};

struct LoadDataRepeatParamWithStride : LoadDataRepeatParam {
    using LoadDataRepeatParam::LoadDataRepeatParam;
};

inline void SetFmatrix(uint16_t l1H, uint16_t l1W, const uint8_t padList[PAD_SIZE], const FmatrixMode& fmatrixMode) {
    ascrig::api::set_feature_map({l1H, l1W, {padList[0], padList[1], padList[2], padList[3]}},
                                 fmatrixMode == FmatrixMode::FMATRIX_RIGHT);
}

inline void Load3DSetFMatrixCal(uint16_t l1H, uint16_t l1W, const uint8_t padList[PAD_SIZE]) {
    SetFmatrix(l1H, l1W, padList, FmatrixMode::FMATRIX_LEFT);
}

template <class T>
void SetLoadDataPaddingValue(T padValue) {
    ascrig::api::set_image_padding(detail::scalar_bits(padValue));
}

inline void SetLoadDataRepeat(const LoadDataRepeatParam& repeatParams) {
    ascrig::api::set_image_repeats(
        {repeatParams.repeatStride, repeatParams.repeatTime, repeatParams.repeatMode != 0, repeatParams.dstStride});
}

inline void SetLoadDataRepeatWithStride(const LoadDataRepeatParamWithStride& repeatParams) {
    ascrig::api::require_grid_loads("SetLoadDataRepeatWithStride");
    SetLoadDataRepeat(repeatParams);
}

inline void SetLoadDataBoundary(uint32_t boundaryValue) { ascrig::api::set_image_boundary(boundaryValue); }

namespace detail {
inline ascrig::api::ImageWindow::Filter image_filter(uint8_t size, bool is_large, uint8_t stride, uint8_t dilation) {
    return {size + (is_large ? 256U : 0U), stride, dilation};
}
}  // namespace detail

template <class T, const IsResetLoad3dConfig& defaultConfig = IS_RESER_LOAD3D_DEFAULT_CONFIG, class U = PrimT<T>>
void LoadData(const LocalTensor<T>& /*dst*/, const LocalTensor<T>& /*src*/,
              const LoadData3DParamsV1<U>& /*loadDataParams*/) {
    ascrig::api::refuse_load("LoadData with LoadData3DParamsV1");
}

template <class T, const IsResetLoad3dConfig& defaultConfig = IS_RESER_LOAD3D_DEFAULT_CONFIG, class U = PrimT<T>>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2<U>& loadDataParams) {
    static_assert(std::is_same_v<PrimT<T>, U>, "LoadData: padValue must have the tensors' type");
    const LoadData3DParamsV2<U>& params = loadDataParams;
    if (defaultConfig.isSetFMatrix)
        SetFmatrix(params.l1H, params.l1W, params.padList, static_cast<FmatrixMode>(params.fMatrixCtrl));
    if (defaultConfig.isSetPadding) SetLoadDataPaddingValue(params.padValue);
    ascrig::api::load_image(
        detail::copy_ends(dst, src),
        {params.channelSize, params.kStartPt, params.kExtension, params.mStartPt, params.mExtension,
         detail::image_filter(params.filterW, params.filterSizeW, params.strideW, params.dilationFilterW),
         detail::image_filter(params.filterH, params.filterSizeH, params.strideH, params.dilationFilterH),
         params.enTranspose, params.enSmallK, params.fMatrixCtrl});
}

// `src` has the type that it has for LoadData2DParamsV2, so that eight values in braces never choose this form.
template <class T>
void LoadData(const LocalTensor<T>& dst, const detail::TensorBase<T>& src,
              const LoadData3DParamsV2Pro& loadDataParams) {
    const LoadData3DParamsV2Pro& params = loadDataParams;
    const auto extent = [&](unsigned index) { return static_cast<uint16_t>(params.extConfig >> 16 * index); };
    const auto filter = [&](unsigned index) { return static_cast<uint8_t>(params.filterConfig >> 8 * index); };
    ascrig::api::load_image(detail::copy_ends(dst, src),
                            {params.channelSize, extent(2), extent(0), extent(3), extent(1),
                             detail::image_filter(filter(2), params.filterSizeW, filter(0), filter(4)),
                             detail::image_filter(filter(3), params.filterSizeH, filter(1), filter(5)),
                             params.enTranspose, params.enSmallK, params.fMatrixCtrl});
}

template <class T, const IsResetLoad3dConfig& defaultConfig = IS_RESER_LOAD3D_DEFAULT_CONFIG, class U = PrimT<T>>
void LoadDataWithStride(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                        const LoadData3DParamsV2<U>& loadDataParams) {
    ascrig::api::require_grid_loads("LoadDataWithStride");
    LoadData<T, defaultConfig>(dst, src, loadDataParams);
}

}  // namespace AscendC
