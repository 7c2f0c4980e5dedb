// ge::Shape, which the host's side of the high-level library takes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace ge {

class Shape {
public:
    Shape() = default;
    explicit Shape(std::vector<int64_t> dims) : dims_(std::move(dims)) {}

    size_t GetDimNum() const { return dims_.size(); }
    int64_t GetDim(size_t idx) const { return idx < dims_.size() ? dims_[idx] : 0; }
    std::vector<int64_t> GetDims() const { return dims_; }

    // Returns a graphStatus: 0, or all ones if there is no such axis.
    uint32_t SetDim(size_t idx, int64_t value) {
        if (idx >= dims_.size()) return UINT32_MAX;
        dims_[idx] = value;
        return 0;
    }

    // -1 if an axis is unknown; 0 for no axes, or if the product overflows.
    int64_t GetShapeSize() const {
        int64_t size = dims_.empty() ? 0 : 1;
        for (const int64_t dim : dims_) {
            if (dim < 0) return -1;
            if (__builtin_mul_overflow(size, dim, &size)) return 0;
        }
        return size;
    }

private:
    std::vector<int64_t> dims_;
};

}  // namespace ge
