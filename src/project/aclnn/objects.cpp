// aclTensor, aclScalar and the arrays: making, reading and destroying them.
#include <cstring>

#include "aclnn/acl_meta.h"
#include "ascrig/launch.h"
#include "opdev/shape_utils.h"
#include "project/aclnn/status.h"
#include "project/graph_types.h"

namespace ascrig::aclnn {
namespace {

op::Shape shape_from(const int64_t* dims, uint64_t rank, const char* name) {
    require(rank <= op::MAX_DIM_NUM, "{} has {} axes, and a tensor at most {}", name, rank, op::MAX_DIM_NUM);
    op::Shape shape;
    if (rank > 0) op::ToShape(&non_null(dims, name), rank, shape);
    require(std::all_of(dims, dims + rank, [](int64_t extent) { return extent >= 0; }) && shape.GetShapeSize() >= 0,
            "{} is {}, which has no size", name, project::to_string(shape));
    return shape;
}

template <class T, class Make>
T* create(const char* function, const Make& make) {
    T* object = nullptr;
    guarded(function, [&] { object = Living<T>::add(new T(make())); });
    return object;
}

template <class T, class Item>
T* create_array(const char* function, const Item* items, uint64_t size) {
    return create<T>(function, [&] { return T(size == 0 ? items : &non_null(items, "value"), size); });
}

template <class T>
aclnnStatus destroy(const char* function, const T* object) {
    return guarded(function, [&] {
        require(object == nullptr || Living<T>::remove(object), "the object was never created, or has been destroyed");
        delete object;
    });
}

// Programs differ on whether to destroy the members first, so those that are gone are passed over.
template <class List>
aclnnStatus destroy_list(const char* function, const List* list) {
    for (uint64_t at = 0; Living<List>::has(list) && at < list->Size(); ++at) {
        using Member = std::remove_cvref_t<decltype(*(*list)[at])>;
        if (Living<Member>::remove((*list)[at])) delete (*list)[at];
    }
    return destroy(function, list);
}

template <class Object, class Value, class Read>
aclnnStatus get(const char* function, const Object* object, Value* place, Read read) {
    return guarded(function, [&] {
        non_null(place, "the result's pointer") = std::invoke(read, non_null(object, "the first argument"));
    });
}

template <class Read>
aclnnStatus get_list(const char* function, const aclTensor* tensor, int64_t** items, uint64_t* count, Read read) {
    return guarded(function, [&] {
        const op::ShapeVector list = read(non_null(tensor, "tensor"));
        non_null(count, "the count's pointer") = list.size();
        int64_t*& copy = non_null(items, "the result's pointer");
        copy = new int64_t[list.size()];
        std::ranges::copy(list, copy);
    });
}

aclTensor describe(const int64_t* view_dims, uint64_t rank, aclDataType type, const int64_t* strides, int64_t offset,
                   aclFormat format, const int64_t* storage_dims, uint64_t storage_rank) {
    aclTensor tensor;
    tensor.type = op::ToOpDataType(type);
    tensor.SetViewShape(shape_from(view_dims, rank, "viewDims"));
    if (strides != nullptr) tensor.strides.assign(strides, strides + rank);
    tensor.offset = offset;
    tensor.original_shape = tensor.view_shape;
    tensor.storage_shape = storage_dims == nullptr || storage_rank == 0
                               ? tensor.view_shape
                               : shape_from(storage_dims, storage_rank, "storageDims");
    tensor.view_format = tensor.storage_format = tensor.original_format = op::ToOpFormat(format);
    return tensor;
}

}  // namespace

extern "C" {

aclTensor* aclCreateTensor(const int64_t* viewDims, uint64_t viewDimsNum, aclDataType dataType, const int64_t* stride,
                           int64_t offset, aclFormat format, const int64_t* storageDims, uint64_t storageDimsNum,
                           void* tensorData) {
    return create<aclTensor>(__func__, [&] {
        aclTensor tensor =
            describe(viewDims, viewDimsNum, dataType, stride, offset, format, storageDims, storageDimsNum);
        tensor.SetStorageAddr(tensorData);
        return tensor;
    });
}

aclnnStatus aclInitTensor(aclTensor* tensor, const int64_t* viewDims, uint64_t viewDimsNum, aclDataType dataType,
                          const int64_t* stride, int64_t offset, aclFormat format, const int64_t* storageDims,
                          uint64_t storageDimsNum, void* tensorDataAddr) {
    return guarded(__func__, [&] {
        non_null(tensor, "tensor") =
            describe(viewDims, viewDimsNum, dataType, stride, offset, format, storageDims, storageDimsNum);
        tensor->SetStorageAddr(tensorDataAddr);
    });
}

aclScalar* aclCreateScalar(void* value, aclDataType dataType) {
    return create<aclScalar>(__func__, [&] {
        aclScalar scalar{op::ToOpDataType(dataType), {}};
        const int64_t bytes = ge::GetSizeInBytes(1, scalar.type);
        require(bytes > 0, "a scalar cannot be {}", project::to_string(scalar.type));
        std::memcpy(scalar.bytes, &non_null(static_cast<std::byte*>(value), "value"), bytes);
        return scalar;
    });
}

aclIntArray* aclCreateIntArray(const int64_t* value, uint64_t size) {
    return create_array<aclIntArray>(__func__, value, size);
}
aclFloatArray* aclCreateFloatArray(const float* value, uint64_t size) {
    return create_array<aclFloatArray>(__func__, value, size);
}
aclBoolArray* aclCreateBoolArray(const bool* value, uint64_t size) {
    return create_array<aclBoolArray>(__func__, value, size);
}
aclTensorList* aclCreateTensorList(const aclTensor* const* value, uint64_t size) {
    return create_array<aclTensorList>(__func__, value, size);
}
aclScalarList* aclCreateScalarList(const aclScalar* const* value, uint64_t size) {
    return create_array<aclScalarList>(__func__, value, size);
}

aclnnStatus aclDestroyTensor(const aclTensor* tensor) { return destroy(__func__, tensor); }
aclnnStatus aclDestroyScalar(const aclScalar* scalar) { return destroy(__func__, scalar); }
aclnnStatus aclDestroyIntArray(const aclIntArray* array) { return destroy(__func__, array); }
aclnnStatus aclDestroyFloatArray(const aclFloatArray* array) { return destroy(__func__, array); }
aclnnStatus aclDestroyBoolArray(const aclBoolArray* array) { return destroy(__func__, array); }
aclnnStatus aclDestroyTensorList(const aclTensorList* array) { return destroy_list(__func__, array); }
aclnnStatus aclDestroyScalarList(const aclScalarList* array) { return destroy_list(__func__, array); }

aclnnStatus aclGetViewShape(const aclTensor* tensor, int64_t** viewDims, uint64_t* viewDimsNum) {
    return get_list(__func__, tensor, viewDims, viewDimsNum,
                    [](const aclTensor& one) { return op::ToShapeVector(one.view_shape); });
}

aclnnStatus aclGetStorageShape(const aclTensor* tensor, int64_t** storageDims, uint64_t* storageDimsNum) {
    return get_list(__func__, tensor, storageDims, storageDimsNum,
                    [](const aclTensor& one) { return op::ToShapeVector(one.storage_shape); });
}

aclnnStatus aclGetViewStrides(const aclTensor* tensor, int64_t** stridesValue, uint64_t* stridesNum) {
    return get_list(__func__, tensor, stridesValue, stridesNum, [](const aclTensor& one) { return one.strides; });
}

aclnnStatus aclGetViewOffset(const aclTensor* tensor, int64_t* offset) {
    return get(__func__, tensor, offset, &aclTensor::offset);
}

aclnnStatus aclGetFormat(const aclTensor* tensor, aclFormat* format) {
    return get(__func__, tensor, format, [](const aclTensor& one) { return op::ToAclFormat(one.view_format); });
}

aclnnStatus aclGetDataType(const aclTensor* tensor, aclDataType* dataType) {
    return get(__func__, tensor, dataType, [](const aclTensor& one) { return op::ToAclDataType(one.type); });
}

aclnnStatus aclGetRawTensorAddr(const aclTensor* tensor, void** addr) {
    return get(__func__, tensor, addr, &aclTensor::GetStorageAddr);
}

aclnnStatus aclSetRawTensorAddr(aclTensor* tensor, void* addr) {
    return guarded(__func__, [&] { non_null(tensor, "tensor").SetStorageAddr(addr); });
}

aclnnStatus aclGetIntArraySize(const aclIntArray* array, uint64_t* size) {
    return get(__func__, array, size, &aclIntArray::Size);
}
aclnnStatus aclGetFloatArraySize(const aclFloatArray* array, uint64_t* size) {
    return get(__func__, array, size, &aclFloatArray::Size);
}
aclnnStatus aclGetBoolArraySize(const aclBoolArray* array, uint64_t* size) {
    return get(__func__, array, size, &aclBoolArray::Size);
}
aclnnStatus aclGetTensorListSize(const aclTensorList* tensorList, uint64_t* size) {
    return get(__func__, tensorList, size, &aclTensorList::Size);
}
aclnnStatus aclGetScalarListSize(const aclScalarList* scalarList, uint64_t* size) {
    return get(__func__, scalarList, size, &aclScalarList::Size);
}

// Packages are found, and kernels compiled, when they are first called. So there is nothing to set up or take down.
aclnnStatus aclnnInit(const char* /*configPath*/) { return ACLNN_SUCCESS; }
aclnnStatus aclnnFinalize() { return ACLNN_SUCCESS; }

}  // extern "C"
}  // namespace ascrig::aclnn

long double aclScalar::value() const {
    if (const auto number = ascrig::project::load_number(type, bytes)) return *number;
    ascrig::not_modelled(fmt::format("the value of an aclScalar of {}", ascrig::project::to_string(type)).c_str());
}

void* aclTensor::GetData() const {
    const int64_t skipped = std::max<int64_t>(ge::GetSizeInBytes(offset, type), 0);
    return storage->address == nullptr ? nullptr : static_cast<std::byte*>(storage->address) + skipped;
}

ge::AscendString aclTensor::ToString() const {
    return (ascrig::project::to_string(type) + ascrig::project::to_string(view_shape)).c_str();
}
