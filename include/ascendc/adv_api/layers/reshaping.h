// Pad, UnPad, TransData, and the Transpose that takes a tiling.
#pragma once

#include "adv_api/layers/arguments.h"
#include "adv_api/layers/configs.h"
#include "ascrig/api/layers/reshaping.h"
#include "basic_api/layout.h"
#include "basic_api/transposes.h"

namespace AscendC {

namespace detail {
template <class T>
ascrig::api::layers::Reshaping reshaping(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                         const LocalTensor<uint8_t>& scratch) {
    return {typed_tensor(dst), typed_tensor(src), scratch_tensor(scratch)};
}

template <class Sizes>
ascrig::api::layers::VolumeShape volume_shape(const Sizes& sizes) {
    static_assert(Std::tuple_size_v<Sizes> == 5, "TransData: an NCDHW shape has five axes");
    return {Std::get<0>(sizes), Std::get<1>(sizes), Std::get<2>(sizes), Std::get<3>(sizes), Std::get<4>(sizes)};
}
}  // namespace detail

struct PadParams {
    constexpr PadParams(uint16_t leftPadIn = 0, uint16_t rightPadIn = 0, int32_t padValueIn = 0)
        : leftPad(leftPadIn), rightPad(rightPadIn), padValue(padValueIn) {}

    uint16_t leftPad;
    uint16_t rightPad;
    int32_t padValue;
};

template <class T>
void Pad(const LocalTensor<T>& dstTensor, const LocalTensor<T>& srcTensor, const PadParams& padParams,
         const LocalTensor<uint8_t>& sharedTmpBuffer, const PadTiling& tiling) {
    const auto value = static_cast<T>(padParams.padValue);
    ascrig::api::layers::pad_rows(
        detail::reshaping(dstTensor, srcTensor, sharedTmpBuffer),
        {tiling.srcHeight, tiling.srcWidth, tiling.srcOriWidth, padParams.leftPad, padParams.rightPad, &value});
}
template <class T>
void Pad(const LocalTensor<T>& dstTensor, const LocalTensor<T>& srcTensor, const PadParams& padParams,
         const PadTiling& tiling) {
    Pad(dstTensor, srcTensor, padParams, detail::kFrameworkScratch, tiling);
}

struct UnPadParams {
    constexpr UnPadParams(uint16_t leftPadIn = 0, uint16_t rightPadIn = 0) : leftPad(leftPadIn), rightPad(rightPadIn) {}

    uint16_t leftPad;  // has no effect, on the device either
    uint16_t rightPad;
};

template <class T>
void UnPad(const LocalTensor<T>& dstTensor, const LocalTensor<T>& srcTensor, const UnPadParams& unPadParams,
           const LocalTensor<uint8_t>& sharedTmpBuffer, const UnPadTiling& tiling) {
    ascrig::api::layers::unpad_rows(detail::reshaping(dstTensor, srcTensor, sharedTmpBuffer), tiling.srcHeight,
                                    tiling.srcWidth, unPadParams.rightPad);
}
template <class T>
void UnPad(const LocalTensor<T>& dstTensor, const LocalTensor<T>& srcTensor, const UnPadParams& unPadParams,
           const UnPadTiling& tiling) {
    UnPad(dstTensor, srcTensor, unPadParams, detail::kFrameworkScratch, tiling);
}

// Kernels fill in the tiling of TRANSPOSE_ND2ND_ONLY themselves: param1 is the height, and param2 the width.
template <class T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& sharedTmpBuffer,
               TransposeType transposeType, const ConfusionTransposeTiling& tiling) {
    const bool is_matrix = transposeType == TransposeType::TRANSPOSE_ND2ND_ONLY;
    ascrig::api::layers::transpose_tensor(
        detail::reshaping(dst, src, sharedTmpBuffer), static_cast<uint32_t>(transposeType),
        {is_matrix ? 1 : tiling.param6, is_matrix ? 1 : tiling.param7, tiling.param1, tiling.param2});
}
template <class T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src, TransposeType transposeType,
               const ConfusionTransposeTiling& tiling) {
    Transpose(dst, src, detail::kFrameworkScratch, transposeType, tiling);
}
template <class T, class... Rest>
void ConfusionTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Rest&... rest) {
    Transpose(dst, src, rest...);
}

template <class T, class U>
struct TransDataParams {
    T srcLayout;
    U dstLayout;
};

template <const TransDataConfig& config, class T, class U, class S>
void TransData(const LocalTensor<T>& dstTensor, const LocalTensor<T>& srcTensor,
               const LocalTensor<uint8_t>& sharedTmpBuffer, const TransDataParams<U, S>& params) {
    constexpr bool kStartsPlain = config.srcFormat == DataFormat::NCDHW;
    constexpr DataFormat kOther = kStartsPlain ? config.dstFormat : config.srcFormat;
    static_assert((kStartsPlain || config.dstFormat == DataFormat::NCDHW) &&
                      (kOther == DataFormat::FRACTAL_Z_3D || kOther == DataFormat::NDC1HWC0),
                  "TransData converts between NCDHW and FRACTAL_Z_3D or NDC1HWC0");
    ascrig::api::layers::VolumeShape shape{};
    if constexpr (kStartsPlain) {
        shape = detail::volume_shape(params.srcLayout.GetShape());
    } else {
        shape = detail::volume_shape(params.dstLayout.GetShape());
    }
    ascrig::api::layers::convert_volume(detail::reshaping(dstTensor, srcTensor, sharedTmpBuffer), shape,
                                        kOther == DataFormat::FRACTAL_Z_3D, kStartsPlain);
}
template <const TransDataConfig& config, class T, class U, class S>
void TransData(const LocalTensor<T>& dstTensor, const LocalTensor<T>& srcTensor, const TransDataParams<U, S>& params) {
    TransData<config>(dstTensor, srcTensor, detail::kFrameworkScratch, params);
}

}  // namespace AscendC
