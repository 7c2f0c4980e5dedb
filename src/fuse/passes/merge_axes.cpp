#include <algorithm>

#include "fuse/passes/passes.h"

namespace ascrig::fuse {

Nest merge_axes(const Nest& given) {
    Nest nest = given;
    std::vector<int> order;
    for (const Axes is_reduced : {0U, 1U}) {
        const size_t first = order.size();
        for (int axis = 0; axis < std::ssize(nest.sizes); ++axis) {
            if ((nest.reduced >> axis & 1) != is_reduced || nest.sizes[axis] == 1) continue;
            const auto is_one_walk = [&](const Step& step) {
                return step.tensor < 0 || step.strides[order.back()] == step.strides[axis] * nest.sizes[axis];
            };
            if (order.size() > first && std::ranges::all_of(nest.steps, is_one_walk) &&
                std::ranges::all_of(nest.stores, is_one_walk)) {
                nest.sizes[axis] = nest.sizes[axis] * nest.sizes[order.back()];
                order.pop_back();
            }
            order.push_back(axis);
        }
    }
    if (order.empty()) order.push_back(-1);
    return nest.with_axes(order);
}

}  // namespace ascrig::fuse
