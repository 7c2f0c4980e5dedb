// The values of an operator's attributes, in the order of its definition.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace gert {

// A list. Its items follow it in memory.
class ContinuousVector {
public:
    ContinuousVector(const ContinuousVector&) = delete;
    ContinuousVector& operator=(const ContinuousVector&) = delete;

    size_t GetSize() const { return size_; }
    size_t GetCapacity() const { return size_; }
    const void* GetData() const { return this + 1; }
    void* MutableData() { return this + 1; }

private:
    uint64_t size_;
};

// NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): the vendor's names.
template <class T>
class TypedContinuousVector : public ContinuousVector {
public:
    const T* GetData() const { return static_cast<const T*>(ContinuousVector::GetData()); }
    T* MutableData() { return static_cast<T*>(ContinuousVector::MutableData()); }
};
// NOLINTEND(bugprone-derived-method-shadowing-base-method)

// A list of lists. The word at which each starts follows it in memory.
class ContinuousVectorVector {
public:
    size_t GetSize() const { return size_; }
    const ContinuousVector* Get(size_t index) const {
        const auto* words = reinterpret_cast<const uint64_t*>(this);
        return index < size_ ? reinterpret_cast<const ContinuousVector*>(words + words[1 + index]) : nullptr;
    }

private:
    uint64_t size_;
};

}  // namespace gert

namespace ascrig::project {

// What GetAttrPointer points to, padded with zeros to whole words. Empty if there is no value.
using AttributeValue = std::vector<uint64_t>;

AttributeValue attribute_value(bool value);
AttributeValue attribute_value(int64_t value);
AttributeValue attribute_value(float value);
AttributeValue attribute_value(const char* value);
AttributeValue attribute_value(const std::vector<bool>& values);
AttributeValue attribute_value(const std::vector<int64_t>& values);
AttributeValue attribute_value(const std::vector<float>& values);
AttributeValue attribute_value(const std::vector<std::vector<int64_t>>& values);

}  // namespace ascrig::project

namespace gert {

class RuntimeAttrs {
public:
    size_t GetAttrNum() const { return values.size(); }

    template <class T>
    const T* GetAttrPointer(size_t index) const {
        if (index >= values.size() || values[index].empty()) return nullptr;
        return reinterpret_cast<const T*>(values[index].data());
    }

    const bool* GetBool(size_t index) const { return GetAttrPointer<bool>(index); }
    const int64_t* GetInt(size_t index) const { return GetAttrPointer<int64_t>(index); }
    const float* GetFloat(size_t index) const { return GetAttrPointer<float>(index); }
    const char* GetStr(size_t index) const { return GetAttrPointer<char>(index); }
    const TypedContinuousVector<int64_t>* GetListInt(size_t index) const {
        return GetAttrPointer<TypedContinuousVector<int64_t>>(index);
    }
    const TypedContinuousVector<float>* GetListFloat(size_t index) const {
        return GetAttrPointer<TypedContinuousVector<float>>(index);
    }
    const ContinuousVectorVector* GetListListInt(size_t index) const {
        return GetAttrPointer<ContinuousVectorVector>(index);
    }

    std::vector<ascrig::project::AttributeValue> values;
};

}  // namespace gert
