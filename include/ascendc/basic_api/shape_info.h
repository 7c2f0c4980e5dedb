// The optional shape that a tensor carries for the APIs that read it.
#pragma once

#include <cstdint>

#ifndef K_MAX_SHAPE_DIM
#define K_MAX_SHAPE_DIM 8
#endif

namespace AscendC {

inline constexpr int32_t K_MAX_DIM = 8;

enum class DataFormat : uint8_t { ND = 0, NZ, NCHW, NC1HWC0, NHWC, NCDHW, NDC1HWC0, FRACTAL_Z_3D };

// Its size ignores K_MAX_SHAPE_DIM, so that tensors are the same type in every translation unit.
struct ShapeInfo {
    ShapeInfo() = default;
    ShapeInfo(uint8_t inputShapeDim, const uint32_t inputShape[], uint8_t inputOriginalShapeDim,
              const uint32_t inputOriginalShape[], DataFormat inputFormat)
        : shapeDim(inputShapeDim), originalShapeDim(inputOriginalShapeDim), dataFormat(inputFormat) {
        for (int axis = 0; axis < K_MAX_DIM; ++axis) {
            shape[axis] = axis < shapeDim ? inputShape[axis] : 0;
            originalShape[axis] = axis < originalShapeDim ? inputOriginalShape[axis] : 0;
        }
    }
    ShapeInfo(uint8_t inputShapeDim, const uint32_t inputShape[], DataFormat inputFormat = DataFormat::ND)
        : ShapeInfo(inputShapeDim, inputShape, inputShapeDim, inputShape, inputFormat) {}

    uint8_t shapeDim = 0;
    uint8_t originalShapeDim = 0;
    DataFormat dataFormat = DataFormat::ND;
    uint8_t reserved = 0;
    uint32_t shape[K_MAX_DIM];
    uint32_t originalShape[K_MAX_DIM];
};

inline int GetShapeSize(const ShapeInfo& shapeInfo) {
    uint32_t size = 1;
    for (int axis = 0; axis < shapeInfo.shapeDim && axis < K_MAX_DIM; ++axis) size *= shapeInfo.shape[axis];
    return static_cast<int>(size);
}

}  // namespace AscendC
