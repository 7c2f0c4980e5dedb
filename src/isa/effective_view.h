// The fewest loops that make a copy. Execution, costs and generated code all take them from here, so that what is
// priced is what runs.
#pragma once

#include <cstddef>
#include <span>

namespace ascrig::isa {

// A Number may be symbolic; its == then means "provably equal".
template <class Number>
struct ViewAxis {
    Number size;
    Number actual_size;  // smaller in a tail tile
    Number source_stride;
    Number destination_stride;
    int id = 0;
    bool is_tile_inner = false;  // the inner half of a split: no axis further out may join it
};

// Innermost first. The view takes the place of the first axes, and its rank is returned. An axis of the view has the
// product of its members' sizes, and the strides and the id of the innermost.
template <class Number>
size_t make_effective_view(std::span<ViewAxis<Number>> axes) {
    const Number zero(0);
    size_t rank = 0;
    bool follows_tile = false;
    for (size_t index = 0; index < axes.size(); ++index) {
        const ViewAxis<Number>& axis = axes[index];
        const bool may_join = rank != 0 && !follows_tile;
        follows_tile = axis.is_tile_inner;
        if (axis.source_stride == zero && axis.destination_stride == zero) {
            // An innermost one stays if the next loop leaves gaps, since a descriptor's first loop cannot.
            const Number* outer = index + 1 < axes.size() ? &axes[index + 1].destination_stride : nullptr;
            if (rank != 0 || outer == nullptr || *outer == zero || *outer == Number(1)) continue;
        }
        if (ViewAxis<Number>& group = axes[may_join ? rank - 1 : rank];
            may_join && axis.source_stride == group.source_stride * group.size &&
            axis.destination_stride == group.destination_stride * group.size) {
            group.size = group.size * axis.size;
            group.actual_size = group.actual_size * axis.actual_size;
        } else {
            axes[rank++] = axis;
        }
    }
    return rank;
}

}  // namespace ascrig::isa
