// Shapes, strides and formats, for those who write aclnn functions.
#pragma once

#include "opdev/data_type_utils.h"

namespace op {

inline void ToShape(const int64_t* dims, uint64_t rank, Shape& shape) {
    shape = {};
    for (uint64_t axis = 0; axis < rank; ++axis) shape.AppendDim(dims[axis]);
}
inline void ToShape(const ShapeVector& dims, Shape& shape) { ToShape(dims.data(), dims.size(), shape); }
inline ShapeVector ToShapeVector(const Shape& shape) { return ShapeVector(&shape[0], &shape[0] + shape.GetDimNum()); }

bool BroadcastInferShape(const Shape& first, const Shape& second, Shape& result);
inline bool CheckBroadcastShape(const Shape& first, const Shape& second) {
    Shape result;
    return BroadcastInferShape(first, second, result);
}

bool IsContiguous(const aclTensor* tensor);
bool Validate(const aclTensor* tensor);  // whether its view lies within its storage

bool IsPrivateFormat(Format format);
using ge::GetPrimaryFormat;
using ge::GetSubFormat;
inline Format GetPrimaryFormat(Format format) { return static_cast<Format>(ge::GetPrimaryFormat(format)); }
inline Format ToOpFormat(aclFormat format) {
    return format == ACL_FORMAT_UNDEFINED ? ge::FORMAT_MAX : static_cast<Format>(format);
}
inline aclFormat ToAclFormat(Format format) {
    return format >= ge::FORMAT_END ? ACL_FORMAT_UNDEFINED : static_cast<aclFormat>(format);
}

}  // namespace op
