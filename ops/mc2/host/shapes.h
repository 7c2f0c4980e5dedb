// The shapes that the operators take. The aclnn functions, shape inference and tiling all check them here.
#pragma once

#include <string>
#include <vector>

#include "problem.h"

namespace mc2 {

using Shape = std::vector<int64_t>;

inline std::string to_string(const Shape& shape) {
    std::string text;
    for (const int64_t size : shape) text += (text.empty() ? "" : ",") + std::to_string(size);
    return "[" + text + "]";
}

inline void require(bool condition, const std::string& reason) {
    if (!condition) throw Refusal(reason);
}

inline void require_shape(const char* name, const Shape& shape, const Shape& expected) {
    require(shape == expected, name + (" is " + to_string(shape)) + ", and must be " + to_string(expected));
}

// x1 x2 on one rank.
struct Product {
    int64_t m, k, n;
};

inline Product product_of(Collective collective, const Shape& x1, const Shape& x2, bool x2_is_transposed) {
    constexpr int64_t kMostRanks = 32;
    constexpr int64_t kLargestSize = INT32_MAX / kMostRanks;  // Matmul counts the rows of all ranks in an int
    const bool is_sharded = collective != Collective::all_reduce;
    const std::string both = "x1 is " + to_string(x1) + " and x2 is " + to_string(x2);
    require(x1.size() == 2 || (x1.size() == 3 && !is_sharded),
            "x1 is " + to_string(x1) + (is_sharded ? ", and must be [m,k]" : ", and must be [m,k] or [b,s,k]"));
    require(x2.size() == 2, "x2 is " + to_string(x2) + ", and must have two axes");
    for (const Shape* shape : {&x1, &x2}) {
        for (const int64_t size : *shape) {
            require(size >= 0 && size <= kLargestSize,
                    both + ", and no size may exceed " + std::to_string(kLargestSize));
        }
    }
    const Product product{x1.size() == 3 ? x1[0] * x1[1] : x1[0], x1.back(), x2[x2_is_transposed ? 0 : 1]};
    require(product.m <= kLargestSize, both + ", and b * s may not exceed " + std::to_string(kLargestSize));
    require(x2[x2_is_transposed ? 1 : 0] == product.k,
            both + (x2_is_transposed ? ", so their last axes differ" : ", so x1's columns are not x2's rows"));
    require(is_sharded ? product.k >= 256 && product.k < 65535 : product.k >= 1,
            "k is " + std::to_string(product.k) + ", and must be " + (is_sharded ? "from 256 to 65534" : "1 or more"));
    return product;
}

// The rows that each rank gets of `rows`.
inline int64_t share_of(int64_t rows, int64_t ranks) {
    require(rows % ranks == 0,
            "x1 has " + std::to_string(rows) + " rows, which " + std::to_string(ranks) + " ranks cannot share equally");
    return rows / ranks;
}

}  // namespace mc2
