// Cast, and the vector calls that compute and then cast.
#pragma once

#include <cstdint>
#include <type_traits>

#include "ascrig/api/conversion.h"
#include "basic_api/elementwise/arguments.h"
#include "basic_api/elementwise/configs.h"
#include "basic_api/vector_params.h"

namespace AscendC {

enum class RoundMode : uint8_t {
    CAST_NONE = 0,
    CAST_RINT,
    CAST_FLOOR,
    CAST_CEIL,
    CAST_ROUND,
    CAST_TRUNC,
    CAST_ODD,
    CAST_HYBRID,
    UNKNOWN = UINT8_MAX,  // in a register Cast's trait, where nothing is rounded
};

template <class T, class U>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, const RoundMode& roundMode, uint32_t count) {
    ascrig::api::cast(detail::vector_arg(dst), detail::vector_arg(src), static_cast<ascrig::Rounding>(roundMode),
                      ascrig::api::LaneSpec::first(count));
}

template <class T, class U, bool isSetMask = true, class Mask>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, const RoundMode& roundMode, Mask mask,
          uint8_t repeatTime, const UnaryRepeatParams& repeatParams) {
    ascrig::api::cast(detail::vector_arg(dst, repeatParams.dstBlkStride, repeatParams.dstRepStride),
                      detail::vector_arg(src, repeatParams.srcBlkStride, repeatParams.srcRepStride),
                      static_cast<ascrig::Rounding>(roundMode),
                      ascrig::api::LaneSpec::masked(mask, repeatTime, isSetMask));
}

template <class T, RoundMode roundMode>
void Truncate(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
    ascrig::api::truncate(detail::vector_arg(dst), detail::vector_arg(src), static_cast<ascrig::Rounding>(roundMode),
                          count);
}

struct VdeqInfo {
    static constexpr unsigned kEntries = 16;

    VdeqInfo() = default;
    VdeqInfo(const float* vdeqScaleIn, const int16_t* vdeqOffsetIn, const bool* vdeqSignModeIn) {
        for (unsigned entry = 0; entry < kEntries; ++entry) {
            vdeqScale[entry] = vdeqScaleIn[entry];
            vdeqOffset[entry] = vdeqOffsetIn[entry];
            vdeqSignMode[entry] = vdeqSignModeIn[entry];
        }
    }

    float vdeqScale[kEntries] = {};
    int16_t vdeqOffset[kEntries] = {};
    bool vdeqSignMode[kEntries] = {};
};

inline void SetDeqScale(half scale) { ascrig::api::set_dequantisation_factor(scale.bits()); }
inline void SetDeqScale(float scale, int16_t offset, bool signMode) {
    ascrig::api::set_quantiser(scale, offset, signMode);
}
template <class T>
void SetDeqScale(const LocalTensor<T>& vdeq, const VdeqInfo& vdeqInfo) {
    static_assert(std::is_same_v<PrimT<T>, uint64_t>, "SetDeqScale takes a tensor of uint64_t");
    ascrig::api::set_quantiser_table(vdeq.ref(), vdeqInfo.vdeqScale, vdeqInfo.vdeqOffset, vdeqInfo.vdeqSignMode);
}

#define ASCRIG_CAST_DEQUANT(Name)                                                                                   \
    template <class T, class U, bool isVecDeq = true, bool halfBlock = true>                                        \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, uint32_t count) {                               \
        ascrig::api::cast_dequantise(detail::vector_arg(dst), detail::vector_arg(src), isVecDeq, halfBlock,         \
                                     ascrig::api::LaneSpec::first(count));                                          \
    }                                                                                                               \
    template <class T, class U, bool isSetMask = true, bool isVecDeq = true, bool halfBlock = true, class Mask>     \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, Mask mask, uint8_t repeatTime,                  \
              const UnaryRepeatParams& repeatParams) {                                                              \
        ascrig::api::cast_dequantise(detail::vector_arg(dst, repeatParams.dstBlkStride, repeatParams.dstRepStride), \
                                     detail::vector_arg(src, repeatParams.srcBlkStride, repeatParams.srcRepStride), \
                                     isVecDeq, halfBlock || repeatParams.halfBlock,                                 \
                                     ascrig::api::LaneSpec::masked(mask, repeatTime, isSetMask));                   \
    }

ASCRIG_CAST_DEQUANT(CastDequant)
ASCRIG_CAST_DEQUANT(CastDeq)
#undef ASCRIG_CAST_DEQUANT

#define ASCRIG_COMBINE_AND_CAST(Name, op)                                                                          \
    template <class T, class U>                                                                                    \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1, uint32_t count) { \
        ascrig::api::combine_and_cast(ascrig::Op::op, detail::vector_arg(dst), detail::vector_arg(src0),           \
                                      detail::vector_arg(src1), ascrig::api::LaneSpec::first(count));              \
    }                                                                                                              \
    template <class T, class U, bool isSetMask = true, class Mask>                                                 \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1, Mask mask,        \
              uint8_t repeatTime, const BinaryRepeatParams& repeatParams) {                                        \
        ascrig::api::combine_and_cast(                                                                             \
            ascrig::Op::op, detail::vector_arg(dst, repeatParams.dstBlkStride, repeatParams.dstRepStride),         \
            detail::vector_arg(src0, repeatParams.src0BlkStride, repeatParams.src0RepStride),                      \
            detail::vector_arg(src1, repeatParams.src1BlkStride, repeatParams.src1RepStride),                      \
            ascrig::api::LaneSpec::masked(mask, repeatTime, isSetMask));                                           \
    }

ASCRIG_COMBINE_AND_CAST(AddDeqRelu, add_dequantise_relu)
ASCRIG_COMBINE_AND_CAST(AddReluCast, add_relu_cast)
ASCRIG_COMBINE_AND_CAST(SubReluCast, sub_relu_cast)
ASCRIG_COMBINE_AND_CAST(MulCast, mul_cast)
#undef ASCRIG_COMBINE_AND_CAST

template <bool isSetMask, class Mask>
void AddDeqRelu(const LocalTensor<half>& dst, const LocalTensor<int32_t>& src0, const LocalTensor<int32_t>& src1,
                Mask mask, uint8_t repeatTime, const BinaryRepeatParams& repeatParams) {
    AddDeqRelu<half, int32_t, isSetMask>(dst, src0, src1, mask, repeatTime, repeatParams);
}

template <class T0 = BinaryDefaultType, class T1 = BinaryDefaultType,
          const BinaryConfig& config = DEFAULT_BINARY_CONFIG, class Dst, class Src0, class Src1>
void MulsCast(const Dst& dst, const Src0& src0, const Src1& src1, uint32_t count) {
    static_assert(detail::kIsTensor<Src0> || detail::kIsTensor<Src1>, "one of the two sources must be a LocalTensor");
    if constexpr (!detail::kIsTensor<Src0> || (detail::kIsTensor<Src1> && config.scalarTensorIndex == 0)) {
        MulsCast(dst, src1, src0, count);
    } else if constexpr (detail::kIsTensor<Src1>) {
        const ascrig::api::VectorArg factor = detail::vector_arg(src1);
        ascrig::api::scale_and_cast(detail::vector_arg(dst), detail::vector_arg(src0), 0, &factor, count);
    } else {
        ascrig::api::scale_and_cast(detail::vector_arg(dst), detail::vector_arg(src0), static_cast<float>(src1),
                                    nullptr, count);
    }
}

}  // namespace AscendC
