// A tensor's extents, as tiling and inference functions see them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <limits>

namespace gert {

class Shape {
public:
    static constexpr size_t kMaxDimNum = 25;
    static constexpr int64_t kInvalidDimValue = std::numeric_limits<int64_t>::min();

    Shape() = default;
    Shape(const std::initializer_list<int64_t>& dims) {
        for (const int64_t extent : dims) AppendDim(extent);
    }

    bool operator==(const Shape& other) const {
        return rank_ == other.rank_ && std::equal(dims_, dims_ + std::min(rank_, kMaxDimNum), other.dims_);
    }
    bool operator!=(const Shape& other) const { return !(*this == other); }

    size_t GetDimNum() const { return rank_; }
    void SetDimNum(size_t rank) { rank_ = rank; }
    bool IsScalar() const { return rank_ == 0; }
    void SetScalar() { rank_ = 0; }

    int64_t GetDim(size_t index) const { return index < kMaxDimNum ? dims_[index] : kInvalidDimValue; }
    const int64_t& operator[](size_t index) const { return dims_[index]; }
    int64_t& operator[](size_t index) { return dims_[index]; }

    void SetDim(size_t index, int64_t extent) {
        if (index >= kMaxDimNum) return;
        dims_[index] = extent;
        rank_ = std::max(rank_, index + 1);
    }
    Shape& AppendDim(int64_t extent) {
        SetDim(rank_, extent);
        return *this;
    }

    // The number of elements; kInvalidDimValue if that overflows.
    int64_t GetShapeSize() const {
        int64_t size = 1;
        for (size_t index = 0; index < rank_; ++index) {
            if (__builtin_mul_overflow(size, GetDim(index), &size)) return kInvalidDimValue;
        }
        return size;
    }

private:
    size_t rank_ = 0;
    int64_t dims_[kMaxDimNum] = {};
};

// The origin shape is the mathematical one. The storage shape differs from it in a format such as NZ.
class StorageShape {
public:
    StorageShape() = default;
    StorageShape(const std::initializer_list<int64_t>& origin, const std::initializer_list<int64_t>& storage)
        : origin_(origin), storage_(storage) {}

    const Shape& GetOriginShape() const { return origin_; }
    const Shape& GetShape() const { return origin_; }
    const Shape& GetStorageShape() const { return storage_; }
    Shape& MutableOriginShape() { return origin_; }
    Shape& MutableShape() { return origin_; }
    Shape& MutableStorageShape() { return storage_; }

    bool operator==(const StorageShape& other) const { return origin_ == other.origin_ && storage_ == other.storage_; }
    bool operator!=(const StorageShape& other) const { return !(*this == other); }

private:
    Shape origin_;
    Shape storage_;
};

template <class T>
class Range {
public:
    Range() = default;
    Range(T* least, T* most) : least_(least), most_(most) {}
    explicit Range(T* only) : Range(only, only) {}

    T* GetMin() { return least_; }
    T* GetMax() { return most_; }
    const T* GetMin() const { return least_; }
    const T* GetMax() const { return most_; }
    void SetMin(T* least) { least_ = least; }
    void SetMax(T* most) { most_ = most; }

private:
    T* least_ = nullptr;
    T* most_ = nullptr;
};

}  // namespace gert
