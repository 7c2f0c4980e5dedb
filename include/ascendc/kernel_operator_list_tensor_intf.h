// An operator's input that is a list of tensors.
#pragma once

#include "kernel_operator.h"

namespace AscendC {

template <class T>
class TensorDesc {
public:
    void SetShapeAddr(uint64_t* shapePtr) { shape_ = shapePtr; }

    uint64_t GetDim() const { return rank_; }
    uint64_t GetIndex() const { return index_; }
    uint64_t GetShape(uint32_t offset) const {
        ascendc_assert(offset < rank_, "TensorDesc::GetShape: the tensor has no axis %u\n", offset);
        return shape_[offset];
    }
    T* GetDataPtr() const { return data_; }
    GlobalTensor<T> GetDataObj() const {
        uint64_t count = 1;
        for (uint32_t axis = 0; axis < rank_; ++axis) count *= shape_[axis];
        GlobalTensor<T> tensor;
        tensor.SetGlobalBuffer(data_, count);
        return tensor;
    }

private:
    friend class ListTensorDesc;

    uint32_t rank_ = 0;
    uint32_t index_ = 0;
    uint64_t* shape_ = nullptr;
    T* data_ = nullptr;
};

// The list is 64-bit words. The first says at which byte the pointers start. Before them, each tensor has a word with
// its rank and index, then one for each axis; a scalar has one that is not read.
class ListTensorDesc {
public:
    ListTensorDesc() = default;
    ListTensorDesc(void* data, uint32_t length = kUnchecked, uint32_t shapeSize = kUnchecked) {
        Init(data, length, shapeSize);
    }

    void Init(void* data, uint32_t length = kUnchecked, uint32_t shapeSize = kUnchecked) {
        words_.SetGlobalBuffer(static_cast<uint64_t*>(data));
        ascendc_assert(shapeSize == kUnchecked || shapeSize == GetSize(), "ListTensorDesc: the list has %u tensors\n",
                       GetSize());
        ascendc_assert(length == kUnchecked || (first_pointer() + GetSize()) * sizeof(uint64_t) <= length,
                       "ListTensorDesc: the list is longer than %u bytes\n", length);
    }

    uint32_t GetSize() const {
        uint32_t count = 0;
        for (uint64_t at = 1, end = first_pointer(); at < end; at = next_shape(at)) ++count;
        return count;
    }

    template <class T>
    T* GetDataPtr(uint32_t index) const {
        return reinterpret_cast<T*>(words_.GetValue(first_pointer() + index));
    }

    template <class T>
    void GetDesc(TensorDesc<T>& desc, uint32_t index) const {
        const uint64_t end = first_pointer();
        uint64_t at = 1;
        for (uint32_t passed = 0; passed < index && at < end; ++passed) at = next_shape(at);
        ascendc_assert(at < end, "ListTensorDesc::GetDesc: the list has no tensor %u\n", index);
        ascendc_assert(desc.shape_ != nullptr, "ListTensorDesc::GetDesc: call SetShapeAddr first\n");
        desc.rank_ = rank_at(at);
        desc.index_ = index;
        desc.data_ = GetDataPtr<T>(index);
        for (uint32_t axis = 0; axis < desc.rank_; ++axis) desc.shape_[axis] = words_.GetValue(at + 1 + axis);
    }

private:
    static constexpr uint32_t kUnchecked = 0xffffffff;

    uint64_t first_pointer() const { return words_.GetValue(0) / sizeof(uint64_t); }
    uint32_t rank_at(uint64_t word) const { return static_cast<uint32_t>(words_.GetValue(word)); }
    uint64_t next_shape(uint64_t word) const { return word + 1 + Std::max(rank_at(word), 1U); }

    GlobalTensor<uint64_t> words_;
};

}  // namespace AscendC
