// Ops::Base, for shapes that a graph knows only in part: [-2] has an unknown rank, and -1 is an unknown size.
#pragma once

#include <cstdint>

#include "exe_graph/runtime/shape.h"
#include "op_common/op_host/util/opbase_export.h"

namespace Ops::Base {
namespace detail {

inline void fill_shape(gert::Shape& shape, int64_t rank, int64_t size) {
    shape.SetDimNum(0);
    for (int64_t axis = 0; axis < rank; ++axis) shape.AppendDim(size);
}

}  // namespace detail

template <class Rank, class Axis>
bool CheckAxisBounds(Rank dimNum, Axis axis) {
    const auto rank = static_cast<int64_t>(dimNum);
    return axis == 0 || (-rank <= static_cast<int64_t>(axis) && static_cast<int64_t>(axis) < rank);
}

inline void SetUnknownRank(gert::Shape& shape) { detail::fill_shape(shape, 1, -2); }
inline void SetUnknownShape(int64_t rank, gert::Shape& shape) { detail::fill_shape(shape, rank, -1); }

inline bool IsUnknownRank(const gert::Shape& shape) { return shape.GetDimNum() == 1 && shape.GetDim(0) == -2; }

inline bool IsUnknownShape(const gert::Shape& shape) {
    for (size_t axis = 0; axis < shape.GetDimNum(); ++axis) {
        if (shape.GetDim(axis) == -1) return true;
    }
    return false;
}

}  // namespace Ops::Base
