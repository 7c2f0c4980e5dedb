// Sizes that are the same on every chip. The vendor documents few of them, but kernels use them.
#pragma once

#include <cstdint>

#include "ascrig/hardware.h"

namespace AscendC {

inline constexpr uint8_t ONE_BYTE_BIT_SIZE = 8;
inline constexpr uint16_t ONE_BLK_SIZE = ascrig::kBlockBytes;
inline constexpr uint8_t ONE_BLK_FLOAT_NUM = ascrig::kBlockBytes / sizeof(float);
inline constexpr uint16_t ONE_REPEAT_BYTE_SIZE = ascrig::kRepeatBytes;
inline constexpr uint8_t ONE_REPEAT_FLOAT_SIZE = ascrig::kRepeatBytes / sizeof(float);
inline constexpr uint8_t MAX_REPEAT_TIMES = 255;
inline constexpr uint8_t HALF_DEFAULT_REPEAT_STRIDE = ascrig::kBlocksPerRepeat / 2;
inline constexpr uint8_t ONE_FOURTH_DEFAULT_REPEAT_STRIDE = ascrig::kBlocksPerRepeat / 4;

// Kernels for the 910B may define this name for themselves.
#if !defined(__NPU_ARCH__) || __NPU_ARCH__ != 2201
inline constexpr uint32_t ONE_BLOCK_SIZE = ascrig::kBlockBytes;
#endif

inline constexpr uint32_t VECTOR_REG_WIDTH = ascrig::kRepeatBytes;
inline constexpr uint32_t VECTOR_REG_WIDTH_2XVL = 2 * VECTOR_REG_WIDTH;

// The bits of a float.
inline constexpr uint32_t F32_INF = 0x7f800000;
inline constexpr uint32_t F32_NEG_INF = 0xff800000;

inline constexpr int32_t BLOCK_CUBE = 16;       // rows of a fractal
inline constexpr int32_t DEFAULT_C0_SIZE = 32;  // bytes in one of them
inline constexpr int32_t PAD_SIZE = 4;          // sides of a feature map

}  // namespace AscendC
