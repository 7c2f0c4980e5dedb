// The executor that the first function of an aclnn pair fills, and the second runs.
#pragma once

// Those who write aclnn functions rely on getting these here.
#include <array>
#include <cmath>
#include <cstring>
#include <map>
#include <set>
#include <tuple>

#include "acl/acl.h"
#include "ascrig/aclnn_call.h"
#include "ascrig/element_type.h"
#include "opdev/op_log.h"
#include "opdev/platform.h"
#include "opdev/shape_utils.h"
#include "securec.h"

namespace ascrig::aclnn {
struct Work;
ge::DataType graph_type(ElementType element);
}  // namespace ascrig::aclnn

// What it allocates lives as long as it does.
struct aclOpExecutor {
    aclOpExecutor();
    ~aclOpExecutor();
    aclOpExecutor(const aclOpExecutor&) = delete;
    aclOpExecutor& operator=(const aclOpExecutor&) = delete;

    aclTensor* AllocTensor(const op::Shape& storage_shape, const op::Shape& origin_shape, op::DataType type,
                           op::Format storage_format, op::Format origin_format);
    aclTensor* AllocTensor(const op::Shape& shape, op::DataType type, op::Format format = ge::FORMAT_ND) {
        return AllocTensor(shape, shape, type, format, format);
    }
    aclTensor* AllocTensor(op::DataType type, op::Format storage_format, op::Format origin_format) {
        return AllocTensor({}, {}, type, storage_format, origin_format);
    }

    aclTensor* CreateView(const aclTensor* tensor, const op::Shape& shape, int64_t offset);
    aclTensor* CreateView(const aclTensor* tensor, const op::Shape& shape, const op::Shape& storage_shape,
                          const op::Strides& strides, int64_t offset);

    aclIntArray* AllocIntArray(const int64_t* values, uint64_t size) { return make<aclIntArray>(values, size); }
    aclFloatArray* AllocFloatArray(const float* values, uint64_t size) { return make<aclFloatArray>(values, size); }
    aclBoolArray* AllocBoolArray(const bool* values, uint64_t size) { return make<aclBoolArray>(values, size); }
    aclTensorList* AllocTensorList(const aclTensor* const* tensors, uint64_t size) {
        return make<aclTensorList>(tensors, size);
    }
    aclScalarList* AllocScalarList(const aclScalar* const* scalars, uint64_t size) {
        return make<aclScalarList>(scalars, size);
    }
    aclScalar* AllocScalar(const void* value, op::DataType type);
    template <class T>
    aclScalar* AllocScalar(T value) {
        return AllocScalar(&value, ascrig::aclnn::graph_type(ascrig::kElementType<T>));
    }

    // A tensor on the host, which is uploaded with the launch that takes it.
    aclTensor* AllocHostTensor(const std::vector<long double>& values, op::DataType type);
    template <class T>
    aclTensor* AllocHostTensor(const T* values, uint64_t size, op::DataType type) {
        using Number = std::conditional_t<std::is_class_v<T>, float, T>;
        std::vector<long double> numbers;
        for (uint64_t at = 0; at < size; ++at) numbers.push_back(static_cast<Number>(values[at]));
        return AllocHostTensor(numbers, type);
    }
    template <class T>
    const aclTensor* ConvertToTensor(const T* values, uint64_t size, op::DataType type) {
        return AllocHostTensor(values, size, type);
    }
    template <class T>
    const aclTensor* ConvertToTensor(const aclArray<T>* values, op::DataType type) {
        return values == nullptr ? nullptr : AllocHostTensor(values->GetData(), values->Size(), type);
    }
    const aclTensor* ConvertToTensor(const aclScalar* value, op::DataType type) {
        return value == nullptr ? nullptr : AllocHostTensor({value->value()}, type);
    }

    // What its kernels' tilings ask for. Tensors between kernels get memory of their own, and so their own bounds.
    uint64_t GetWorkspaceSize() const;
    void AbandonCache(bool /*for_good*/ = false) {}  // there is no cache of executors

    template <class T, class... Arguments>
    T* make(const Arguments&... arguments) {
        return static_cast<T*>(objects.emplace_back(std::make_shared<T>(arguments...)).get());
    }

    std::vector<std::shared_ptr<void>> objects;
    std::unique_ptr<ascrig::aclnn::Work> work;
};

class UniqueExecutor {
public:
    explicit UniqueExecutor(const char* /*function*/) {}

    aclOpExecutor* get() const { return executor_.get(); }
    aclOpExecutor* operator->() const { return get(); }
    void ReleaseTo(aclOpExecutor** place) { *place = executor_.release(); }

private:
    std::unique_ptr<aclOpExecutor> executor_ = std::make_unique<aclOpExecutor>();
};

aclnnStatus CommonOpExecutorRun(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

namespace ascrig::aclnn {

enum class Part : uint8_t { inputs, attributes, outputs, shapes_from_kernel, unheeded };

struct Group {
    Part part;
    std::vector<Argument> arguments;
};

// `caller` is any address in the library that asks.
aclnnStatus infer_shape(const char* type, const void* caller, aclOpExecutor* executor,
                        const std::vector<Group>& groups);
aclnnStatus add_launch(const char* type, const void* caller, aclOpExecutor* executor, const std::vector<Group>& groups);

[[noreturn]] aclnnStatus add_ai_cpu_launch(const char* type);

}  // namespace ascrig::aclnn

#define CREATE_EXECUTOR() UniqueExecutor(__func__)

#define ASCRIG_ACLNN_GROUP(part, ...)                                                          \
    ::ascrig::aclnn::Group {                                                                   \
        ::ascrig::aclnn::Part::part,                                                           \
            ::ascrig::aclnn::arguments_of<std::vector<::ascrig::aclnn::Argument>>(__VA_ARGS__) \
    }
#define OP_INPUT(...) ASCRIG_ACLNN_GROUP(inputs, __VA_ARGS__)
#define OP_ATTR(...) ASCRIG_ACLNN_GROUP(attributes, __VA_ARGS__)
#define OP_OUTPUT(...) ASCRIG_ACLNN_GROUP(outputs, __VA_ARGS__)
#define OP_OUTSHAPE(...) ASCRIG_ACLNN_GROUP(shapes_from_kernel, )
// These choose among the vendor's ready binaries.
#define OP_MODE(...) ASCRIG_ACLNN_GROUP(unheeded, )
#define OP_OPTION(...) ASCRIG_ACLNN_GROUP(unheeded, )
#define OP_EMPTY_ARG ASCRIG_ACLNN_GROUP(unheeded, )

// As the vendor's, these take the variable `executor` from where they stand.
#define INFER_SHAPE(type, ...) ::ascrig::aclnn::infer_shape(#type, __FILE__, executor, {__VA_ARGS__})
#define ADD_TO_LAUNCHER_LIST_AICORE(type, ...) ::ascrig::aclnn::add_launch(#type, __FILE__, executor, {__VA_ARGS__})
#define ADD_TO_LAUNCHER_LIST_AICPU(type, ...) ::ascrig::aclnn::add_ai_cpu_launch(#type)
#define OP_TYPE_REGISTER(type) static_assert(true)

// The vendor's profiler listens here.
#define L0_DFX(...) static_assert(true)
#define L2_DFX_PHASE_1(...) static_assert(true)
#define L2_DFX_PHASE_1_WITHOUT_CACHE(...) static_assert(true)
#define L2_DFX_PHASE_2(...) static_assert(true)

namespace ge {
enum UnknowShapeOpType { DEPEND_IN_SHAPE = 1, DEPEND_CONST_VALUE, DEPEND_SHAPE_RANGE, DEPEND_COMPUTE };
}

namespace op::internal {
// Declared beside a launch on the AI CPU, which is not modelled.
struct AicpuTaskSpace {
    explicit AicpuTaskSpace(const char* /*type*/, ge::UnknowShapeOpType /*kind*/ = ge::DEPEND_IN_SHAPE,
                            bool /*is_tensorflows*/ = false) {}
};
}  // namespace op::internal
