// What stands behind aclTensor and its kin, for those who write aclnn functions.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "aclnn/acl_meta.h"
#include "ascrig/float16.h"
#include "exe_graph/runtime/tensor.h"
#include "graph/ascend_string.h"
#include "opdev/op_errno.h"

namespace op {

inline constexpr uint64_t MAX_DIM_NUM = gert::Shape::kMaxDimNum;

// The number is how many items the vendor's keeps in place.
template <class T, size_t kInPlace = 8>
class FVector : public std::vector<T> {
public:
    using std::vector<T>::vector;
};

using Strides = FVector<int64_t, MAX_DIM_NUM>;
using ShapeVector = Strides;
using Shape = gert::Shape;
using Format = ge::Format;
using DataType = ge::DataType;
using TensorPlacement = gert::TensorPlacement;
using fp16_t = ascrig::Float16;
using bfloat16 = ascrig::BFloat16;

ge::AscendString ToString(DataType type);
ge::AscendString ToString(const std::initializer_list<DataType>& types);
ge::AscendString ToString(Format format);
ge::AscendString ToString(const Shape& shape);
ge::AscendString ToString(const Strides& strides);
void ToContiguousStrides(const Shape& shape, Strides& strides);

}  // namespace op

// The memory that a tensor and its views share.
struct aclStorage {
    void* GetAddr() const { return address; }

    void* address = nullptr;
    bool is_temporary = false;         // an executor's, which has an address only while that runs
    std::vector<std::byte> on_host{};  // if it has any, they are the elements
};

struct aclTensor {
    op::DataType GetDataType() const { return type; }
    const op::Shape& GetViewShape() const { return view_shape; }
    const op::Shape& GetStorageShape() const { return storage_shape; }
    const op::Shape& GetOriginalShape() const { return original_shape; }
    const op::Strides& GetViewStrides() const { return strides; }
    int64_t GetViewOffset() const { return offset; }
    op::Format GetViewFormat() const { return view_format; }
    op::Format GetStorageFormat() const { return storage_format; }
    op::Format GetOriginalFormat() const { return original_format; }

    void SetDataType(op::DataType value) { type = value; }
    void SetViewShape(const op::Shape& shape) {
        view_shape = shape;
        op::ToContiguousStrides(shape, strides);
    }
    void SetStorageShape(const op::Shape& shape) const { storage_shape = shape; }
    void SetOriginalShape(const op::Shape& shape) const { original_shape = shape; }
    void SetViewStrides(const op::Strides& value) { strides = value; }
    void SetViewOffset(int64_t value) const { offset = value; }
    void SetViewFormat(op::Format format) { view_format = format; }
    void SetStorageFormat(op::Format format) { storage_format = format; }
    void SetOriginalFormat(op::Format format) { original_format = format; }

    int64_t Size() const { return view_shape.GetShapeSize(); }
    int64_t Numel() const { return Size(); }
    bool IsEmpty() const { return Size() == 0; }
    bool IsFromWorkspace() const { return storage->is_temporary; }
    op::TensorPlacement GetPlacement() const { return storage->on_host.empty() ? gert::kOnDeviceHbm : gert::kOnHost; }
    const aclStorage* GetStorage() const { return storage.get(); }
    void* GetStorageAddr() const { return storage->address; }
    void SetStorageAddr(void* address) const { storage->address = address; }
    void* GetData() const;  // the view's first element
    ge::AscendString ToString() const;

    op::DataType type = ge::DT_UNDEFINED;
    op::Shape view_shape;
    mutable op::Shape storage_shape;
    mutable op::Shape original_shape;
    op::Strides strides;
    mutable int64_t offset = 0;
    op::Format view_format = ge::FORMAT_ND;
    op::Format storage_format = ge::FORMAT_ND;
    op::Format original_format = ge::FORMAT_ND;
    std::shared_ptr<aclStorage> storage = std::make_shared<aclStorage>();
};

struct aclScalar {
    op::DataType GetDataType() const { return type; }
    const void* GetData() const { return bytes; }

    bool ToBool() const { return value() != 0; }
    int8_t ToInt8() const { return static_cast<int8_t>(ToInt64()); }
    int16_t ToInt16() const { return static_cast<int16_t>(ToInt64()); }
    int32_t ToInt32() const { return static_cast<int32_t>(ToInt64()); }
    int64_t ToInt64() const { return static_cast<int64_t>(value()); }
    uint8_t ToUint8() const { return static_cast<uint8_t>(ToInt64()); }
    uint16_t ToUint16() const { return static_cast<uint16_t>(ToInt64()); }
    uint32_t ToUint32() const { return static_cast<uint32_t>(ToInt64()); }
    uint64_t ToUint64() const { return value() < 0 ? ToInt64() : static_cast<uint64_t>(value()); }
    float ToFloat() const { return static_cast<float>(value()); }
    double ToDouble() const { return static_cast<double>(value()); }
    op::fp16_t ToFp16() const { return op::fp16_t(ToFloat()); }
    op::bfloat16 ToBf16() const { return op::bfloat16(ToFloat()); }

    // A complex number, or a float of 8 bits, ends the program as not modelled.
    long double value() const;

    op::DataType type;
    alignas(8) std::byte bytes[16];
};

template <class T>
class aclArray {
public:
    aclArray(const T* values, uint64_t size) : items_(new T[size]), size_(size) {
        for (uint64_t at = 0; at < size; ++at) items_[at] = values[at];
    }

    uint64_t Size() const { return size_; }
    const T* GetData() const { return items_.get(); }
    T& operator[](uint64_t index) { return items_[index]; }
    const T& operator[](uint64_t index) const { return items_[index]; }
    const T* begin() const { return items_.get(); }
    const T* end() const { return items_.get() + size_; }

    ge::AscendString ToString() const {
        std::string text;
        for (const T& item : *this) text += (text.empty() ? "" : ",") + std::to_string(item);
        return ("[" + text + "]").c_str();
    }

private:
    std::unique_ptr<T[]> items_;
    uint64_t size_;
};

struct aclIntArray : aclArray<int64_t> {
    using aclArray::aclArray;
};
struct aclFloatArray : aclArray<float> {
    using aclArray::aclArray;
};
struct aclBoolArray : aclArray<bool> {
    using aclArray::aclArray;
};
struct aclScalarList : aclArray<const aclScalar*> {
    using aclArray::aclArray;
};
struct aclTensorList : aclArray<aclTensor*> {
    aclTensorList(const aclTensor* const* tensors, uint64_t size)
        : aclArray(const_cast<aclTensor* const*>(tensors), size) {}
};
