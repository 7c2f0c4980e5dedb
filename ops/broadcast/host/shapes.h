// NumPy's broadcasting rule, and the merging of axes that broadcast alike.
#pragma once

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "../tiling.h"

namespace broadcast {

// The operator cannot run as it was asked to. what() says why.
class Refusal : public std::invalid_argument {
public:
    using std::invalid_argument::invalid_argument;
};

using Shape = std::vector<uint64_t>;

// Of equal rank. On each axis an input has the output's size or, if it broadcasts there, 1.
struct MergedShapes {
    Shape x;
    Shape y;
    Shape z;
};

inline std::string to_string(const Shape& shape) {
    std::string text;
    for (const uint64_t size : shape) text += (text.empty() ? "" : ",") + std::to_string(size);
    return "[" + text + "]";
}

inline bool is_empty(const Shape& shape) { return std::count(shape.begin(), shape.end(), 0) > 0; }

inline Shape with_rank(Shape shape, size_t rank) {
    shape.insert(shape.begin(), rank - shape.size(), 1);
    return shape;
}

inline Shape output_shape(const Shape& x, const Shape& y) {
    const size_t rank = std::max(x.size(), y.size());
    const Shape other = with_rank(y, rank);
    Shape z = with_rank(x, rank);
    for (size_t axis = 0; axis < rank; ++axis) {
        if (z[axis] == 1) z[axis] = other[axis];
        if (other[axis] == 1 || other[axis] == z[axis]) continue;
        throw Refusal("shapes " + to_string(x) + " and " + to_string(y) + " do not broadcast: axis -" +
                      std::to_string(rank - axis) + " has sizes " + std::to_string(z[axis]) + " and " +
                      std::to_string(other[axis]) + ", which differ, and neither is 1");
    }
    return z;
}

inline void check_size(const Shape& z, uint32_t element_bytes) {
    int64_t bytes = element_bytes;
    for (const uint64_t size : z) {
        if (size > 0 && __builtin_mul_overflow(bytes, size, &bytes)) {
            throw Refusal("the output's size overflows: shape " + to_string(z) + " takes 2^63 bytes or more");
        }
    }
}

// Drops the output's axes of size 1, then joins neighbours that the same inputs broadcast. One axis at least remains.
// The output is not empty and has passed check_size.
inline MergedShapes merge_axes(const Shape& x, const Shape& y) {
    const Shape z = output_shape(x, y);
    const MergedShapes given{with_rank(x, z.size()), with_rank(y, z.size()), z};
    MergedShapes merged;
    for (size_t axis = 0; axis < z.size(); ++axis) {
        if (z[axis] == 1) continue;
        const bool joins = !merged.z.empty() && (merged.x.back() == 1) == (given.x[axis] == 1) &&
                           (merged.y.back() == 1) == (given.y[axis] == 1);
        for (const auto tensor : {&MergedShapes::x, &MergedShapes::y, &MergedShapes::z}) {
            if (!joins) (merged.*tensor).push_back(1);
            (merged.*tensor).back() *= (given.*tensor)[axis];
        }
    }
    if (merged.z.size() > kMaxRank) {
        throw Refusal("shapes " + to_string(x) + " and " + to_string(y) + " still have rank " +
                      std::to_string(merged.z.size()) + " after merging axes; the limit is " +
                      std::to_string(kMaxRank));
    }
    return merged.z.empty() ? MergedShapes{{1}, {1}, {1}} : merged;
}

// How many of the axes from `first` inwards a merged input broadcasts.
inline uint32_t broadcast_axes(const Shape& input, const Shape& z, size_t first = 0) {
    uint32_t count = 0;
    for (size_t axis = first; axis < z.size(); ++axis) count += input[axis] != z[axis];
    return count;
}

}  // namespace broadcast
