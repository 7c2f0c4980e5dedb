// Ops::Base, the shape inference of a reduction.
#pragma once

#include <vector>

#include "op_common/op_host/util/const_util.h"
#include "op_common/op_host/util/shape_util.h"

namespace Ops::Base {
namespace detail {

inline ge::graphStatus reduce_shape(const gert::Shape& input, const std::vector<int64_t>& axes, bool keeps_axes,
                                    gert::Shape& output) {
    if (IsUnknownRank(input)) {
        output = input;
        return ge::GRAPH_SUCCESS;
    }
    const int64_t rank = input.IsScalar() ? 1 : static_cast<int64_t>(input.GetDimNum());
    std::vector<bool> is_reduced(rank);
    for (const int64_t axis : axes) {
        OP_CHECK_IF(!CheckAxisBounds(rank, axis),
                    D_OP_LOGE("ReduceDims", "%s has no axis %" PRId64, ToString(input).c_str(), axis),
                    return ge::GRAPH_FAILED);
        is_reduced[(axis + rank) % rank] = true;
    }
    gert::Shape result;
    for (size_t axis = 0; axis < input.GetDimNum(); ++axis) {
        if (keeps_axes || !is_reduced[axis]) result.AppendDim(is_reduced[axis] ? 1 : input.GetDim(axis));
    }
    output = result;
    return ge::GRAPH_SUCCESS;
}

}  // namespace detail

template <class T>
ge::graphStatus ReduceDimsWithKeepDims(const gert::Shape* xShape, const T* axesDims, int32_t axesSize,
                                       gert::Shape* outputShape) {
    return detail::reduce_shape(*xShape, {axesDims, axesDims + axesSize}, true, *outputShape);
}

template <class T>
ge::graphStatus ReduceDimsWithoutKeepDims(const gert::Shape* xShape, const T* axesDims, int32_t axesSize,
                                          gert::Shape* outputShape) {
    return detail::reduce_shape(*xShape, {axesDims, axesDims + axesSize}, false, *outputShape);
}

template <class T>
ge::graphStatus ReduceDims(const gert::Shape* xShape, const gert::Tensor* axesTensor, int32_t axesSize, bool keepDims,
                           gert::Shape* outputShape) {
    const T* axes = axesTensor->GetData<T>();
    return detail::reduce_shape(*xShape, {axes, axes + axesSize}, keepDims, *outputShape);
}

// The second input has the axes, and the first attribute says whether they are kept.
inline ge::graphStatus InferShape4Reduce(gert::InferShapeContext* context) {
    const gert::Shape* input = context->GetInputShape(0);
    gert::Shape* output = context->GetOutputShape(0);
    const bool* keeps_axes = context->GetAttrs()->GetAttrPointer<bool>(0);
    std::vector<int64_t> axes;
    OP_CHECK_IF(
        input == nullptr || output == nullptr || keeps_axes == nullptr || !detail::read_integers(context, 1, axes),
        D_OP_LOGE(context, "a reduction needs an input, its axes by value, an output and keep_dims"),
        return ge::GRAPH_FAILED);
    return detail::reduce_shape(*input, axes, *keeps_axes, *output);
}

}  // namespace Ops::Base
