// The contexts in which an operator works out the shapes and types of its outputs.
#pragma once

#include "exe_graph/runtime/extended_kernel_context.h"

namespace gert {

class InferShapeContext : public ExtendedKernelContext {
public:
    using ExtendedKernelContext::ExtendedKernelContext;

    ASCRIG_INPUT_GETTERS(const Shape*, Shape, shape_of)
    ASCRIG_INPUT_GETTERS(const Tensor*, Tensor, itself)
    Shape* GetOutputShape(size_t index) { return const_cast<Shape*>(shape_of(output(index))); }

private:
    static const Shape* shape_of(const Tensor* tensor) { return tensor ? &tensor->GetOriginShape() : nullptr; }
};

class InferDataTypeContext : public ExtendedKernelContext {
public:
    using ExtendedKernelContext::ExtendedKernelContext;

    ASCRIG_INPUT_GETTERS(ge::DataType, DataType, type_of)
    ge::DataType GetOutputDataType(size_t index) const { return type_of(output(index)); }
    ge::graphStatus SetOutputDataType(size_t index, ge::DataType type) {
        if (output(index) == nullptr) return ge::GRAPH_FAILED;
        output(index)->SetDataType(type);
        return ge::GRAPH_SUCCESS;
    }

private:
    static ge::DataType type_of(const Tensor* tensor) { return tensor ? tensor->GetDataType() : ge::DT_UNDEFINED; }
};

using TensorRange = Range<Tensor>;

// Only a graph with unknown shapes asks for ranges, so none of these is ever made.
class InferShapeRangeContext : public ExtendedKernelContext {
public:
    InferShapeRangeContext() = delete;

    ASCRIG_INPUT_GETTERS(const Range<Shape>*, ShapeRange, no_range<Shape>)
    ASCRIG_INPUT_GETTERS(const TensorRange*, TensorRange, no_range<Tensor>)
    Range<Shape>* GetOutputShapeRange(size_t index) { return no_range<Shape>(output(index)); }

private:
    template <class T>
    static Range<T>* no_range(const Tensor* /*tensor*/) {
        return nullptr;
    }
};

}  // namespace gert
