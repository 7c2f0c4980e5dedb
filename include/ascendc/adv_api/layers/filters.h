// DropOut, Select by a mask of whole elements, Arange and PhiloxRandom.
#pragma once

#include "adv_api/layers/arguments.h"
#include "ascrig/api/layers/filters.h"

namespace AscendC {

inline constexpr uint32_t DROPOUT_MODE_BYTE_MISALIGN = ascrig::api::layers::kPaddedBytes;
inline constexpr uint32_t DROPOUT_MODE_BYTE_ALIGN = ascrig::api::layers::kDenseBytes;
inline constexpr uint32_t DROPOUT_MODE_BIT_ALIGN = ascrig::api::layers::kDenseBits;
inline constexpr uint32_t DROPOUT_MODE_BIT_MISALIGN = ascrig::api::layers::kPaddedBits;

struct DropOutShapeInfo {
    uint32_t firstAxis = 0;
    uint32_t srcLastAxis = 0;
    uint32_t maskLastAxis = 0;
};

struct SelectWithBytesMaskShapeInfo {
    uint32_t firstAxis = 0;
    uint32_t srcLastAxis = 0;
    uint32_t maskLastAxis = 0;
};

namespace detail {
template <class T, class U, class Info>
ascrig::api::layers::Masking masking(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& mask,
                                     const LocalTensor<uint8_t>& scratch, const Info& info) {
    return {typed_tensor(dst), typed_tensor(src), typed_tensor(mask), scratch_tensor(scratch),
            info.firstAxis,    info.srcLastAxis,  info.maskLastAxis};
}
}  // namespace detail

template <class T, bool isInitBitMode = false, uint32_t dropOutMode = 0>
void DropOut(const LocalTensor<T>& dstLocal, const LocalTensor<T>& srcLocal, const LocalTensor<uint8_t>& maskLocal,
             const LocalTensor<uint8_t>& sharedTmpBuffer, float keepProb, const DropOutShapeInfo& info) {
    ascrig::api::layers::drop_out(detail::masking(dstLocal, srcLocal, maskLocal, sharedTmpBuffer, info), dropOutMode,
                                  keepProb);
}
template <class T, bool isInitBitMode = false, uint32_t dropOutMode = 0>
void DropOut(const LocalTensor<T>& dstLocal, const LocalTensor<T>& srcLocal, const LocalTensor<uint8_t>& maskLocal,
             float keepProb, const DropOutShapeInfo& info) {
    DropOut<T, isInitBitMode, dropOutMode>(dstLocal, srcLocal, maskLocal, detail::kFrameworkScratch, keepProb, info);
}

// On the device it loads the zero that a mask of bits selects. Here every DropOut brings its own.
template <class T>
void DropOutBitModeInit(const LocalTensor<T>& /*sharedTmpBuffer*/) {}

template <class T, class U, bool isReuseMask = true>
void Select(const LocalTensor<T>& dst, const LocalTensor<T>& src0, PrimT<T> src1, const LocalTensor<U>& mask,
            const LocalTensor<uint8_t>& sharedTmpBuffer, const SelectWithBytesMaskShapeInfo& info) {
    ascrig::api::layers::select_by_bytes(detail::masking(dst, src0, mask, sharedTmpBuffer, info), false, src1);
}
template <class T, class U, bool isReuseMask = true>
void Select(const LocalTensor<T>& dst, PrimT<T> src0, const LocalTensor<T>& src1, const LocalTensor<U>& mask,
            const LocalTensor<uint8_t>& sharedTmpBuffer, const SelectWithBytesMaskShapeInfo& info) {
    ascrig::api::layers::select_by_bytes(detail::masking(dst, src1, mask, sharedTmpBuffer, info), true, src0);
}
template <class T, class U, bool isReuseMask = true, class Src0, class Src1>
void SelectWithBytesMask(const LocalTensor<T>& dst, const Src0& src0, const Src1& src1, const LocalTensor<U>& mask,
                         const LocalTensor<uint8_t>& sharedTmpBuffer, const SelectWithBytesMaskShapeInfo& info) {
    Select(dst, src0, src1, mask, sharedTmpBuffer, info);
}

template <class T>
void Arange(const LocalTensor<T>& dst, PrimT<T> firstValue, PrimT<T> diffValue, int32_t count) {
    ascrig::api::layers::fill_progression(detail::typed_tensor(dst), &firstValue, &diffValue, count);
}
template <class T>
void ArithProgression(const LocalTensor<T>& dst, PrimT<T> firstValue, PrimT<T> diffValue, int32_t count) {
    Arange(dst, firstValue, diffValue, count);
}

using PhiloxKey = uint32_t[2];
using PhiloxCounter = uint32_t[4];

struct PhiloxRandomParams {
    uint32_t stride;
    uint32_t row;
    uint32_t column;
};

template <uint16_t Rounds = 7, class T>
void PhiloxRandom(const LocalTensor<T>& dstLocal, const PhiloxKey& philoxKey, const PhiloxCounter& philoxCounter,
                  uint16_t count) {
    ascrig::api::layers::fill_philox(detail::typed_tensor(dstLocal), Rounds, philoxKey, philoxCounter,
                                     {1, count, count, false});
}
template <uint16_t Rounds = 7, class T>
void PhiloxRandom(const LocalTensor<T>& dstLocal, const PhiloxKey& philoxKey, const PhiloxCounter& philoxCounter,
                  const PhiloxRandomParams& params) {
    ascrig::api::layers::fill_philox(detail::typed_tensor(dstLocal), Rounds, philoxKey, philoxCounter,
                                     {params.row, params.column, params.stride, true});
}

}  // namespace AscendC
