// The steps, in elements, of an input that is a view of another tensor.
#pragma once

#include "exe_graph/runtime/shape.h"

namespace gert {

class Stride : private Shape {
public:
    using Shape::GetDimNum;
    using Shape::SetDimNum;
    using Shape::Shape;
    using Shape::operator[];

    int64_t GetStride(size_t index) const { return GetDim(index); }
    void SetStride(size_t index, int64_t stride) { SetDim(index, stride); }
    Stride& AppendStride(int64_t stride) {
        AppendDim(stride);
        return *this;
    }
};

}  // namespace gert
