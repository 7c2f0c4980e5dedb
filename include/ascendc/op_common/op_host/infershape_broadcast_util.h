// Ops::Base, the shape inference of an operator that broadcasts its inputs as NumPy does.
#pragma once

#include <algorithm>
#include <vector>

#include "exe_graph/runtime/infer_shape_context.h"
#include "op_common/log/log.h"
#include "op_common/op_host/util/shape_util.h"

namespace Ops::Base {

// The result may be one of the two.
inline bool BroadcastShape(const gert::Shape* in1Shape, const gert::Shape* in2Shape, gert::Shape* outShape) {
    if (IsUnknownRank(*in1Shape) || IsUnknownRank(*in2Shape)) {
        SetUnknownRank(*outShape);
        return true;
    }
    gert::Shape result;
    for (size_t left = std::max(in1Shape->GetDimNum(), in2Shape->GetDimNum()); left > 0; --left) {
        const auto size_in = [&](const gert::Shape* shape) -> int64_t {
            return left > shape->GetDimNum() ? 1 : shape->GetDim(shape->GetDimNum() - left);
        };
        const int64_t first = size_in(in1Shape);
        const int64_t second = size_in(in2Shape);
        const bool first_decides = first == second || second == 1 || (second == -1 && first != 1);
        if (!first_decides && first != 1 && first != -1) {
            D_OP_LOGE("BroadcastShape", "%s and %s do not broadcast", ToString(*in1Shape).c_str(),
                      ToString(*in2Shape).c_str());
            return false;
        }
        result.AppendDim(first_decides ? first : second);
    }
    *outShape = result;
    return true;
}

inline bool BroadcastShape(const std::vector<const gert::Shape*>& inShapes, gert::Shape* outShape) {
    gert::Shape result;
    for (const gert::Shape* shape : inShapes) {
        if (shape == nullptr || !BroadcastShape(&result, shape, &result)) return false;
    }
    *outShape = result;
    return !inShapes.empty();
}

inline ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context, size_t inputNum) {
    std::vector<const gert::Shape*> inputs(inputNum);
    for (size_t index = 0; index < inputNum; ++index) inputs[index] = context->GetInputShape(index);
    gert::Shape* output = context->GetOutputShape(0);
    OP_CHECK_NULL_WITH_CONTEXT(context, output);
    return BroadcastShape(inputs, output) ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
}

inline ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context) {
    return InferShape4Broadcast(context, 2);
}

}  // namespace Ops::Base
