// The scratch sizes of the library's maths and element-wise activations, for the host.
#pragma once

#include <cstdint>

#include "adv_api/maths/configs.h"
#include "ascrig/api/maths.h"
#include "graph/tensor.h"
#include "tiling/platform/platform_ascendc.h"

namespace AscendC {

namespace detail {
inline void get_maths_range(ascrig::api::Maths function, const ge::Shape& shape, uint32_t type_size, uint32_t& most,
                            uint32_t& least) {
    ascrig::api::scratch_factor(function, type_size).get_range(shape.GetShapeSize(), type_size, most, least);
}
}  // namespace detail

// The rest is a parameter that comes first, with its comma.
#define ASCRIG_RANGE(Getter, Name, ...)                                                                  \
    inline void Getter(__VA_ARGS__ const ge::Shape& srcShape, uint32_t typeSize, bool /*isReuseSource*/, \
                       uint32_t& maxValue, uint32_t& minValue) {                                         \
        detail::get_maths_range(ascrig::api::Maths::Name, srcShape, typeSize, maxValue, minValue);       \
    }
#define ASCRIG_FACTOR(Getter, Name, ...)                                                                        \
    inline void Getter(__VA_ARGS__ uint32_t typeSize, uint32_t& maxLiveNodeCount, uint32_t& extraBuf) {         \
        ascrig::api::scratch_factor(ascrig::api::Maths::Name, typeSize).get_factor(maxLiveNodeCount, extraBuf); \
    }
#define ASCRIG_SIZES_AFTER(Name, ...)                         \
    ASCRIG_RANGE(Get##Name##MaxMinTmpSize, Name, __VA_ARGS__) \
    ASCRIG_FACTOR(Get##Name##TmpBufferFactorSize, Name, __VA_ARGS__)
#define ASCRIG_SIZES(Name) ASCRIG_SIZES_AFTER(Name, )
#define ASCRIG_PLATFORM_SIZES(Name) ASCRIG_SIZES_AFTER(Name, const platform_ascendc::PlatformAscendC&, )

ASCRIG_SIZES(Acos)
ASCRIG_SIZES(Acosh)
ASCRIG_SIZES(Asin)
ASCRIG_SIZES(Asinh)
ASCRIG_SIZES(Atan)
ASCRIG_SIZES(Atanh)
ASCRIG_SIZES(Axpy)
ASCRIG_SIZES(Ceil)
ASCRIG_SIZES(Cos)
ASCRIG_SIZES(Cosh)
ASCRIG_SIZES(Digamma)
ASCRIG_SIZES(Erf)
ASCRIG_SIZES(Erfc)
ASCRIG_SIZES(Floor)
ASCRIG_SIZES(Fmod)
ASCRIG_SIZES(Frac)
ASCRIG_SIZES(GeGLU)
ASCRIG_SIZES(Hypot)
ASCRIG_SIZES(Lgamma)
ASCRIG_SIZES(Log)
ASCRIG_SIZES(Log10)
ASCRIG_SIZES(Log2)
ASCRIG_SIZES(Sign)
ASCRIG_SIZES(Sin)
ASCRIG_SIZES(Sinh)
ASCRIG_SIZES(Tan)
ASCRIG_SIZES(Tanh)
ASCRIG_SIZES(Trunc)
ASCRIG_SIZES(Xor)

ASCRIG_PLATFORM_SIZES(BitwiseAnd)
ASCRIG_PLATFORM_SIZES(BitwiseNot)
ASCRIG_PLATFORM_SIZES(BitwiseOr)
ASCRIG_PLATFORM_SIZES(BitwiseXor)
ASCRIG_PLATFORM_SIZES(Fma)
ASCRIG_PLATFORM_SIZES(IsInf)
ASCRIG_PLATFORM_SIZES(IsNan)
ASCRIG_PLATFORM_SIZES(LogicalAnd)
ASCRIG_PLATFORM_SIZES(LogicalAnds)
ASCRIG_PLATFORM_SIZES(LogicalNot)
ASCRIG_PLATFORM_SIZES(LogicalOr)
ASCRIG_PLATFORM_SIZES(LogicalOrs)
ASCRIG_PLATFORM_SIZES(LogicalXor)
ASCRIG_PLATFORM_SIZES(Rint)
ASCRIG_PLATFORM_SIZES(Round)
ASCRIG_PLATFORM_SIZES(SinCos)
ASCRIG_PLATFORM_SIZES(Where)

ASCRIG_SIZES_AFTER(Cos, const CosConfig&, )
ASCRIG_SIZES_AFTER(Sin, const SinConfig&, )

ASCRIG_RANGE(GetClampMaxMinTmpSize, ClampMax, )
ASCRIG_RANGE(GetReGluMaxMinTmpSize, ReGlu, )
ASCRIG_RANGE(GetSigmoidMaxMinTmpSize, Sigmoid, )
ASCRIG_RANGE(GetSiluTmpSize, Silu, )
ASCRIG_RANGE(GetSwishTmpSize, Swish, )

ASCRIG_FACTOR(GetClampTmpBufferFactorSize, ClampMax, )
ASCRIG_FACTOR(GetExpTmpBufferFactorSize, Exp, )
ASCRIG_FACTOR(GetSwiGLUTmpBufferFactorSize, SwiGLU, )

#undef ASCRIG_RANGE
#undef ASCRIG_FACTOR
#undef ASCRIG_SIZES_AFTER
#undef ASCRIG_SIZES
#undef ASCRIG_PLATFORM_SIZES

inline bool GetExpMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool /*isReuseSource*/,
                                uint32_t& maxValue, uint32_t& minValue) {
    detail::get_maths_range(ascrig::api::Maths::Exp, srcShape, typeSize, maxValue, minValue);
    return true;
}

inline void GetSwiGLUMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, uint32_t& maxValue, uint32_t& minValue,
                                   bool /*isReuseSource*/) {
    detail::get_maths_range(ascrig::api::Maths::SwiGLU, srcShape, typeSize, maxValue, minValue);
}

inline void GetGeluMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, uint32_t& maxValue, uint32_t& minValue) {
    detail::get_maths_range(ascrig::api::Maths::Gelu, srcShape, typeSize, maxValue, minValue);
}

inline uint32_t GetGeluMaxTmpSize(const ge::Shape& srcShape, uint32_t typeSize) {
    uint32_t most = 0;
    uint32_t least = 0;
    GetGeluMaxMinTmpSize(srcShape, typeSize, most, least);
    return most;
}

inline uint32_t GetGeluMinTmpSize(const ge::Shape& /*srcShape*/, uint32_t typeSize) {
    return GetGeluMaxTmpSize(ge::Shape(), typeSize);
}

// A scalar's shape has one element.
inline void GetPowerMaxMinTmpSize(const ge::Shape& srcShape1, const ge::Shape& srcShape2, bool /*typeIsInt*/,
                                  uint32_t typeSize, bool /*isReuseSource*/, uint32_t& maxValue, uint32_t& minValue) {
    const ge::Shape& larger = srcShape1.GetShapeSize() < srcShape2.GetShapeSize() ? srcShape2 : srcShape1;
    detail::get_maths_range(ascrig::api::Maths::Power, larger, typeSize, maxValue, minValue);
}

inline void GetPowerTmpBufferFactorSize(bool /*baseIsTensor*/, bool /*expIsTensor*/, bool /*typeIsInt*/,
                                        uint32_t typeSize, uint32_t& maxLiveNodeCount, uint32_t& extraBuffer) {
    ascrig::api::scratch_factor(ascrig::api::Maths::Power, typeSize).get_factor(maxLiveNodeCount, extraBuffer);
}

inline void GetCumSumMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool isLastAxis,
                                   bool /*isReuseSource*/, uint32_t& maxValue, uint32_t& minValue) {
    ascrig::api::running_sums_scratch_factor(isLastAxis, typeSize)
        .get_range(srcShape.GetShapeSize(), typeSize, maxValue, minValue);
}

}  // namespace AscendC
