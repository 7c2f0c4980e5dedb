// Ops::Base, for integer inputs that tiling or shape inference reads by value.
#pragma once

#include <vector>

#include "exe_graph/runtime/infer_shape_context.h"
#include "exe_graph/runtime/tiling_context.h"
#include "op_common/log/log.h"

namespace Ops::Base {

using namespace ge;

namespace detail {

template <class T>
bool read_as(const gert::Tensor& tensor, std::vector<int64_t>& values) {
    const T* first = tensor.GetData<T>();
    if (first != nullptr) values.assign(first, first + tensor.GetShapeSize());
    return first != nullptr || tensor.GetShapeSize() == 0;
}

template <class Context>
bool read_integers(const Context* context, int64_t input, std::vector<int64_t>& values) {
    const gert::Tensor* tensor = context == nullptr ? nullptr : context->GetInputTensor(input);
    const ge::DataType type = tensor == nullptr ? ge::DT_UNDEFINED : tensor->GetDataType();
    const bool is_read = (type == ge::DT_INT32 && read_as<int32_t>(*tensor, values)) ||
                         (type == ge::DT_UINT32 && read_as<uint32_t>(*tensor, values)) ||
                         ((type == ge::DT_INT64 || type == ge::DT_UINT64) && read_as<int64_t>(*tensor, values));
    if (!is_read)
        D_OP_LOGW(context, "input %" PRId64 " has no 32-bit or 64-bit integers that the host can read", input);
    return is_read;
}

}  // namespace detail

template <class Context, class T>
bool GetConstInt(const Context* context, int64_t inputIdx, T& value) {
    std::vector<int64_t> values;
    if (!detail::read_integers(context, inputIdx, values) || values.empty()) return false;
    value = static_cast<T>(values[0]);
    return true;
}

template <class T>
bool GetValueToShape(const gert::Tensor* constTensor, gert::Shape& shape) {
    std::vector<int64_t> values;
    if (!detail::read_as<T>(*constTensor, values)) return false;
    shape.SetDimNum(0);
    for (const int64_t size : values) shape.AppendDim(size);
    return true;
}

template <class Context>
bool GetConstIntToShape(const Context* context, int64_t inputIdx, gert::Shape& shape) {
    std::vector<int64_t> values;
    if (!detail::read_integers(context, inputIdx, values)) return false;
    shape.SetDimNum(0);
    for (const int64_t size : values) shape.AppendDim(size);
    return true;
}

}  // namespace Ops::Base
