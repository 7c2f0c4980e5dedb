// IMPL_OP: an operator's tiling and inference functions, registered apart from its definition.
#pragma once

// Host code relies on getting these through the vendor's headers.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "exe_graph/runtime/infer_shape_context.h"
#include "exe_graph/runtime/tiling_context.h"
#include "graph/ascend_string.h"
#include "graph/tensor.h"
#include "securec.h"

namespace ascrig::project {

struct HostFunctions {
    ge::graphStatus (*infer_shape)(gert::InferShapeContext*) = nullptr;
    ge::graphStatus (*infer_type)(gert::InferDataTypeContext*) = nullptr;
    ge::graphStatus (*tiling)(gert::TilingContext*) = nullptr;
    ge::graphStatus (*parse)(gert::TilingParseContext*) = nullptr;
    std::shared_ptr<void> (*make_compile_info)() = nullptr;
};

// Those of the library that is being loaded. The reference stays valid.
HostFunctions& registered_functions(const char* type);

}  // namespace ascrig::project

namespace gert {

enum TilingPlacement { TILING_ON_HOST = 0, TILING_ON_AICPU = 1 };

class OpImplRegisterV2 {
public:
    using InferShapeKernelFunc = ge::graphStatus (*)(InferShapeContext*);
    using InferShapeRangeKernelFunc = ge::graphStatus (*)(InferShapeRangeContext*);
    using InferDataTypeKernelFunc = ge::graphStatus (*)(InferDataTypeContext*);
    using TilingKernelFunc = ge::graphStatus (*)(TilingContext*);
    using TilingParseFunc = ge::graphStatus (*)(TilingParseContext*);

    explicit OpImplRegisterV2(const char* type) : functions_(&ascrig::project::registered_functions(type)) {}

    OpImplRegisterV2& InferShape(InferShapeKernelFunc function) { return set(functions_->infer_shape, function); }
    OpImplRegisterV2& InferDataType(InferDataTypeKernelFunc function) { return set(functions_->infer_type, function); }
    OpImplRegisterV2& Tiling(TilingKernelFunc function, size_t /*most_bytes*/ = 0) {
        return set(functions_->tiling, function);
    }
    template <class CompileInfo>
    OpImplRegisterV2& TilingParse(TilingParseFunc function) {
        functions_->make_compile_info = []() -> std::shared_ptr<void> { return std::make_shared<CompileInfo>(); };
        return set(functions_->parse, function);
    }

    // Here the host can read every input, so it need not say which.
    OpImplRegisterV2& InputsDataDependency(std::initializer_list<int32_t> /*inputs*/) { return *this; }
    OpImplRegisterV2& HostInputs(std::initializer_list<int32_t> /*inputs*/) { return *this; }
    OpImplRegisterV2& TilingInputsDataDependency(std::initializer_list<int32_t> /*inputs*/,
                                                 std::initializer_list<TilingPlacement> /*places*/ = {}) {
        return *this;
    }

    // What only a graph uses.
    OpImplRegisterV2& InferShapeRange(InferShapeRangeKernelFunc /*function*/) { return *this; }
    OpImplRegisterV2& OutputShapeDependOnCompute(std::initializer_list<int32_t> /*outputs*/) { return *this; }
    template <class Function>
    OpImplRegisterV2& GenSimplifiedKey(Function /*function*/) {
        return *this;
    }
    template <class... Value>
    OpImplRegisterV2& PrivateAttr(const char* /*name*/, const Value&... /*value*/) {
        return *this;
    }

private:
    template <class Function>
    OpImplRegisterV2& set(Function& slot, Function function) {
        slot = function;
        return *this;
    }

    ascrig::project::HostFunctions* functions_;
};

using OpImplRegister = OpImplRegisterV2;

}  // namespace gert

#define ASCRIG_JOIN_NOW(first, second) first##second
#define ASCRIG_UNIQUE_FROM(prefix, number) ASCRIG_JOIN_NOW(prefix, number)
#define ASCRIG_UNIQUE(prefix) ASCRIG_UNIQUE_FROM(prefix, __COUNTER__)

#define ASCRIG_IMPLEMENT(name)                                                               \
    [[maybe_unused]] static ::gert::OpImplRegisterV2 ASCRIG_UNIQUE(ascrig_implementation_) = \
        ::gert::OpImplRegisterV2(name)
#define IMPL_OP(type) ASCRIG_IMPLEMENT(#type)
#define IMPL_OP_INFERSHAPE(type) ASCRIG_IMPLEMENT(#type)
#define IMPL_OP_OPTILING(type) ASCRIG_IMPLEMENT(#type)
// A graph may run this tiling on the device's CPU. A single call runs it on the host.
#define DEVICE_IMPL_OP_OPTILING(type) ASCRIG_IMPLEMENT(#type)
