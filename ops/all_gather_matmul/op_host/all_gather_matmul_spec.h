// What AllGatherMatmul takes and gives, for its definition, its tiling and its aclnn functions.
#pragma once

#include <vector>

#include "graph/types.h"
#include "mc2/host/shapes.h"

namespace all_gather_matmul_spec {

constexpr mc2::Collective kCollective = mc2::Collective::all_gather;

constexpr int64_t kForcedTiles = 0;  // 0 lets the cost models choose
constexpr mc2::L2Split kL2Split = mc2::L2Split::automatic;

inline std::vector<ge::DataType> types() { return {ge::DT_FLOAT16, ge::DT_BF16}; }

inline mc2::Shape y_shape(const mc2::Product& product, int64_t ranks) { return {product.m * ranks, product.n}; }
inline mc2::Shape gather_shape(const mc2::Product& product, int64_t ranks) { return {product.m * ranks, product.k}; }

}  // namespace all_gather_matmul_spec
